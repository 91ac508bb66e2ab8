/* Private definitions that the change adds for no one, and definitions and files whose last user it
 * removes. A new public definition is left alone: its users may be on their way. */
#include "agents/bloat/checks.h"
#include "agents/bloat/liveness.h"
#include "agents/bloat/waiver.h"
#include "agents/code/mentions.h"

/* A name in more files than this is not looked for among the unchanged ones. */
#define MAX_MENTIONERS 5

struct candidate {
	struct source *file;
	const struct definition *definition; /* NULL for the whole file */
	const struct loss *loss;             /* NULL when it is new */
};

/* A use that the change removed. */
struct loss {
	struct source *old;
	uint32_t line;
	int drop;    /* how many fewer times the changed files have the name */
	bool spread; /* over more files than `old` */
};

struct search {
	struct index *index;
	struct map losses;    /* by name */
	struct map old_names; /* what the changed files defined */
	struct map dead_files;
	VEC(struct candidate) candidates;
	struct mentions mentions;
	struct causes causes;
};

static struct loss *new_loss(struct index *index, struct source *old, uint32_t line)
{
	struct loss *loss = arena_alloc(&index->arena, sizeof(*loss));
	*loss = (struct loss){.old = old, .line = line};
	return loss;
}

static void note_loss(struct search *search, struct source *old, const char *name, size_t len,
		      uint32_t line)
{
	struct map_entry *entry = map_insert(&search->losses, name, len);
	if (!entry->value)
		entry->value = new_loss(search->index, old, line);
	struct loss *loss = entry->value;
	loss->drop++;
	loss->spread |= loss->old != old;
}

static void note_interpolated_calls(struct search *search, struct source *old,
				    const struct token *string)
{
	for (const char *at = string->text, *word = at; at < string->text + string->len; at++) {
		if (*at == '(' && at > word)
			note_loss(search, old, word, (size_t)(at - word), string->line);
		word = is_word_byte(*at) ? word : at + 1;
	}
}

static void note_removed_lines(struct search *search, struct source *old)
{
	const struct change *change = source_change(old);
	enum family family = source_language(old)->family;
	tokens_each (token, source_tokens(old)) {
		if (token->interpolates && change_removes(change, token->line, token[1].line))
			note_interpolated_calls(search, old, token);
		if (token->kind != TOKEN_NAME || token->len < 2 ||
		    !change_removes(change, token->line, token->line))
			continue;
		if (token_defines(source_language(old), token) ||
		    (source_conventions(old)->has_preprocessor && token_is_prototype(token))) {
			map_insert(&search->old_names, token->text, token->len);
			continue;
		}
		note_loss(search, old, token->text, token->len, token->line);
	}
	vec_each (import, source_imports(old)) {
		struct source *target =
			change_removes(change, import->first_line, import->last_line)
				? import_target(old, import)
				: NULL;
		struct source *file = target ? source_counterpart(target) : NULL;
		if (!source_is(file, family) || import_destination(old, import)->is_folder ||
		    source_conventions(old)->sharing == SHARED_IN_FOLDER ||
		    !source_is_production(file) || !source_is_production(old) ||
		    (source_conventions(old)->declares_modules &&
		     !(import->flags & IMPORT_BY_FILE)))
			continue;
		vec_push(
			&search->candidates,
			(struct candidate){file, NULL, new_loss(search->index, old, import->line)});
		mentions_want(&search->mentions, source_import_word(file));
		mentions_want(&search->mentions, path_name(source_folder(file)));
	}
}

static void note_added_lines(struct search *search, struct source *file)
{
	const struct change *change = source_change(file);
	tokens_each (token, source_tokens(file)) {
		struct map_entry *entry =
			token->kind == TOKEN_NAME
				? map_find(&search->losses, token->text, token->len)
				: NULL;
		if (entry && change_adds(change, token->line, token->line) &&
		    !token_defines(source_language(file), token) &&
		    !source_token_is_import(file, token))
			((struct loss *)entry->value)->drop--;
	}
}

/* A recursive call, or a class's `ILogger<Itself>`, was never a user. */
static bool was_only_its_own(const struct loss *loss, const struct definition *definition)
{
	const struct definition *before =
		loss->spread ? NULL
			     : outline_find(source_outline(loss->old), definition->owner,
					    definition->name, NULL);
	return before && !definition_is_named(loss->old, before, &(sources){0});
}

static void consider(struct search *search, struct source *file,
		     const struct definition *definition)
{
	const char *word = definition_word(search->index, definition);
	const struct loss *loss = map_get(&search->losses, word);
	if (loss && (loss->drop <= 0 || !source_is(loss->old, source_language(file)->family)))
		loss = NULL;
	if (loss && loss->old == source_counterpart(file) && was_only_its_own(loss, definition))
		loss = NULL;
	const struct change *change = source_change(file);
	bool is_new = change && change_adds(change, definition->line, definition->line) &&
		      !map_find(&search->old_names, word, strlen(word));
	bool is_counted = definition->kind == DEFINITION_FUNCTION ||
			  (definition->kind == DEFINITION_TYPE && loss &&
			   !source_conventions(file)->has_preprocessor);
	if (!is_counted || (!loss && !is_new) ||
	    definition_is_entry_point(file, definition, loss) || definitions_waiver(file) == WAIVED)
		return;
	if (!definition_is_named(file, definition, &(sources){0})) {
		vec_push(&search->candidates,
			 (struct candidate){file, definition, is_new ? NULL : loss});
		mentions_want(&search->mentions, word);
	}
}

/* Finds the one unchanged file that defines a name which is hardly mentioned any more. */
static struct source *lonely_definer(const char *name, const sources *mentioners)
{
	struct source *definer = NULL;
	if (mentioners->len > MAX_MENTIONERS)
		return NULL;
	vec_each (file, mentioners) {
		bool defines = false, uses = false;
		tokens_each (token, source_tokens(*file)) {
			if (!token_is(token, name))
				continue;
			defines |= token_defines(source_language(*file), token) ||
				   (token_is(token + 1, "=") && token_is(token - 2, "exports"));
			uses |= !token_is_prototype(token) && !source_token_is_import(*file, token);
		}
		if (defines ? definer != NULL : uses)
			return NULL;
		definer = defines ? *file : definer;
	}
	return definer && !source_change(definer) && source_is_production(definer) &&
			       !(source_traits(definer, NULL) & TRAITS_FOREIGN)
		       ? definer
		       : NULL;
}

static void consider_unchanged_files(struct search *search)
{
	map_each (entry, &search->losses) {
		const struct loss *loss = entry->value;
		struct source *file =
			loss->drop > 0 ? lonely_definer(entry->key,
							mentions_of(&search->mentions, entry->key))
				       : NULL;
		vec_each (definition, source_outline(file))
			if (strstr(definition->name, entry->key) &&
			    text_equal(definition_word(search->index, definition), entry->key))
				consider(search, file, definition);
	}
}

static void report(struct search *search, const struct candidate *candidate)
{
	const struct definition *definition = candidate->definition;
	const char *title =
		definition ? definition_title(search->index, definition) : candidate->file->path;
	struct finding finding =
		remark("bloat/dead-code", SEVERITY_LOW, candidate->file,
		       definition ? definition->line : 1, 0, definition ? title : "file");
	if (candidate->loss)
		finding.message = xformat(
			"Nothing %s `%s` any more: this change removes its last use, in `%s`.",
			definition ? "uses" : "imports", title, candidate->loss->old->path);
	else
		finding.message = xformat("`%s` is added, but nothing uses it.", title);
	finding.fix = xstrdup(definition ? "Remove it, or use it."
					 : "Delete the file, or import it again.");
	if (definition && definitions_waiver(candidate->file) == WAIVED_BY_CHANGE)
		finding.waived = MARK_COMMENT;
	/* Files die of one importer's change, and definitions are cleared out file by file. */
	auto_free char *cause =
		xformat("%d %d %s", !definition, !candidate->loss,
			definition || !candidate->loss ? candidate->file->path
						       : candidate->loss->old->path);
	causes_add(&search->causes, cause, &finding, title);
}

static void report_files(struct search *search)
{
	auto_map struct map seen = {0};
	vec_each (candidate, &search->candidates) {
		struct source *file = candidate->file;
		if (candidate->definition || map_get(&seen, file->path))
			continue;
		map_put(&seen, file->path, file);
		bool imported_again = false;
		struct source *importer = source_counterpart(candidate->loss->old);
		if (importer)
			vec_each (import, source_imports(importer))
				imported_again |= import_target(importer, import) == file;
		if (imported_again || source_traits(file, NULL) & TRAITS_FOREIGN ||
		    file_is_discovered(file, &search->mentions) ||
		    file_is_alive(file, mentions_of(&search->mentions, source_import_word(file))))
			continue;
		map_put(&search->dead_files, file->path, file);
		report(search, candidate);
	}
}

static void report_definitions(struct search *search)
{
	auto_vec VEC(const struct candidate *) unnamed = {0};
	auto_mentions struct mentions modules = {0};
	vec_each (candidate, &search->candidates) {
		const struct definition *definition = candidate->definition;
		if (!definition ||
		    definition_is_named(candidate->file, definition,
					mentions_of(&search->mentions,
						    definition_word(search->index, definition))))
			continue;
		vec_push(&unnamed, candidate);
		if (candidate->loss && !definition->owner &&
		    !definition_is_file_local(candidate->file, definition)) {
			mentions_want(&modules, source_import_word(candidate->file));
			mentions_want(&modules, path_name(source_folder(candidate->file)));
		}
	}
	mentions_scan(&modules, search->index);
	vec_each (each, &unnamed) {
		struct source *file = (*each)->file;
		bool is_hidden = (*each)->definition->owner ||
				 definition_is_file_local(file, (*each)->definition) ||
				 *(*each)->definition->name == '_';
		if (!map_get(&search->dead_files, file->path) &&
		    (is_hidden ||
		     !(module_is_used_whole(file,
					    mentions_of(&modules, source_import_word(file))) ||
		       file_is_discovered(file, &modules))))
			report(search, *each);
	}
}

void check_dead_code(struct index *index, const sources *changed)
{
	struct search search = {.index = index};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		if (old && source_language(old) && !(source_traits(old, NULL) & TRAITS_FOREIGN))
			note_removed_lines(&search, old);
	}
	vec_each (file, changed)
		note_added_lines(&search, *file);
	vec_each (file, changed)
		if (source_is_production(*file))
			vec_each (definition, source_outline(*file))
				consider(&search, *file, definition);
	map_each (entry, &search.losses)
		if (((struct loss *)entry->value)->drop > 0 &&
		    !name_is_common(index, entry->key, MAX_MENTIONERS))
			mentions_want(&search.mentions, entry->key);

	mentions_scan(&search.mentions, index);
	consider_unchanged_files(&search);
	report_files(&search);
	report_definitions(&search);
	causes_send(index, &search.causes);

	map_release(&search.losses);
	map_release(&search.old_names);
	map_release(&search.dead_files);
	vec_release(&search.candidates);
	mentions_release(&search.mentions);
}

/* Definitions that were removed, renamed or given new required parameters, and their old callers.
 */
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/code/exports.h"
#include "agents/code/mentions.h"

/* Names that a language supplies itself once the repository stops doing so. */
static const char built_in[] =
	"abs all any clear close copy equals filter format hash hashCode input len map max min "
	"next open print range round sorted sum toString clone default fmt to_s inspect new zip "
	"getline strdup strndup strlcpy strlcat strnlen strsep memmem memrchr asprintf vasprintf "
	"snprintf vsnprintf reallocarray timegm mkdtemp";

struct breakage {
	struct referent referent;
	struct source *old, *now;
	const struct definition *before; /* may be NULL for an export */
	const struct definition *after;  /* when only its parameters changed */
	uint32_t old_line;
};

typedef VEC(struct breakage) breakages;

/* Of all overloads, the one that needs the fewest arguments. */
static const struct definition *least_demanding(const struct outline *outline, const char *owner,
						const char *name)
{
	const struct definition *best = NULL;
	for (const struct definition *each = NULL;
	     (each = outline_find(outline, owner, name, each));)
		if (!best || each->required < best->required)
			best = each;
	return best;
}

static bool demands_more(const struct definition *before, const struct definition *after)
{
	return before && after && before->kind == DEFINITION_FUNCTION &&
	       after->kind == DEFINITION_FUNCTION && after->required > before->required;
}

static void add(breakages *out, struct source *old, const char *name,
		const struct definition *before, const struct definition *after, uint32_t line)
{
	struct source *now = source_counterpart(old);
	struct referent referent = {now ? now : old, before ? before->owner : NULL, name,
				    before && before->visibility == VISIBILITY_PRIVATE &&
					    !text_ends_with(old->path, ".h")};
	const char *constructor = source_does(old)->constructor;
	bool is_constructor = text_equal(name, constructor ? constructor : "constructor");
	if (text_equal(referent.owner, "exports") || text_equal(referent.owner, "module.exports"))
		referent.owner = NULL;
	if (after && referent.owner && source_does(old)->constructs_by_method && is_constructor)
		referent.name = "new";
	else if (after && referent.owner && (is_constructor || text_equal(name, referent.owner)))
		referent = (struct referent){.home = referent.home, .name = referent.owner};
	else if (!after && referent.owner && (is_constructor || text_equal(name, referent.owner)))
		return;
	vec_push(out, (struct breakage){referent, old, now, before, after, line});
}

static const struct definition *exported_definition(struct source *module,
						    const struct export *export)
{
	const struct outline *outline = source_outline(module);
	const struct definition *found = least_demanding(outline, "exports", export->name);
	found = found ? found : least_demanding(outline, "module.exports", export->name);
	return found || !export->local ? found : least_demanding(outline, NULL, export->local);
}

static void compare_exports(struct source *old, struct source *now, breakages *out)
{
	const struct exports *exports = source_exports(now);
	vec_each (export, source_exports(old)) {
		const struct export *kept = exports_find(exports, export->name);
		const struct definition *before = exported_definition(old, export);
		const struct definition *after = kept ? exported_definition(now, kept) : NULL;
		if (export != exports_find(source_exports(old), export->name))
			continue;
		if (demands_more(before, after))
			add(out, old, export->name, before, after, export->token->line);
		/* A module that exports an object of its own may have the name on that. */
		bool may_remain = exports->open && (!source_exports(old)->open ||
						    file_may_define(now, export->name, true) ||
						    strstr(source_text(now), "export *"));
		const struct definition *declared =
			outline_find(source_outline(now), NULL, export->name, NULL);
		if (!kept && !may_remain &&
		    !(declared && declared->visibility == VISIBILITY_PUBLIC) &&
		    !(text_equal(export->name, "default") && strstr(source_text(now), "exports")))
			add(out, old, export->name, before, NULL, export->token->line);
	}
}

static bool is_scoped_beyond_file(struct source *file)
{
	return source_conventions(file)->sharing != SHARED_WITH_NONE;
}

static void compare(struct source *old, struct source *now, breakages *out)
{
	const struct outline *earlier = source_outline(old), *later = source_outline(now);
	if (now ? !later->len && !later->complete : !is_scoped_beyond_file(old))
		return;
	if (now)
		compare_exports(old, now, out);
	auto_map struct map seen = {0};
	vec_each (definition, earlier) {
		const char *title = definition_title(old->view->index, definition);
		bool is_export = source_does(old)->has_default_exports &&
				 exports_find(source_exports(old), definition->name) &&
				 (!definition->owner || strstr(definition->owner, "exports"));
		if (definition->nested || is_export || map_get(&seen, title) ||
		    (definition->owner && definition->kind != DEFINITION_FUNCTION) ||
		    (definition->bodiless && source_conventions(old)->has_preprocessor))
			continue;
		map_put(&seen, title, old);
		const struct definition *before =
			least_demanding(earlier, definition->owner, definition->name);
		const struct definition *after =
			least_demanding(later, definition->owner, definition->name);
		/* A decorator may supply arguments itself. */
		if (!after ||
		    (demands_more(before, after) &&
		     (!after->decorated || source_conventions(old)->annotations_are_modifiers)))
			add(out, old, definition->name, before, after, before->line);
	}
}

/* A definition that appeared where the removed one was. */
static const struct definition *successor_of(const struct breakage *breakage)
{
	const struct definition *before = breakage->before;
	const struct change *change = source_change(breakage->old);
	vec_each (definition, source_outline(breakage->now)) {
		const struct line_span *edit =
			edits_adding(change->edits, change->edit_count, definition->line);
		if (before && edit && edit->old_start <= before->line &&
		    before->line < edit->old_start + edit->old_count &&
		    definition->kind == before->kind &&
		    text_equal(definition->owner, before->owner) &&
		    !outline_find(source_outline(breakage->old), definition->owner,
				  definition->name, NULL))
			return definition;
	}
	return NULL;
}

static bool module_still_binds(struct source *module, const char *name)
{
	vec_each (import, source_imports(module)) {
		struct source *target =
			import->flags & IMPORT_WILDCARD ? import_target(module, import) : NULL;
		if (text_equal(import->local, name) ||
		    (import->flags & IMPORT_WILDCARD && !(import->flags & IMPORT_FOR_TESTS) &&
		     (!target || find_word(source_text(target), source_size(target), name))))
			return true;
	}
	/* A module's __getattr__ that compares names answers only to those that it spells out. */
	const char *hook = strstr(source_text(module), "\ndef __getattr__");
	hook = text_starts_with(source_text(module), "def __getattr__") ? source_text(module)
									: hook;
	return (hook && (!strstr(hook, " == ") || file_may_define(module, name, true))) ||
	       strstr(source_text(module), "globals()");
}

static bool is_imported(struct source *file, const char *name)
{
	vec_each (import, source_imports(file))
		if (text_equal(import->local, name))
			return true;
	return false;
}

/* Whether something else may answer to the removed name. */
static bool may_remain(const struct breakage *breakage, const sources *mentioners)
{
	const struct referent *referent = &breakage->referent;
	enum family family = source_language(breakage->old)->family;
	const struct conventions *conventions = source_conventions(breakage->old);
	const struct semantics *does = source_does(breakage->old);
	const struct definition *before = breakage->before;
	if (does->has_default_exports && !referent->owner &&
	    exports_find(source_exports(breakage->old), referent->name))
		return false;
	/* Dropping an import or a polyfill leaves what the platform has under that name. */
	if (does->has_default_exports && !referent->owner &&
	    (is_imported(breakage->old, referent->name) ||
	     words_contain(conventions->platform_names, referent->name)))
		return true;
	if (referent->owner) {
		const struct definition *owner =
			outline_find(source_outline(breakage->now), NULL, referent->owner, NULL);
		bool dynamic =
			breakage->now && (strstr(source_text(breakage->now), "__getattr__") ||
					  strstr(source_text(breakage->now), "method_missing") ||
					  strstr(source_text(breakage->now), "__call"));
		bool inherited = before->inherits ||
				 (owner && (owner->inherits || owner->decorated)) ||
				 does->implements_implicitly;
		if (dynamic || (conventions->annotations_are_modifiers && before->decorated) ||
		    (inherited && !before->is_static && !successor_of(breakage)))
			return true;
	} else if (breakage->now && !is_scoped_beyond_file(breakage->old) &&
		   module_still_binds(breakage->now, referent->name)) {
		return true;
	}
	vec_each (file, mentioners) {
		bool in_reach =
			*file == breakage->now ||
			(referent->owner
				 ? before->inherits || conventions->reopens_classes ||
					   does->writes_methods_apart
				 : is_scoped_beyond_file(breakage->old) && !referent->file_local);
		if (conventions->sharing == SHARED_IN_FOLDER)
			in_reach = text_equal(source_folder(*file), source_folder(breakage->old));
		if (in_reach && source_is(*file, family) &&
		    file_may_define(*file, referent->name, referent->owner))
			return true;
	}
	return false;
}

/* Plain JavaScript has no required parameters, but a body that never tests one does need it. */
static bool is_tested(const struct breakage *breakage, const char *name)
{
	const struct tokens *tokens = source_tokens(breakage->now);
	int uses = 0;
	for (const struct token *token = tokens_at(tokens, breakage->after->start);
	     token < tokens->end && token->text < breakage->after->end; token++) {
		if (token_is(token, "arguments"))
			return true;
		uses += token->interpolates && find_word(token->text, token->len, name);
		if (!token_is(token, name) || token_is_member(token))
			continue;
		if (token_is_any(token + 1, "|| && ?? ? ?. === !== == != =") ||
		    token_is_any(token - 1, "! typeof ... && ||") ||
		    (token_is(token - 2, "if") && token_is(token + 1, ")")))
			return true;
		uses += !token_is_any(token - 1, "( , :") || !token_is_any(token + 1, ") , }");
	}
	return !uses;
}

static const char *omitted_parameter(const struct breakage *breakage,
				     const struct reference *caller)
{
	const struct language *language = source_language(breakage->now);
	struct arguments arguments =
		caller->token ? call_arguments(language, caller->token) : (struct arguments){0};
	if (!arguments.known)
		return NULL;
	uint32_t position = 0, omitted = 0;
	const char *first = NULL;
	vec_each (parameter, &breakage->after->parameters) {
		bool given = (!parameter->keyword_only && position++ < arguments.positional) ||
			     call_names_argument(&arguments, parameter->name);
		if (!parameter->required || given ||
		    (language->arguments_are_optional && is_tested(breakage, parameter->name)))
			continue;
		first = first ? first : parameter->name;
		omitted++;
	}
	/* A call that the old form would not have taken either is to something else. */
	return omitted <= breakage->after->required - breakage->before->required ? first : NULL;
}

static uint32_t line_in_head(const struct breakage *breakage)
{
	const struct change *change = source_change(breakage->old);
	for (size_t i = 0; i < change->edit_count; i++) {
		const struct line_span *edit = &change->edits[i];
		if (edit->old_start <= breakage->old_line &&
		    breakage->old_line < edit->old_start + edit->old_count)
			return edit->new_start + MIN_OF(breakage->old_line - edit->old_start,
							edit->new_count ? edit->new_count - 1 : 0);
	}
	return change_new_line(change, breakage->old_line);
}

static const char *search_word(const struct breakage *breakage)
{
	const struct referent *referent = &breakage->referent;
	if (referent->owner && text_equal(referent->name, "new"))
		return referent->owner;
	return text_equal(referent->name, "default") ? source_import_word(referent->home)
						     : referent->name;
}

/* C++ gives default arguments in the declaration, which the definition does not repeat. */
static bool is_declared_with_defaults(const char *name, const sources *mentioners)
{
	vec_each (file, mentioners) {
		if (!source_conventions(*file)->has_preprocessor)
			continue;
		int depth = 0;
		tokens_each (token, source_tokens(*file)) {
			if (token_is(token, "(") && (depth || token_is(token - 1, name)))
				depth++;
			else if (depth && token_is(token, ")"))
				depth--;
			else if (depth == 1 && token_is(token, "="))
				return true;
		}
	}
	return false;
}

static void check(struct index *index, const struct breakage *breakage, const sources *mentioners)
{
	const struct referent *referent = &breakage->referent;
	if (!breakage->after && may_remain(breakage, mentioners))
		return;
	if (breakage->after && source_conventions(breakage->old)->has_preprocessor &&
	    is_declared_with_defaults(referent->name, mentioners))
		return;
	auto_vec references all = {0}, stale = {0};
	vec_each (file, mentioners)
		if (source_is(*file, source_language(breakage->old)->family) &&
		    !(source_path_traits(*file) & TRAITS_FOREIGN))
			references_find(referent, *file, &all);
	const char *omitted = NULL;
	vec_each (reference, &all) {
		const char *parameter =
			breakage->after ? omitted_parameter(breakage, reference) : NULL;
		bool may_be_built_in = words_contain(built_in, referent->name) &&
				       reference->token &&
				       (referent->owner || !token_is_member(reference->token));
		omitted = parameter ? parameter : omitted;
		if (breakage->after ? parameter != NULL : !may_be_built_in)
			vec_push(&stale, *reference);
	}
	if (!stale.len)
		return;

	const struct definition *successor = breakage->after ? NULL : successor_of(breakage);
	const char *title = referent->owner ? arena_format(&index->arena, "%s.%s", referent->owner,
							   referent->name)
					    : referent->name;
	const char *what = arena_format(&index->arena, "`%s` was removed from `%s`", title,
					breakage->old->path);
	if (breakage->after)
		what = *omitted ? arena_format(&index->arena, "`%s` now requires `%s`", title,
					       omitted)
				: arena_format(&index->arena, "`%s` now requires more arguments",
					       title);
	else if (successor)
		what = arena_format(&index->arena, "`%s` was renamed to `%s`", title,
				    successor->name);
	bool lenient = breakage->after && source_language(breakage->now)->arguments_are_optional;
	report_stale_callers(index, source_size(referent->home) ? breakage->now : NULL,
			     breakage->after ? breakage->after->line : line_in_head(breakage),
			     title, what, &stale, lenient ? SEVERITY_MEDIUM : SEVERITY_HIGH);
}

void check_changed_definitions(struct index *index)
{
	auto_vec breakages found = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old = change->old_file && change->edit_count
					     ? view_find(&index->base, change->old_path)
					     : NULL;
		if (!old || !source_language(old) || source_traits(old, NULL) & TRAITS_FOREIGN)
			continue;
		struct source *now = source_counterpart(old);
		if (!now || source_is(now, source_language(old)->family))
			compare(old, now, &found);
	}
	auto_mentions struct mentions mentions = {0};
	vec_each (breakage, &found)
		mentions_want(&mentions, search_word(breakage));
	mentions_scan(&mentions, index);
	vec_each (breakage, &found)
		check(index, breakage, mentions_of(&mentions, search_word(breakage)));
}

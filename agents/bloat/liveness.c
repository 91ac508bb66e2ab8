#include "agents/bloat/liveness.h"

#include "agents/code/exports.h"
#include "agents/code/mentions.h"
#include "agents/code/occurrences.h"
#include "agents/code/traits.h"
#include "agents/ecosystem/layout.h"
#include "agents/job/memo.h"
#include "agents/job/pattern.h"
#include "agents/syntax/scoping.h"

static const char called_by_runtime[] =
	"main init _ TestMain readObject writeObject readResolve writeReplace readObjectNoData "
	"finalize initialize initialize_copy method_missing respond_to_missing included extended "
	"inherited prepended constructor";

static const char discovering_call[] =
	"\\b(?:glob|globSync|globEager|require\\.context|readdir|readdirSync|requireAll|iter_"
	"modules|"
	"walk_packages|import_module|__import__|listdir|scandir|DirectoryIterator)(?:<.*>)?\\(|"
	"\\bDir(?:\\[|\\.(?:glob|children|each_child))|\\brequire_all\\b|\\b(?:import|require)\\(`";

const char *definition_word(struct index *index, const struct definition *definition)
{
	const char *name = definition->name + (*definition->name == '#');
	return arena_copy(&index->arena, name, strcspn(name, "?!="));
}

static bool is_exported(struct source *file, const struct definition *definition)
{
	const struct exports *exports = source_exports(file);
	if (exports->len && !*file_memo(file, "exported", "")) {
		*file_memo(file, "exported", "") = file;
		vec_each (export, exports)
			*file_memo(file, "exported", export->local ? export->local : export->name) =
				file;
	}
	return exports->len && *file_memo(file, "exported", definition->name);
}

bool definition_is_file_local(struct source *file, const struct definition *definition)
{
	if (definition->visibility != VISIBILITY_PRIVATE)
		return false;
	if (source_conventions(file)->has_preprocessor)
		return words_contain(source_layout(file)->unit_extensions,
				     path_extension(file->path)) &&
		       file_search(file, "#include");
	if (source_does(file)->has_default_exports)
		return !definition->owner && !is_exported(file, definition);
	return source_conventions(file)->privacy == PACKAGE_UNLESS_PUBLIC ||
	       source_does(file)->has_top_level_members;
}

static bool is_linked_by_name(struct source *file)
{
	for (const char *const *mark = source_conventions(file)->linker_marks; *mark; mark++)
		if (strstr(source_text(file), *mark))
			return true;
	return false;
}

/* The pieces from which a file puts names together. */
struct pieces {
	VEC(struct piece {
		const char *text;
		size_t len;
		bool at_end;
	})
	found;
	bool builds_any;
};

static void add_piece(struct pieces *pieces, struct map *seen, struct piece piece)
{
	auto_free char *key = xformat("%d%.*s", piece.at_end, (int)piece.len, piece.text);
	if (piece.len && !map_get(seen, key))
		vec_push(&pieces->found, piece);
	map_put(seen, key, pieces);
}

static const struct pieces *pieces_of(struct source *file)
{
	struct pieces *pieces = *file_memo(file, "pieces", "");
	if (pieces)
		return pieces;
	*file_memo(file, "pieces", "") = pieces =
		arena_alloc(&file->view->index->arena, sizeof(*pieces));
	bool pastes = source_conventions(file)->has_preprocessor;
	if (!pastes && source_conventions(file)->lacks_reflection)
		return pieces;
	auto_map struct map seen = {0};
	tokens_each (token, source_tokens(file)) {
		if (pastes && token_is(token, "#") && token_is(token + 1, "#")) {
			add_piece(pieces, &seen,
				  (struct piece){token[-1].text, token[-1].len, false});
			add_piece(pieces, &seen, (struct piece){token[2].text, token[2].len, true});
		}
		const char *content = NULL;
		size_t len = !pastes && token->kind == TOKEN_STRING ? token_unquote(token, &content)
								    : 0,
		       prefix = 0;
		while (prefix < len && is_word_byte(content[prefix]))
			prefix++;
		bool continues = prefix < len ? strchr("{%#$", content[prefix]) != NULL
					      : token_is_any(token + 1, "+ .");
		if (prefix >= 2 && continues)
			add_piece(pieces, &seen, (struct piece){content, prefix, false});
	}
	index_adopt(file->view->index, &pieces->found);
	pieces->builds_any =
		!pastes && (strstr(source_text(file), "globals()") || is_linked_by_name(file));
	return pieces;
}

/* A name that is pasted, or put together at run time, as in `getattr(self, "_on_" + event)`. */
static bool may_be_built(struct source *file, const char *name)
{
	const struct pieces *pieces = pieces_of(file);
	size_t len = strlen(name);
	vec_each (piece, &pieces->found)
		if (piece->len + source_conventions(file)->has_preprocessor <= len &&
		    memcmp(piece->text, piece->at_end ? name + len - piece->len : name,
			   piece->len) == 0)
			return true;
	return pieces->builds_any;
}

static bool is_called_implicitly(struct source *file, const struct definition *definition)
{
	const char *name = definition->name;
	if (definition->decorated || words_contain(called_by_runtime, name) ||
	    text_equal(name, definition->owner) ||
	    words_match_path(source_conventions(file)->callbacks ?: "", name))
		return true;
	/* Operators, and hooks such as __len__ and _repr_html_. */
	if (!is_word_byte(name[*name == '#']) || text_starts_with(name, "__") ||
	    (*name == '_' && text_ends_with(name, "_")))
		return true;
	bool is_extern = find_word(definition->start,
				   (size_t)(definition->name_at - definition->start), "extern");
	return source_conventions(file)->has_traits &&
	       (*name == '_' || definition->inherits || is_extern);
}

static bool is_public(struct source *file, const struct definition *definition)
{
	if (source_conventions(file)->has_preprocessor &&
	    !words_contain(source_layout(file)->unit_extensions, path_extension(file->path)))
		return true;
	return definition->visibility == VISIBILITY_PUBLIC || is_exported(file, definition);
}

/* What is new and not public may still be meant for someone that the repository does not show. */
static bool may_await_outsider(struct source *file, const struct definition *definition)
{
	/* A script's functions are global. */
	if (source_does(file)->has_default_exports)
		return !definition->owner && !source_exports(file)->len &&
		       !source_imports(file)->len;
	/* A base class may call what is private only by convention. */
	if (source_conventions(file)->privacy == PRIVATE_BY_UNDERSCORE ||
	    source_conventions(file)->privacy == PRIVATE_BY_SECTION)
		return definition->owner && definition->inherits;
	return source_conventions(file)->privacy == PACKAGE_UNLESS_PUBLIC &&
	       definition->visibility == VISIBILITY_PACKAGE;
}

/* Such as a controller, which its framework finds by the routes on its methods. */
static bool has_annotated_member(struct source *file, const struct definition *type)
{
	const struct outline *outline = source_outline(file);
	for (const struct definition *member = type + 1;
	     type->kind == DEFINITION_TYPE && member < outline->items + outline->len &&
	     member->start < type->end;
	     member++)
		if (member->decorated && type->inherits &&
		    source_does(file)->enforces_declared_types)
			return true;
	return false;
}

bool definition_is_entry_point(struct source *file, const struct definition *definition,
			       bool had_users)
{
	bool is_unclear = definition->nested || definition->bodiless || definition->damaged ||
			  strchr(definition->name, '$');
	if (is_unclear || has_annotated_member(file, definition) ||
	    is_called_implicitly(file, definition) || may_be_built(file, definition->name))
		return true;
	if (!is_public(file, definition))
		return !had_users && may_await_outsider(file, definition);
	bool is_instance_method = definition->owner && !definition->is_static &&
				  !source_conventions(file)->has_traits;
	bool may_implement = definition->inherits || source_does(file)->implements_implicitly ||
			     source_does(file)->has_default_exports;
	return !had_users || (is_instance_method && may_implement) || source_is_published(file);
}

static bool is_own_export(struct source *file, const struct token *token, const char *word)
{
	for (const struct export *export = exports_find(source_exports(file), word); export;
	     export = export->namesake)
		if (text_equal(export->name, export->local) &&
		    (export->token == token ||
		     (export->token - 2 == token && token_is(token, export->name))))
			return true;
	return false;
}

static bool offers_its_imports(struct source *file)
{
	return source_conventions(file)->imports_are_members && source_is_index(file);
}

/* An import whose name nothing then uses keeps nothing alive, unless it passes the name on. */
static bool is_plain_import(struct source *file, const struct token *token)
{
	if (!source_token_is_import(file, token) || offers_its_imports(file) ||
	    !source_change(file))
		return false;
	vec_each (import, source_imports(file))
		if (import->line == token->line && import->local &&
		    token_is(token, import->local) && !(import->flags & IMPORT_REEXPORT))
			return true;
	return false;
}

/* A declaration in a public header, or one that a macro marks for export, is an interface. */
static bool is_private_prototype(struct source *file, const struct token *token)
{
	if (!source_conventions(file)->has_preprocessor || !token_is_prototype(token) ||
	    path_folder_among(file->path, "include"))
		return false;
	for (const struct token *before = token - 1;
	     before->line == token->line && before->kind != TOKEN_END; before--)
		if (memmem(before->text, before->len, "API", 3) ||
		    memmem(before->text, before->len, "EXPORT", 6) ||
		    memmem(before->text, before->len, "EXTERN", 6) || token_is(before, "#"))
			return false;
	return true;
}

static bool code_names(struct source *user, const char *word, struct source *file,
		       const struct definition *definition)
{
	for (const struct occurrence *at = occurrences_of(user, word); at; at = at->next) {
		const struct token *token = at->token;
		if (token->kind != TOKEN_COMMENT && user == file &&
		    definition->start <= token->text && token->text < definition->end)
			continue;
		if ((token->kind == TOKEN_STRING || token->kind == TOKEN_COMMENT) &&
		    find_word(token->text, token->len, word))
			return true;
		if (token_is(token, word) && !is_private_prototype(user, token) &&
		    !is_plain_import(user, token) &&
		    !(user == file && is_own_export(file, token, word)))
			return true;
	}
	return false;
}

/* Reflection and `#include "file.c"` reach even what is private. */
static bool can_reach(struct source *user, struct source *file, const struct definition *definition)
{
	if (source_conventions(file)->sharing == SHARED_IN_FOLDER &&
	    definition->visibility == VISIBILITY_PACKAGE)
		return text_equal(source_folder(user), source_folder(file));
	if (!definition_is_file_local(file, definition) || source_does(file)->has_default_exports)
		return true;
	if (!source_conventions(file)->has_preprocessor) {
		auto_free char *quoted = xformat("\"%s\"", definition->name);
		return strstr(source_text(user), quoted);
	}
	vec_each (import, source_imports(file))
		if (import_target(file, import) == user)
			return true;
	auto_free char *included = xformat("%s\"", path_name(file->path));
	return strstr(source_text(user), included);
}

bool definition_is_named(struct source *file, const struct definition *definition,
			 const sources *mentioners)
{
	const char *word = definition_word(file->view->index, definition);
	if (code_names(file, word, file, definition))
		return true;
	if (definition_is_file_local(file, definition) && source_exports(file)->len)
		return false;
	vec_each (other, mentioners) {
		if (*other == file)
			continue;
		if (source_language(*other) && can_reach(*other, file, definition) &&
		    code_names(*other, word, file, definition))
			return true;
		/* Documentation makes a public name an interface. */
		if (!source_language(*other) && (!(source_path_traits(*other) & TRAIT_PROSE) ||
						 definition->visibility == VISIBILITY_PUBLIC))
			return true;
	}
	return false;
}

bool module_is_used_whole(struct source *file, const sources *mentioners)
{
	vec_each (other, mentioners) {
		if (!source_does(*other)->needs_imports)
			continue;
		vec_each (import, source_imports(*other)) {
			if (import_target(*other, import) != file ||
			    (import->name && !import->destination.is_module))
				continue;
			bool passes_on =
				import->flags & IMPORT_REEXPORT || offers_its_imports(*other);
			if (passes_on || (!import->local && !(import->flags & IMPORT_WILDCARD)))
				return true;
			tokens_each (token, source_tokens(*other))
				if (import->local && token_is(token, import->local) &&
				    !token_is(token + 1, ".") && !token_is_member(token) &&
				    !source_token_is_import(*other, token))
					return true;
		}
	}
	return false;
}

static bool runs_by_itself(struct source *file)
{
	const char *text = source_text(file);
	return text_starts_with(text, "#!") || strstr(text, "__main__") ||
	       strstr(text, "require.main") || strstr(text, " main(") ||
	       words_contain("__init__ __main__ main app server cli manage wsgi asgi settings "
			     "models admin apps urls tasks conftest setup",
			     source_stem(file));
}

static bool refers_to_file(struct source *user, struct source *file, const char *word)
{
	vec_each (import, source_imports(user)) {
		struct source *target = import_target(user, import);
		if (target == file ||
		    (!target && find_word(import->module, strlen(import->module), word)))
			return true;
	}
	/* Elsewhere a file's classes are found by their names, with no import. */
	bool by_name = source_conventions(file)->classes_name_files;
	tokens_each (token, source_tokens(user)) {
		bool names = token->kind == TOKEN_STRING
				     ? !memchr(token->text, ' ', token->len) &&
					       find_word(token->text, token->len, word)
				     : by_name && token_is(token, word);
		if (names && !source_token_is_import(user, token))
			return true;
	}
	return false;
}

bool file_is_alive(struct source *file, const sources *mentioners)
{
	/* It is reached by what it declares, and each of those is judged by itself. */
	if (source_does(file)->has_top_level_members)
		return true;
	/* A Rust file that no `mod` declares is not even compiled. */
	if (!source_conventions(file)->declares_modules &&
	    (source_is_published(file) || runs_by_itself(file)))
		return true;
	vec_each (definition, source_outline(file))
		if (definition->decorated && definition->kind == DEFINITION_TYPE &&
		    (source_conventions(file)->classes_name_files))
			return true;
	const char *word = source_import_word(file);
	vec_each (other, mentioners) {
		if (*other == file)
			continue;
		if (source_language(*other) ? refers_to_file(*other, file, word)
					    : !(source_path_traits(*other) & TRAIT_PROSE))
			return true;
	}

	return path_folder_among(file->path, source_layout(file)->autoloaded);
}

static bool lists_modules(struct source *user, struct source *file)
{
	if (user == file || !source_is(user, source_language(file)->family) ||
	    !source_is_production(user))
		return false;
	struct map_entry *known =
		view_memo(user->view, "discovers", 0, user->path, strlen(user->path));
	if (!known->value)
		known->value = pattern_is_in(discovering_call, source_text(user)) ? "yes" : "no";
	return text_equal(known->value, "yes");
}

bool file_is_discovered(struct source *file, const struct mentions *mentions)
{
	const struct conventions *conventions = source_conventions(file);
	const struct scoping *rules = source_language(file)->scoping;
	/* A compiled language cannot load a source file. */
	if (conventions->has_preprocessor || conventions->lacks_reflection ||
	    (rules && rules->is_compiled))
		return false;
	const char *folder = source_folder(file);
	vec_each (user, mentions_of(mentions, path_name(folder)))
		if (lists_modules(*user, file))
			return true;
	auto_vec sources neighbours = {0};
	view_list_folder(file->view, folder, source_language(file)->family, &neighbours);
	vec_each (user, &neighbours)
		if ((source_change(*user) || source_is_index(*user)) && lists_modules(*user, file))
			return true;
	return false;
}

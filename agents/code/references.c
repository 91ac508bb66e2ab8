#include "agents/code/references.h"

#include "agents/code/exports.h"
#include "agents/code/occurrences.h"
#include "agents/ecosystem/layout.h"

#define MAX_REEXPORTS 3

/* Whether taking `name` from `module` gives the referent, perhaps through re-exports. */
static bool supplies(struct source *module, const char *name, const struct referent *referent,
		     int hops)
{
	if (!module || !source_language(module))
		return false;
	if (module == referent->home ||
	    (source_conventions(module)->sharing == SHARED_IN_FOLDER &&
	     text_equal(source_folder(module), source_folder(referent->home))))
		return true;
	/* Only a package's front door is followed, which bounds the search. */
	if (hops >= MAX_REEXPORTS || !source_is_index(module))
		return false;
	vec_each (import, source_imports(module)) {
		bool passes_on = source_conventions(module)->imports_are_members ||
				 import->flags & IMPORT_REEXPORT;
		bool named = text_equal(import->local, name) && text_equal(import->name, name);
		struct source *next = passes_on && (named || import->flags & IMPORT_WILDCARD)
					      ? import_target(module, import)
					      : NULL;
		if (named ? supplies(next, name, referent, hops + 1)
			  : next == referent->home && !exports_find(source_exports(module), name))
			return true;
	}
	return false;
}

/* How one file can spell a top-level name of the referent's file. */
struct spellings {
	struct map bare, qualifiers;
};

/* The first part of the name of the file's first namespace, or NULL. */
static const struct token *namespace_of(struct source *file)
{
	for (const struct occurrence *at = occurrences_of(file, "namespace"); at; at = at->next)
		if (token_is(at->token, "namespace"))
			return at->token + 1;
	return NULL;
}

static bool lies_within_namespace_of(struct source *file, struct source *home)
{
	const struct token *inner = namespace_of(file), *outer = namespace_of(home);
	for (; inner && outer && tokens_equal(inner, outer); inner += 2, outer += 2)
		if (!token_is(outer + 1, ".") || !token_is(inner + 1, "."))
			return !token_is(outer + 1, ".");
	return false;
}

static bool shares_scope(const struct referent *referent, struct source *file)
{
	if (file == referent->home)
		return true;
	switch (source_conventions(file)->sharing) {
	case SHARED_IN_FOLDER:
		return text_equal(source_folder(file), source_folder(referent->home)) &&
		       tokens_equal(source_tokens(file)->first + 1,
				    source_tokens(referent->home)->first + 1);
	case SHARED_IN_PACKAGE: {
		const struct token *a = source_tokens(file)->first,
				   *b = source_tokens(referent->home)->first;
		if (!token_is(a, "package"))
			return !token_is(b, "package") &&
			       text_equal(source_folder(file), source_folder(referent->home));
		for (a++, b++; tokens_equal(a, b) && token_is(a + 1, ".") && token_is(b + 1, ".");
		     a += 2)
			b += 2;
		return tokens_equal(a, b) && !token_is(a + 1, ".") && !token_is(b + 1, ".");
	}
	case SHARED_WITH_ALL:
		return !referent->file_local;
	case SHARED_IN_NAMESPACE:
		return text_equal(source_folder(file), source_folder(referent->home)) ||
		       !strstr(source_text(referent->home), "namespace ") ||
		       (source_conventions(file)->sees_outer_namespaces &&
			lies_within_namespace_of(file, referent->home));
	default:
		return false;
	}
}

static const char *qualifier_of(struct source *file, struct import *import)
{
	if (source_conventions(file)->sharing == SHARED_IN_FOLDER && !import->local)
		return token_copy(file->view->index,
				  source_tokens(import_target(file, import))->first + 1);
	const char *dot = strrchr(import->module, '.');
	bool dotted = source_conventions(file)->imports_are_members && !import->name && dot &&
		      text_starts_with(import->module, import->local);
	return dotted ? dot + 1 : import->local;
}

static void read_import(const struct referent *referent, const char *name, struct source *file,
			struct import *import, struct spellings *spellings, references *out)
{
	const struct destination *destination = import_destination(file, import);
	const struct conventions *conventions = source_conventions(file);
	bool is_named = text_equal(import->name, name) && !destination->is_partial &&
			(!destination->is_module ||
			 source_conventions(destination->file)->classes_name_files);
	bool is_commonjs_value =
		!import->name && import->flags & IMPORT_COMMONJS && text_equal(name, "default");
	bool opens_home =
		destination->is_folder && import->flags & IMPORT_WILDCARD &&
		text_equal(source_folder(destination->file), source_folder(referent->home));
	if (!opens_home && !supplies(destination->file, name, referent, 0)) {
		if (import->local &&
		    !(import->flags & IMPORT_MEMBER && conventions->sharing == SHARED_IN_NAMESPACE))
			map_put(&spellings->bare, import->local, NULL);
		return;
	}
	if (is_named || is_commonjs_value) {
		if (import->local)
			map_put(&spellings->bare, import->local, file);
		if (import->flags & IMPORT_INLINE)
			vec_push(out,
				 (struct reference){file,
						    tokens_at(source_tokens(file),
							      source_text(file) + import->end) -
							    1,
						    import->line});
		else if (!referent->owner && is_named)
			vec_push(out, (struct reference){file, NULL, import->line});
	} else if (import->flags & IMPORT_WILDCARD) {
		if (!destination->is_partial && !source_does(file)->has_default_exports &&
		    !map_find(&spellings->bare, name, strlen(name)))
			map_put(&spellings->bare, name, file);
	} else if ((!import->name || destination->is_module) &&
		   (import->local || destination->is_folder)) {
		map_put(&spellings->qualifiers, qualifier_of(file, import), file);
	}
}

typedef VEC(const struct token *) token_list;

static void add_tokens(struct source *file, const char *name, token_list *out)
{
	for (const struct occurrence *at = occurrences_of(file, name); at; at = at->next)
		if (token_is(at->token, name))
			vec_push(out, at->token);
}

static int by_address(const void *left, const void *right)
{
	const void *a = *(const void *const *)left, *b = *(const void *const *)right;
	return (a > b) - (a < b);
}

/* In order, the tokens that are the name or another spelling of it. */
static void list_candidates(struct source *file, const struct spellings *spellings,
			    const char *name, token_list *out)
{
	add_tokens(file, name, out);
	map_each (entry, &spellings->bare)
		if (entry->value && !text_equal(entry->key, name))
			add_tokens(file, entry->key, out);
	vec_sort(out, by_address);
}

typedef VEC(struct import *) import_list;

struct import_link {
	struct import *import;
	const struct import_link *next;
};

/* An import that takes one member under its own name says nothing about other names. The rest
 * are filed under "". */
static void file_imports(struct source *file)
{
	*file_memo(file, "imports filed", "") = file;
	vec_each (import, source_imports(file)) {
		bool is_plain = import->name && text_equal(import->name, import->local) &&
				!(import->flags & IMPORT_WILDCARD) &&
				!import_destination(file, import)->is_module;
		struct import_link *link = arena_alloc(&file->view->index->arena, sizeof(*link));
		void **first = file_memo(file, "imports of", is_plain ? import->name : "");
		*link = (struct import_link){import, *first};
		*first = link;
	}
}

static void add_imports(struct source *file, const char *key, import_list *out)
{
	for (const struct import_link *link = *file_memo(file, "imports of", key); link;
	     link = link->next)
		vec_push(out, link->import);
}

/* In order, the imports that can give the name, or hide it or its alias. */
static void list_imports(struct source *file, const char *name, import_list *out)
{
	if (!*file_memo(file, "imports filed", ""))
		file_imports(file);
	add_imports(file, "", out);
	for (size_t i = 0, count = out->len; i < count; i++) {
		const struct import *import = out->items[i];
		if (import->local && !text_equal(import->local, name) &&
		    (!import->name || text_equal(import->name, name)))
			add_imports(file, import->local, out);
	}
	add_imports(file, name, out);
	vec_sort(out, by_address);
}

static bool is_spelled(const struct map *spellings, const struct token *token)
{
	const struct map_entry *entry =
		token_is_word(token) ? map_find(spellings, token->text, token->len) : NULL;
	return entry && entry->value;
}

static bool spells(const struct spellings *spellings, const char *name, const struct token *token)
{
	if (!token_is_member(token))
		return is_spelled(&spellings->bare, token);
	return token_is(token, name) && is_spelled(&spellings->qualifiers, token - 2);
}

/* Variables that are declared as, or given, an instance of the type at `token`. */
static void note_instance(const struct token *token, struct map *instances)
{
	const struct token *before = token - 1 - (token_is_member(token) ? 2 : 0), *variable = NULL;
	while (token_is_any(before, "new & * mut"))
		before--;
	bool constructs = token_is_any(token + 1, "( { <") ||
			  (token_is_any(token + 1, ". ::") && token_is(token + 2, "new"));
	bool annotates = token_is(before, ":") && !token_is_any(token + 1, ". ::");
	if (annotates || (token_is_any(before, "= :=") && constructs))
		variable = before - 1;
	else if (token[1].kind == TOKEN_NAME && !token[1].starts_line &&
		 token_is_any(token + 2, "= ; , )"))
		variable = token + 1;
	else if (before->kind == TOKEN_NAME && !token->starts_line &&
		 token_is_any(token + 1, ", )"))
		variable = before;
	if (variable && variable->kind == TOKEN_NAME)
		map_insert(instances, variable->text, variable->len)->value = (void *)token;
}

static bool lies_in_owner(const struct referent *referent, struct source *file,
			  const struct token *token)
{
	const struct definition *function =
		file == referent->home ? outline_function_at(source_outline(file), token->text)
				       : NULL;
	return function && text_equal(function->owner, referent->owner) &&
	       function->name_at != token->text;
}

static void find_instances(const struct referent *referent, struct source *file,
			   const struct spellings *spellings, struct map *instances)
{
	const char *prefix = source_conventions(file)->factory_prefix;
	auto_free char *constructor = prefix ? xformat("%s%s", prefix, referent->owner) : NULL;
	auto_vec token_list owners = {0}, constructors = {0};
	list_candidates(file, spellings, referent->owner, &owners);
	vec_each (token, &owners)
		if (spells(spellings, referent->owner, *token))
			note_instance(*token, instances);
	if (constructor)
		add_tokens(file, constructor, &constructors);
	vec_each (token, &constructors)
		note_instance(*token, instances);
}

/* Whether a member's receiver is made on the spot, as in `new Owner(...).member`. */
static bool is_new_instance(const struct referent *referent, const struct spellings *spellings,
			    const struct token *receiver)
{
	const struct token *open = token_is(receiver, ")") ? token_opener(receiver) : NULL;
	return open && spells(spellings, referent->owner, open - 1);
}

static void find_members(const struct referent *referent, struct source *file,
			 const struct spellings *spellings, references *out)
{
	const struct conventions *conventions = source_conventions(file);
	auto_map struct map instances = {0};
	auto_vec token_list members = {0};
	add_tokens(file, referent->name, &members);
	bool has_receiver = false;
	vec_each (member, &members)
		has_receiver |= token_is_member(*member) && !source_token_is_import(file, *member);
	if (has_receiver)
		find_instances(referent, file, spellings, &instances);
	bool imported = false, calls_bare = source_does(file)->has_implicit_this;
	auto_vec import_list imports = {0};
	list_imports(file, referent->name, &imports);
	vec_each (each, &imports) {
		struct import *import = *each;
		if (conventions->sharing != SHARED_IN_PACKAGE || !(import->flags & IMPORT_MEMBER) ||
		    (import->name && !text_equal(import->name, referent->name)))
			continue;
		bool is_ours = import_target(file, import) == referent->home;
		if (is_ours && import->name)
			vec_push(out, (struct reference){file, NULL, import->line});
		imported |= is_ours;
		calls_bare &= is_ours;
	}
	vec_each (member, &members) {
		const struct token *token = *member;
		if (source_token_is_import(file, token) || token_is(token + 1, "="))
			continue;
		const struct token *receiver = token - 2;
		bool refers = false;
		if (!token_is_member(token))
			refers = calls_bare && token_is(token + 1, "(") &&
				 (imported || lies_in_owner(referent, file, token));
		else if (token_is_any(receiver, "self this $this cls Self static"))
			refers = lies_in_owner(referent, file, token);
		else if (!token_is(receiver - 1, "def") &&
			 (token_is(token + 1, "(") || token_is(token - 1, "::") ||
			  source_does(file)->calls_without_parentheses))
			refers = spells(spellings, referent->owner, receiver) ||
				 is_new_instance(referent, spellings, receiver) ||
				 (conventions->reopens_classes &&
				  token_is(receiver, referent->owner)) ||
				 (is_spelled(&instances, receiver) &&
				  (!token_is_member(receiver) ||
				   token_is_any(receiver - 2, "self this")));
		if (refers)
			vec_push(out, (struct reference){file, token, token->line});
	}
}

static void find_top_level(const struct referent *referent, struct source *file,
			   const struct spellings *spellings, references *out)
{
	const struct conventions *conventions = source_conventions(file);
	auto_vec token_list candidates = {0};
	list_candidates(file, spellings, referent->name, &candidates);
	vec_each (candidate, &candidates) {
		const struct token *token = *candidate;
		if (token->kind != TOKEN_NAME || !spells(spellings, referent->name, token) ||
		    source_token_is_import(file, token))
			continue;
		/* A name that is not called could be a variable, a field or a keyword argument. */
		bool is_used = token_is_member(token) || token_is(token + 1, "(") ||
			       token_is(token - 1, "new") ||
			       (token_is_any(token + 1, ". :: {") && *token->text <= 'Z');
		if (is_used && !token_is(token + 1, "=") &&
		    !token_defines(source_language(file), token) &&
		    !(conventions->has_preprocessor && token_is_prototype(token)))
			vec_push(out, (struct reference){file, token, token->line});
	}
}

static void add_namespaces(struct source *home, struct map *qualifiers)
{
	auto_vec token_list keywords = {0};
	add_tokens(home, "namespace", &keywords);
	vec_each (keyword, &keywords) {
		const struct token *token = *keyword;
		if (token_is(token - 1, "using"))
			continue;
		const struct token *name = token + 1;
		while (name->kind == TOKEN_NAME && token_is(name + 1, "::"))
			name += 2;
		if (name->kind == TOKEN_NAME && token_is(name + 1, "{"))
			map_insert(qualifiers, name->text, name->len)->value = home;
	}
}

/* The class through which the family's other languages reach a top-level name. */
static void add_facade(const struct referent *referent, struct source *file, struct map *qualifiers)
{
	auto_free char *facade = source_facade(referent->home);
	auto_vec import_list imports = {0};
	list_imports(file, facade, &imports);
	bool is_visible = shares_scope(referent, file);
	vec_each (import, &imports)
		if (text_equal((*import)->local, facade))
			is_visible = import_target(file, *import) == referent->home;
	if (is_visible)
		map_put(qualifiers, facade, file);
}

/* Remembered, since each member of a class asks it about the class. */
static bool may_define_top(struct source *file, const char *name)
{
	static bool answers[] = {false, true};
	bool *known = *file_memo(file, "may define", name);
	if (!known) {
		known = &answers[file_may_define(file, name, false)];
		*file_memo(file, "may define", name) = known;
	}
	return *known;
}

void references_find(const struct referent *referent, struct source *file, references *out)
{
	const char *top = referent->owner ? referent->owner : referent->name;
	struct spellings spellings = {0};
	auto_vec references unwanted = {0};
	if (shares_scope(referent, file))
		map_put(&spellings.bare, top, file);
	if (source_conventions(file)->has_preprocessor && shares_scope(referent, file))
		add_namespaces(referent->home, &spellings.qualifiers);
	if (!referent->owner && source_conventions(referent->home)->facade_suffix)
		add_facade(referent, file, &spellings.qualifiers);
	auto_vec import_list imports = {0};
	list_imports(file, top, &imports);
	vec_each (import, &imports)
		read_import(referent, top, file, *import, &spellings,
			    referent->owner ? &unwanted : out);
	if (file != referent->home && !source_does(file)->has_default_exports &&
	    may_define_top(file, top) && !source_conventions(file)->reopens_classes)
		map_put(&spellings.bare, top, NULL);

	if (referent->owner)
		find_members(referent, file, &spellings, out);
	else
		find_top_level(referent, file, &spellings, out);
	map_release(&spellings.bare);
	map_release(&spellings.qualifiers);
}

bool file_may_define(struct source *file, const char *name, bool as_member)
{
	const struct conventions *conventions = source_conventions(file);
	for (const struct occurrence *at = occurrences_of(file, name); at; at = at->next) {
		const struct token *token = at->token;
		const char *content = NULL;
		if (as_member && token->kind == TOKEN_STRING &&
		    token_unquote(token, &content) == strlen(name) &&
		    memcmp(content, name, strlen(name)) == 0)
			return true;
		if (!token_is(token, name) ||
		    (token_is_member(token) && !as_member && !token_is(token - 1, "::")))
			continue;
		bool is_symbol = conventions->has_symbols && token_is(token - 1, ":");
		bool is_variable = (token_is_any(token + 1, "= :=") &&
				    !source_does(file)->keeps_methods_apart) ||
				   (conventions->types_follow_names &&
				    (token_is(token + 1, "func") || token[1].kind == TOKEN_NAME) &&
				    !token[1].starts_line);
		if (token_defines(source_language(file), token) || is_symbol || is_variable)
			return true;
	}
	return false;
}

struct arguments call_arguments(const struct language *language, const struct token *callee)
{
	struct arguments arguments = {.open = callee + 1};
	if (!token_is(arguments.open, "(") ||
	    (arguments.close = token_closer(arguments.open))->kind == TOKEN_END)
		return arguments;
	const char *sign = language->conventions->keyword_sign;
	int depth = 0;
	for (const struct token *token = arguments.open; token < arguments.close; token++) {
		depth += token_nesting(token);
		if (depth != 1 || (token != arguments.open && !token_is(token, ",")) ||
		    token + 1 == arguments.close)
			continue;
		if (token_is(token + 1, "...") ||
		    (token_is(token + 1, "*") && language->conventions->star_spreads))
			return arguments;
		bool named = token_is_word(token + 1) && token_is(token + 2, sign ? sign : ":");
		arguments.positional += !named;
	}
	/* A block after the brackets may be the last argument. */
	if (language->does->has_top_level_members && token_is(arguments.close + 1, "{"))
		return arguments;
	/* Where functions have several results, one call can supply several arguments. */
	arguments.known = !(language->does->returns_status_last && arguments.positional == 1 &&
			    token_is(arguments.close - 1, ")"));
	return arguments;
}

bool call_names_argument(const struct arguments *arguments, const char *name)
{
	name += *name == '$';
	for (const struct token *token = arguments->open; token < arguments->close; token++)
		if (token_is(token, name) && token_is_any(token + 1, "= :"))
			return true;
	return false;
}

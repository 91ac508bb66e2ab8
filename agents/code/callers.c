#include "agents/code/callers.h"

#include "agents/code/class_notes.h"
#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/occurrences.h"
#include "agents/code/outline.h"
#include "agents/code/role.h"
#include "agents/code/word_filter.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/search.h"
#include "agents/syntax/form.h"
#include "agents/syntax/scoping.h"

#define MIN_DISTINCT_BYTES 8
#define MIN_RARE_BYTES 6
/* Noting the words of a file costs about as much as this many searches for one. */
#define MAX_WORD_SEARCHES 12
#define OUTLINES 4096

enum reach {
	REACH_ANYWHERE,
	REACH_HOME,       /* only its own file */
	REACH_NEAR,       /* its folder, and files that name its class, a relative or its module */
	REACH_IMPORTERS,  /* of its name, its module or its package */
	REACH_REEXPORTED, /* as that, but not by its name alone */
	REACH_WHOLE,      /* files that import its module */
};

struct callee {
	const struct callee *next;
	struct source *home;
	enum reach reach;
	const char *owners; /* words */
	callee_marks marks;
};

bool name_is_distinct(const char *name)
{
	return strlen(name) >= MIN_DISTINCT_BYTES &&
	       strpbrk(name + 2, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

const char *module_word(const char *path)
{
	const char *name = path_name(path);
	size_t len = strcspn(name, ".");
	auto_free char *folder = path_parent(path);
	if (is_index_stem(name, len)) {
		name = path_name(folder);
		len = strlen(name);
	}
	const char *dash = memrchr(name, '-', len);
	return name_of_bytes(dash ? dash + 1 : name, dash ? len - (size_t)(dash + 1 - name) : len);
}

static bool is_defined_once(struct source *home, const char *name)
{
	const struct definer *first =
		view_definers(home->view, source_language(home)->family, name);
	return !first || !first->next;
}

static bool is_imported(struct source *home, const char *name)
{
	void **noted = file_memo(home, "imported names noted", "");
	if (!*noted) {
		*noted = home;
		vec_each (import, source_imports(home))
			if (import->local)
				*file_memo(home, "imports", import->local) = home;
	}
	return *file_memo(home, "imports", name);
}

static enum reach reach_of(struct source *home, const char *owner, const char *name)
{
	const struct semantics *does = source_does(home);
	/* Most who use what the file imports have it from where it is defined. */
	if (!*owner && does->needs_imports && is_imported(home, name))
		return REACH_REEXPORTED;
	if (*owner && source_keeps_private(home, name))
		return REACH_HOME;
	if (name_is_distinct(name))
		return REACH_ANYWHERE;
	if (*owner)
		return (strlen(name) >= MIN_RARE_BYTES || does->has_implicit_this) &&
				       is_defined_once(home, name)
			       ? REACH_ANYWHERE
			       : REACH_NEAR;
	if (does->needs_imports)
		return REACH_IMPORTERS;
	return ecosystem_of(source_language(home)->family)->packages_are_folders ? REACH_NEAR
										 : REACH_ANYWHERE;
}

/* No call goes through a supertype that lacks the method, such as one that only gives a logger. */
static bool may_have_method(struct source *home, const char *type, const char *method)
{
	const struct definer *only = view_definers(home->view, source_language(home)->family, type);
	if (!only || only->next || !source_does(home)->enforces_declared_types ||
	    text_has_word(source_text(only->source), method))
		return true;
	const struct definition *definition =
		outline_find(source_outline(only->source), NULL, type, NULL);
	return !definition || definition->inherits;
}

struct mixin_search {
	struct source *home;
	const char *name;
	sources users;
};

static bool may_use_mixin(struct source *file, void *context)
{
	const struct mixin_search *search = context;
	return source_is_own_code(file, source_language(search->home)->family) &&
	       !source_is_in_test_suite(file);
}

static void note_mixin_user(struct source *file, const char *text, void *context)
{
	struct mixin_search *search = context;
	const struct scoping *rules = source_language(file)->scoping;
	const char *verbs = rules && rules->mixin_macros ? rules->mixin_macros : "use";
	for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
		end = strchrnul(line, '\n');
		if (!find_word(line, (size_t)(end - line), search->name))
			continue;
		auto_free char *copy = xmemdup(line, (size_t)(end - line));
		if (text_has_word(copy, verbs)) {
			vec_push(&search->users, file);
			return;
		}
	}
}

/* Appends the files whose classes take in a trait or a module, and those of their subclasses. */
static void add_mixin_users(struct source *home, const char *name, sources *out)
{
	struct mixin_search search = {.home = home, .name = name};
	view_search_name(home->view, name, may_use_mixin, note_mixin_user, &search);
	vec_each (user, &search.users) {
		vec_push(out, *user);
		view_subtypes(home->view, source_language(home)->family, source_stem(*user), out);
	}
	vec_release(&search.users);
}

static bool may_pass_on(struct source *index, const char *name)
{
	vec_each (import, source_imports(index))
		if (import->flags & IMPORT_WILDCARD || text_equal(import->name, name))
			return true;
	return false;
}

/* The packages further out, each of which may offer the name as its own. */
static void add_packages(struct buf *words, struct source *home, const char *name)
{
	struct index *index = home->view->index;
	const char *stem = source_layout(home)->index_stem;
	for (const char *folder = path_up(index, source_folder(home)); stem && folder && *folder;
	     folder = path_up(index, folder)) {
		struct source *file = view_findf(home->view, "%s/%s.%s", folder, stem,
						 path_extension(home->path));
		if (file && may_pass_on(file, name))
			buf_printf(words, " %s", path_name(folder));
	}
}

/* A method is also called through what its class extends, and through what extends it. */
static const char *owners_of(struct source *home, const char *owner, const char *name)
{
	auto_free char *key = xformat("owners:%s %s %s", home->path, owner, name);
	if (map_get(&home->view->memo, key))
		return map_get(&home->view->memo, key);
	auto_buf struct buf words = BUF_INIT(64 * KIB);
	auto_vec sources heirs = {0};
	buf_printf(&words, "%s %s", module_word(home->path), owner);
	/* Where imports name classes, a package's name says nothing about one of them. */
	if (!*owner || !source_does(home)->has_qualified_names)
		buf_printf(&words, " %s", path_name(source_folder(home)));
	if (*owner) {
		for (const struct supertype *type = source_supertypes(home, owner); type;
		     type = type->next)
			if (may_have_method(home, type->name, name))
				buf_printf(&words, " %s", type->name);
		view_subtypes(home->view, source_language(home)->family, owner, &heirs);
		if (source_has_mixin(home, owner))
			add_mixin_users(home, owner, &heirs);
	}
	if (!*owner && source_does(home)->needs_imports)
		add_packages(&words, home, name);
	vec_each (heir, &heirs)
		buf_printf(&words, " %s", module_word((*heir)->path));
	char *kept = arena_copy(&home->view->index->arena, buf_text(&words), words.len);
	map_put(&home->view->memo, key, kept);
	return kept;
}

/* A subclass's name calls the constructor that it inherits. */
static void add_heirs(struct callees *callees, struct source *home, const char *class,
		      callee_marks marks)
{
	auto_map struct map types = {0};
	map_put(&types, class, NULL);
	for (size_t i = 0; i < types.entries.len; i++) {
		auto_free char *key = xformat("<%s", types.entries.items[i].key);
		for (const struct definer *heir =
			     view_definers(home->view, source_language(home)->family, key);
		     heir; heir = heir->next) {
			map_put(&types, heir->name, NULL);
			callees_add(callees, heir->source, "", name_of(heir->name), marks);
		}
	}
}

void callees_add(struct callees *callees, struct source *home, const char *owner, const char *name,
		 callee_marks marks)
{
	if (!source_language(home))
		return;
	const struct semantics *does = source_does(home);
	bool is_whole = does->has_default_exports && name == NAME("default");
	bool constructs = text_equal(name, does->constructor ? does->constructor : "constructor");
	if (*owner && (constructs || name == owner) && !does->has_overloads)
		add_heirs(callees, home, owner, marks);
	/* Nobody calls these by their own names. */
	if (*owner && (constructs || text_starts_with(name, "__"))) {
		name = owner;
		owner = "";
	}
	name = is_whole ? module_word(home->path) : name;
	enum reach reach = is_whole ? REACH_WHOLE : reach_of(home, owner, name);
	struct callee *callee = arena_alloc(&callees->arena, sizeof(*callee));
	*callee = (struct callee){map_get(&callees->names, name), home, reach,
				  reach <= REACH_HOME ? "" : owners_of(home, owner, name), marks};
	map_put(&callees->names, name, callee);
}

void callees_merge(struct callees *callees, const struct callees *from)
{
	map_each (name, &from->names)
		for (const struct callee *callee = name->value; callee; callee = callee->next) {
			struct callee *copy = arena_alloc(&callees->arena, sizeof(*copy));
			*copy = *callee;
			copy->next = map_get(&callees->names, name->key);
			map_put(&callees->names, name->key, copy);
		}
}

void callees_list(const struct callees *callees, struct map *keys)
{
	map_each (name, &callees->names) {
		map_put(keys, name->key, keys);
		for (const struct callee *callee = name->value; callee; callee = callee->next)
			map_put(keys, callee->home->path, keys);
	}
}

static bool brings_in(const struct callee *callee, const char *name, struct source *file,
		      struct import *import)
{
	if (callee->reach == REACH_WHOLE) {
		const struct destination *destination = module_word(import->module) == name
								? import_destination(file, import)
								: NULL;
		return destination && (!destination->file || destination->file == callee->home);
	}
	bool names_folder = !import->module[strspn(import->module, "./")];
	return names_folder || import->flags & IMPORT_WILDCARD ||
	       (callee->reach != REACH_REEXPORTED && text_equal(import->name, name)) ||
	       text_has_word(import->module, callee->owners) ||
	       (import->name && words_contain(callee->owners, import->name));
}

void callers_keep_words(struct source *file, const char *code)
{
	file->words = word_filter_new(&file->view->index->arena, code);
}

/* With NULL for `text`, the file is read if need be. */
static bool names_any(struct source *file, const char *text, const char *words)
{
	const char *word = NULL;
	for (size_t len; (len = words_next(&words, &word));) {
		if (!file->words && ++file->word_searches > MAX_WORD_SEARCHES)
			callers_keep_words(file, text ?: source_text(file));
		if ((!file->words || word_filter_admits(file->words, word, len)) &&
		    text_has_word(text ?: source_text(file), name_of_bytes(word, len)))
			return true;
	}
	return false;
}

static bool may_mean(const struct callee *callee, const char *name, struct source *file,
		     const char *text)
{
	if (callee->reach == REACH_ANYWHERE)
		return true;
	if (file == callee->home)
		return callee->reach != REACH_WHOLE;
	if (callee->reach == REACH_HOME)
		return false;
	if (callee->reach == REACH_NEAR) {
		size_t len = (size_t)(path_name(file->path) - file->path);
		return (path_name(callee->home->path) == callee->home->path + len &&
			strncmp(file->path, callee->home->path, len) == 0) ||
		       names_any(file, text, callee->owners);
	}
	vec_each (import, text ? source_imports_in(file, text) : source_imports(file))
		if (!(import->flags & IMPORT_TYPE_ONLY) && brings_in(callee, name, file, import))
			return true;
	return false;
}

callee_marks callees_meant(const struct callees *callees, const char *name, struct source *file,
			   const char *text)
{
	const struct callee *callee = map_get(&callees->names, name);
	callee_marks marks = 0;
	for (name = callee ? name_of(name) : name; callee; callee = callee->next)
		if (callee->marks & ~marks && may_mean(callee, name, file, text))
			marks |= callee->marks;
	return marks;
}

struct search {
	bool (*wants)(struct source *file, void *context);
	void *wants_context;
	const struct callees *callees;
	enum family family;
	void (*visit)(struct source *file, const char *text, callee_marks marks, void *context);
	void *context;
	struct map stems;        /* the first word of each name, to a list of those names */
	bool outlines[OUTLINES]; /* of those words */
	size_t texts;            /* read so far */
	struct arena arena;
};

struct stemmed {
	struct stemmed *next;
	const char *name;
	size_t asked; /* of which text, last */
};

static bool is_searched(struct source *source, void *context)
{
	const struct search *search = context;
	return (!search->wants || search->wants(source, search->wants_context)) &&
	       source_is_own_code(source, search->family) && !source_is_in_test_suite(source);
}

static size_t word_len(const char *word)
{
	size_t len = 0;
	while (is_word_byte(word[len]))
		len++;
	return len;
}

/* A hash that reads only the ends of a word. */
static size_t outline_of(const char *word, size_t len)
{
	return ((size_t)(unsigned char)word[0] * 131 + (size_t)(unsigned char)word[len - 1] * 29 +
		len * 521) %
	       OUTLINES;
}

static callee_marks marks_in(struct search *search, struct source *source, const char *text)
{
	callee_marks marks = 0;
	search->texts++;
	for (const char *at = text; *at;) {
		while (*at && !is_word_byte(*at))
			at++;
		size_t len = word_len(at);
		const struct map_entry *stem = len && search->outlines[outline_of(at, len)]
						       ? map_find(&search->stems, at, len)
						       : NULL;
		for (struct stemmed *one = stem ? stem->value : NULL; one; one = one->next) {
			if (one->asked != search->texts)
				marks |= callees_meant(search->callees, one->name, source, text);
			one->asked = search->texts;
		}
		at += len;
	}
	return marks;
}

static bool is_being_defined(struct source *source, const struct token *token)
{
	if (token->kind != TOKEN_NAME)
		return false;
	/* Without imports, an assignment may be to another file's variable. */
	if (token->starts_line && token_is(token + 1, "="))
		return source_does(source)->needs_imports;
	return token[-1].kind == TOKEN_KEYWORD && token_is(token + 1, "(") &&
	       token_is_any(token - 1, "def function func fun fn");
}

static void search_file(struct source *source, const char *text, void *context)
{
	struct search *search = context;
	/* Asking for a test's role may read every file's imports. */
	if (!marks_in(search, source, text) ||
	    (!source_change(source) && source_is_named_for_tests(source) &&
	     source_holds_tests(source)) ||
	    source_is_test(source))
		return;
	/* Lexing costs a tenth of the parse that it may spare. */
	struct tokens *tokens = source->view->index->scratch;
	size_t size = source_size(source);
	lex(tokens, source_language(source), text, size);
	auto_free char *code = xmemdup(text, size);
	vec_each (comment, &tokens->comments)
		memset(code + (comment->text - text), ' ', comment->len);
	/* Every subclass may define the member, and none of them uses it by that. */
	tokens_each (token, tokens)
		if (is_being_defined(source, token))
			memset(code + (token->text - text), ' ', token->len);
	callee_marks marks = marks_in(search, source, code);
	if (marks)
		search->visit(source, code, marks, search->context);
}

void callees_find_callers(const struct callees *callees, struct view *view, enum family family,
			  void (*visit)(struct source *file, const char *text, callee_marks marks,
					void *context),
			  void *context)
{
	callees_find_callers_among(callees, view, family, NULL, NULL, visit, context);
}

void callees_find_callers_among(
	const struct callees *callees, struct view *view, enum family family,
	bool (*wants)(struct source *file, void *context), void *wants_context,
	void (*visit)(struct source *file, const char *text, callee_marks marks, void *context),
	void *context)
{
	struct search search = {.wants = wants,
				.wants_context = wants_context,
				.callees = callees,
				.family = family,
				.visit = visit,
				.context = context};
	map_each (name, &callees->names) {
		const char *stem = name->key + strspn(name->key, "$@#");
		struct map_entry *entry = map_insert(&search.stems, stem, word_len(stem));
		struct stemmed *one = arena_alloc(&search.arena, sizeof(*one));
		*one = (struct stemmed){.next = entry->value, .name = name->key};
		entry->value = one;
		if (word_len(stem))
			search.outlines[outline_of(stem, word_len(stem))] = true;
	}
	view_search(view, &callees->names, is_searched, search_file, &search);
	map_release(&search.stems);
	arena_release(&search.arena);
}

void callees_release(struct callees *callees)
{
	map_release(&callees->names);
	arena_release(&callees->arena);
}

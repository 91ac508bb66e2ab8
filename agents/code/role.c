#include "agents/code/role.h"

#include "agents/ecosystem/ecosystem.h"
#include "agents/job/search.h"

/* Past this many, reading every import once is cheaper. */
#define MAX_NAME_SEARCHES 32
#define TRAITS_OF_TESTS ((unsigned)(TRAIT_TEST | TRAIT_FIXTURE))

/* One of these is in every path that looks like a test's. */
static const char test_words[] = "test Test spec e2e cypress __mocks__ ixtures __snapshots__";

static bool holds_any(const char *text, const char *marks)
{
	const char *mark = NULL;
	for (size_t size = strlen(text), len; (len = words_next(&marks, &mark));)
		if (memmem(text, size, mark, len))
			return true;
	return false;
}

bool source_holds_tests(struct source *source)
{
	return holds_any(source_text(source), source_layout(source)->test_marks);
}

static bool looks_like_test(struct source *source)
{
	return source_path_traits(source) & TRAITS_OF_TESTS;
}

static bool is_in_doubt(struct source *source)
{
	return looks_like_test(source) && !(source->traits & TRAIT_SETTLED) &&
	       source_code_language(source);
}

bool source_is_out_of_reach(struct source *source)
{
	return looks_like_test(source) && source->traits & TRAIT_SETTLED;
}

bool source_is_named_for_tests(struct source *source)
{
	if (!((source_path_traits(source) & TRAIT_TEST) || source->traits & TRAIT_SHIPPED_TEST))
		return false;
	/* Projects also ship code about tests and specifications, under such names. */
	const char *name = path_name(source->path);
	auto_free char *folder = xmemdup(source->path, (size_t)(name - source->path));
	if (path_traits(name) & TRAIT_TEST && !text_starts_with(name, "test"))
		return true;
	return path_traits(folder) & TRAIT_TEST &&
	       (path_folder_among(folder, "test tests") ||
		!path_folder_among(folder, source_layout(source)->tests_in_spec ? "testing"
										: "testing spec"));
}

bool source_is_in_test_suite(struct source *source)
{
	if (!is_in_doubt(source))
		return looks_like_test(source);
	const char *inside = source_path_in_package(source, source_code_language(source)->family);
	auto_free char *top = xmemdup(source->path, strcspn(source->path, "/") + 1);
	auto_free char *first = xmemdup(inside, strcspn(inside, "/") + 1);
	return path_folder_among(source->path, "__tests__ __mocks__ __fixtures__ testdata") ||
	       (strchr(top, '/') && path_traits(top) & TRAIT_TEST) ||
	       (strchr(first, '/') && path_traits(first) & TRAIT_TEST);
}

/* Whether the outermost folder that is named for tests has any. */
static bool lies_among_tests(struct source *source)
{
	for (const char *slash = source->path; (slash = strchr(slash + 1, '/'));) {
		auto_free char *folder = xmemdup(source->path, (size_t)(slash + 1 - source->path));
		if (!(path_traits(folder) & TRAITS_OF_TESTS))
			continue;
		folder[slash - source->path] = '\0';
		struct source *file = NULL, *end = view_range(source->view, folder, &file);
		while (file < end &&
		       (file == source || !(path_traits(path_name(file->path)) & TRAIT_TEST)))
			file++;
		return file < end;
	}
	return false;
}

/* A comment must not be able to pass a file off as a test. */
static bool has_test_code(struct source *source, const char *text)
{
	const char *marks = source_layout(source)->test_marks;
	if (!holds_any(text, marks) || !source_language(source))
		return holds_any(text, marks);
	auto_tokens struct tokens tokens = {0};
	auto_free char *code = xstrdup(text);
	lex(&tokens, source_language(source), text, strlen(text));
	vec_each (comment, &tokens.comments)
		memset(code + (comment->text - text), ' ', comment->len);
	return holds_any(code, marks);
}

/* Any code may use such a class, as `SpeedTest`, with no import to show it. */
static bool may_be_autoloaded(struct source *source)
{
	auto_free char *folder = xformat("%s/", source_folder(source));
	return source_layout(source)->loads_by_class_name &&
	       !(path_traits(folder) & TRAITS_OF_TESTS);
}

/* A file is served if it lies where a framework looks, as app/api/test/route.ts does, or handles
 * requests. But tests declare routes too, to have something to call. */
static bool is_served(struct source *source, const char *text)
{
	return !source_is_in_test_suite(source) &&
	       (!source_language(source) || may_be_autoloaded(source) ||
		holds_any(text, source_layout(source)->route_marks)) &&
	       !has_test_code(source, text) && !lies_among_tests(source);
}

struct search {
	enum family family;
	const struct layout *layout;
	unsigned doubted; /* the traits that an import takes away */
	struct map tried; /* what imports that may be aliases name */
	sources shipped;  /* whose imports are to be followed */
};

static void ship(struct search *search, struct source *source)
{
	if (!(source_path_traits(source) & search->doubted) || source->traits & TRAIT_SETTLED)
		return;
	source->traits |= source->traits & TRAIT_TEST ? TRAIT_SHIPPED_TEST : 0;
	source->traits &= ~search->doubted;
	vec_push(&search->shipped, source);
}

static void ship_target(struct search *search, struct source *importer, struct import *import)
{
	if (import->flags & (IMPORT_FOR_TESTS | IMPORT_TYPE_ONLY))
		return;
	const struct destination *destination = import_destination(importer, import);
	auto_vec sources files = {0};
	if (destination->is_folder)
		view_list_folder(importer->view, source_folder(destination->file), search->family,
				 &files);
	else if (destination->file)
		vec_push(&files, destination->file);
	vec_each (file, &files)
		ship(search, *file);
}

static bool may_lead_to_doubted(struct search *search, struct source *importer,
				const struct import *import)
{
	if (search->doubted & TRAIT_AUXILIARY || holds_any(import->module, test_words) ||
	    (import->name && holds_any(import->name, test_words)))
		return true;
	if (!search->layout->has_aliases || *import->module == '.')
		return false;
	auto_free char *key = xformat(
		"%.*s %s", (int)(source_path_in_package(importer, search->family) - importer->path),
		importer->path, import->module);
	bool is_new = !map_get(&search->tried, key);
	map_put(&search->tried, key, search);
	return is_new;
}

static bool may_be_product(struct source *source, void *context)
{
	const struct search *search = context;
	return source_is(source, search->family) &&
	       (source_is_production(source) ||
		(is_in_doubt(source) && !source_is_in_test_suite(source)));
}

static void follow_imports(struct source *source, const char *text, void *context)
{
	struct search *search = context;
	if (is_in_doubt(source) && is_served(source, text))
		source->traits &= ~TRAITS_OF_TESTS;
	bool may_matter = search->layout->has_aliases || search->doubted & TRAIT_AUXILIARY ||
			  path_traits(source->path) & TRAITS_OF_TESTS ||
			  holds_any(text, test_words);
	if (!may_matter || !source_is_production(source))
		return;
	source_imports_in(source, text);
	vec_push(&search->shipped, source);
}

/* Takes these traits from each file that production code imports, directly or not. */
static void settle_imported(struct view *view, enum family family, unsigned doubted)
{
	auto_free char *key = xformat("roles:%d:%u", family, doubted);
	if (map_get(&view->memo, key))
		return;
	map_put(&view->memo, key, view);
	struct search search = {
		.family = family, .layout = ecosystem_of(family)->layout, .doubted = doubted};
	view_scan(view, may_be_product, follow_imports, &search);
	for (size_t i = 0, scanned = search.shipped.len; i < search.shipped.len; i++) {
		struct source *source = search.shipped.items[i];
		bool named_as_test = i >= scanned || path_traits(source->path) & TRAITS_OF_TESTS;
		vec_each (import, source_imports(source))
			if (named_as_test || may_lead_to_doubted(&search, source, import))
				ship_target(&search, source, import);
	}
	vec_release(&search.shipped);
	map_release(&search.tried);
}

struct naming {
	const char *name;
	sources tests; /* the one that is asked about, those that name it, and so on */
	bool found;    /* by a file that is no test */
};

static bool may_name(struct source *source, void *context)
{
	const struct naming *naming = context;
	vec_each (test, &naming->tests)
		if (*test == source)
			return false;
	return !naming->found && !(source_path_traits(source) & (TRAIT_PROSE | TRAIT_LOCKFILE));
}

static void find_naming(struct source *source, const char *text, void *context)
{
	struct naming *naming = context;
	size_t len = strlen(naming->name);
	const char *at = strstr(text, naming->name);
	/* `pattern.test(text)` names no file. A name with a dot does only in a path. */
	bool is_dotted = strchr(naming->name, '.');
	while (at && (at[len] == '(' || is_word_byte(at[len]) ||
		      (is_dotted && (at == text || !strchr("/\\\"'`", at[-1])))))
		at = strstr(at + 1, naming->name);
	if (!at)
		return;
	naming->found |= !is_in_doubt(source) || is_served(source, text) ||
			 naming->tests.len == MAX_NAME_SEARCHES;
	vec_push(&naming->tests, source);
}

static bool is_past_searches(const struct source *source)
{
	return (uintptr_t)map_get(&source->view->memo, "named:") >= MAX_NAME_SEARCHES;
}

/* An import spells a file's name, or an alias does for it. Most tests' names stand nowhere else,
 * or only in other tests. */
static bool is_named_outside_tests(struct source *source)
{
	struct map *memo = &source->view->memo;
	struct naming naming = {0};
	vec_push(&naming.tests, source);
	for (size_t i = 0; i < naming.tests.len && !naming.found; i++) {
		const char *name = path_name(naming.tests.items[i]->path),
			   *extension = strrchr(name, '.');
		auto_free char *bare = xmemdup(name, extension ? (size_t)(extension - name) : 0);
		uintptr_t searches = (uintptr_t)map_get(memo, "named:");
		map_put(memo, "named:", (void *)(searches + 1));
		naming.name = bare;
		naming.found = !*bare || searches >= MAX_NAME_SEARCHES ||
			       is_index_stem(bare, strlen(bare));
		if (!naming.found)
			view_search_name(source->view, bare, may_name, find_naming, &naming);
	}
	vec_release(&naming.tests);
	return naming.found;
}

static bool may_be_imported(struct source *source)
{
	if (source_does(source)->enforces_declared_types)
		return true;
	auto_free char *key = xformat("named:%s", source->path);
	if (!map_get(&source->view->memo, key)) {
		bool is_named = is_named_outside_tests(source);
		map_put(&source->view->memo, key, is_named ? "yes" : "no");
	}
	return text_equal(map_get(&source->view->memo, key), "yes");
}

bool source_is_test(struct source *source)
{
	if (!source || !is_in_doubt(source))
		return source && looks_like_test(source);
	if (is_served(source, source_text(source)))
		source->traits &= ~TRAITS_OF_TESTS;
	else if (may_be_imported(source))
		settle_imported(source->view, source_code_language(source)->family,
				TRAITS_OF_TESTS);
	return looks_like_test(source);
}

bool source_is_plainly_test(struct source *source)
{
	if (source_is_in_test_suite(source))
		return source_is_test(source);
	return looks_like_test(source) && source_is_named_for_tests(source) &&
	       source_holds_tests(source) &&
	       (is_past_searches(source) || !may_be_imported(source)) && source_is_test(source);
}

enum file_role source_role(struct source *source)
{
	bool is_test = source_is_test(source);
	if (!is_test && source_path_traits(source) & TRAIT_AUXILIARY && source_language(source) &&
	    may_be_imported(source))
		settle_imported(source->view, source_language(source)->family,
				TRAITS_OF_TESTS | TRAIT_AUXILIARY);
	unsigned traits = source_traits(source, NULL);
	if (traits & TRAIT_VENDORED)
		return FILE_ROLE_VENDORED;
	if (traits & (TRAIT_GENERATED | TRAIT_BUILD_OUTPUT | TRAIT_MINIFIED))
		return FILE_ROLE_GENERATED;
	if (is_test)
		return FILE_ROLE_TEST;
	return traits & TRAIT_AUXILIARY ? FILE_ROLE_AUXILIARY : FILE_ROLE_PRODUCTION;
}

bool source_is_own_code(struct source *source, enum family family)
{
	return source_is(source, family) && source_size(source) <= SYNTAX_MAX_BYTES &&
	       !strstr(source->path, "node_modules/") && !strstr(path_name(source->path), ".min.");
}

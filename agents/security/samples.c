#include "agents/security/samples.h"

#include "agents/code/role.h"
#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/ecosystem/npm/workspace.h"
#include "agents/ecosystem/packages.h"
#include "agents/ecosystem/tooling.h"
#include "agents/job/words.h"
#include "agents/lang/language.h"

#define STAND_IN_FOLDERS "mocks/ fuzz*/"
/* A product has such folders too, further down. */
#define AMBIGUOUS_FOLDERS "specs example locales i18n"
#define ILLUSTRATING_FOLDERS "examples/ samples/ doc/ docs/"
#define ILLUSTRATING_FILES                                                                       \
	"*.md *.mdx *.rst *.adoc *.example *.example.* *.sample *.template *.dist *.snap *.svg " \
	"*.map"

static bool is_named_as_sample(const char *path)
{
	return path_traits(path) & (TRAIT_TEST | TRAIT_FIXTURE) ||
	       path_folder_among(path, AMBIGUOUS_FOLDERS) ||
	       words_match_path(STAND_IN_FOLDERS " " ILLUSTRATING_FOLDERS, path);
}

/* CI runs its workflows, a package manager installs a workspace, and a JVM build ships src/main. */
static bool is_used_by_a_tool(struct job *job, enum tree tree, const char *path)
{
	const char *shipped = strstr(path, "src/main/");
	auto_free char *module = xmemdup(path, shipped ? (size_t)(shipped - path) : 0);
	return words_match_path("/.*/workflows/ /.github/actions/ /.gitlab/", path) ||
	       (shipped && !is_named_as_sample(module)) ||
	       (text_equal(path_name(path), "package.json") && npm_is_member(job->set, tree, path));
}

static bool code_is_sample(struct source *source)
{
	if (words_match_path(STAND_IN_FOLDERS, source->path) ||
	    (source_is_in_test_suite(source) && source_holds_tests(source)))
		return true;
	const char *inside = source_path_in_package(source, source_language(source)->family);
	auto_free char *first = xmemdup(inside, strcspn(inside, "/"));
	auto_free char *top = xmemdup(source->path, strcspn(source->path, "/"));
	return words_contain(AMBIGUOUS_FOLDERS, first) || words_contain(AMBIGUOUS_FOLDERS, top) ||
	       source_role(source) != FILE_ROLE_PRODUCTION;
}

static bool path_may_be_bundle(const char *path)
{
	const struct language *language = language_of_path(path);
	return language && ecosystem_of(language->family)->layout->is_minified &&
	       path_is_build_product(path);
}

bool samples_include(struct samples *samples, enum tree tree, const char *path)
{
	if (words_match_path(ILLUSTRATING_FILES, path) ||
	    (path_may_be_bundle(path) && strstr(path_name(path), ".min.")))
		return true;
	auto_error struct error unread = {0};
	bool is_named = is_named_as_sample(path) && !is_used_by_a_tool(samples->job, tree, path);
	if ((!is_named && !path_may_be_bundle(path)) ||
	    (!samples->index && index_open(&samples->index, samples->job, &unread) < 0))
		return false;
	struct source *source =
		view_find(tree == TREE_HEAD ? &samples->index->head : &samples->index->base, path);
	bool is_bundle = source && source_is_built_bundle(source);
	if (is_bundle || !is_named)
		return is_bundle;
	if (source && source_path_traits(source) & TRAIT_SETTLED)
		return source_is_test(source);
	return (!source || !source_language(source) || code_is_sample(source)) &&
	       index_check(samples->index, &unread) == 0;
}

void samples_release(struct samples *samples)
{
	index_free(samples->index);
}

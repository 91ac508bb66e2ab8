#include "agents/code/traits.h"

#include <ctype.h>

#include "agents/code/role.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/lang/template/embedded.h"

#define TRAITS_UNSHIPPED ((unsigned)(TRAIT_TEST | TRAIT_FIXTURE | TRAIT_AUXILIARY))
#define KNOWN_BY_PATH (1u << 30)
#define KNOWN_BY_CONTENT (1u << 29)
#define DECLARED_HANDWRITTEN (1u << 28)
#define HEADER_BYTES 2048
#define MINIFIED_LINE_BYTES 300
#define MAX_ATTRIBUTES_BYTES (256 * KIB)

static const struct {
	enum trait trait;
	const char *folders, *prefixes, *suffixes, *names;
	const char *stems; /* how a name ends before its extension */
} by_path[] = {
	{TRAIT_TEST,
	 .folders = "test tests Test Tests __tests__ __mocks__ spec e2e cypress testing testutil "
		    "testutils test-utils test_utils testFixtures androidTest integrationTest "
		    "unittests",
	 .prefixes = "test_ test-",
	 .stems = "Test Tests _test _tests _unittest .test .spec .test-d .e2e-spec",
	 .suffixes = "_spec.rb _spec.js _spec.ts _spec.lua",
	 .names = "conftest.py tests.py tests.rs test.js test.ts setupTests.js setupTests.ts"},
	{TRAIT_FIXTURE,
	 .folders = "testdata fixtures __fixtures__ __snapshots__ test-data test_data"},
	{TRAIT_AUXILIARY,
	 .folders = "examples _examples samples demos docs doc bench benches benchmark benchmarks "
		    "fuzz fuzzers scripts script ci .github .storybook migrations migrate",
	 .suffixes = ".config.js .config.ts .config.mjs .config.cjs .config.mts .conf.js "
		     ".stories.js .stories.jsx .stories.ts .stories.tsx .rake .gemspec",
	 .names = "setup.py noxfile.py build.rs Rakefile Gemfile gulpfile.js Gruntfile.js"},
	{TRAIT_GENERATED, .folders = "generated __generated__ generated-sources",
	 .prefixes = "zz_generated",
	 .suffixes = ".pb.go .pb.gw.go .pb.cc .pb.h .pb-c.c .pb-c.h _pb2.py _pb2.pyi _pb2_grpc.py "
		     "_pb.js _pb.d.ts _pb.ts _pb.rb _generated.go _generated.h _generated.rs "
		     ".gen.go .gen.ts .generated.ts .generated.js .tab.c .tab.h .yy.c",
	 .names = ".pnp.cjs"},
	{TRAIT_MINIFIED,
	 .suffixes = ".min.js .min.mjs -min.js .min.css .bundle.js .js.map .css.map"},
	{TRAIT_PROSE, .prefixes = "README CHANGELOG CHANGES HISTORY LICENSE NEWS",
	 .suffixes = ".md .rst .adoc .rdoc .po"},
	{TRAIT_LOCKFILE, .suffixes = ".lock .lockfile",
	 .names = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum"},
};

static bool has_affix(const char *name, size_t name_len, const char *affixes, bool at_end)
{
	const char *affix = NULL;
	for (size_t len; (len = words_next(&affixes, &affix));)
		if (len <= name_len &&
		    memcmp(at_end ? name + name_len - len : name, affix, len) == 0)
			return true;
	return false;
}

size_t vendored_root(const char *path)
{
	size_t root = path_folder_among(
		path, "vendor _vendor vendored third_party third-party thirdparty 3rdparty "
		      "node_modules bower_components site-packages .venv venv .yarn Pods");
	if (root)
		return root;
	/* Deeper down, these names are as often a project's own. */
	root = path_folder_among(path, "deps extern external");
	return root && !memchr(path, '/', root) && strchr(path + root + 1, '/') ? root : 0;
}

size_t build_output_root(struct source *source)
{
	const char *path = source->path;
	size_t root = path_folder_among(
		path, "__pycache__ .next .nuxt .svelte-kit .tox .pytest_cache .mypy_cache "
		      ".nyc_output .gradle CMakeFiles htmlcov lcov-report dist");
	/* A package may be called "dist". */
	if (root && text_starts_with(path + root - MIN_OF(root, 4), "dist/") &&
	    words_contain("go java rs c h", path_extension(path)))
		return 0;
	if (root)
		return root;
	const char *egg = strstr(path, ".egg-info/");
	if (egg)
		return (size_t)(egg - path) + strlen(".egg-info");
	root = path_folder_among(path, "target build out");
	if (!root)
		return 0;
	/* "build" often holds build scripts, so it takes a tool's own layout to be sure. */
	const char *inside = path + root + 1;
	size_t len = strcspn(inside, "/");
	bool beside_sources =
		path_folder_among(path, "src") && path_folder_among(path, "src") < root;
	return !beside_sources && inside[len] &&
			       words_contain_n("classes test-classes debug release libs static "
					       "surefire-reports",
					       inside, len)
		       ? root
		       : 0;
}

unsigned path_traits(const char *path)
{
	const char *name = path_name(path), *dot = strrchr(name, '.');
	size_t len = strlen(name), stem_len = dot ? (size_t)(dot - name) : len;
	unsigned traits = 0;
	for (size_t i = 0; i < COUNT_OF(by_path); i++)
		if (path_folder_among(path, by_path[i].folders) ||
		    has_affix(name, len, by_path[i].prefixes, false) ||
		    has_affix(name, len, by_path[i].suffixes, true) ||
		    has_affix(name, stem_len, by_path[i].stems, true) ||
		    words_contain(by_path[i].names, name))
			traits |= by_path[i].trait;
	return traits | (strstr(path, ".Tests/") ? TRAIT_TEST : 0);
}

static unsigned apply_layout(unsigned traits, struct source *source)
{
	const struct language *language = language_of_path(source->path);
	language = language ? language : template_language(source->path);
	const struct layout *layout = language ? ecosystem_of(language->family)->layout : NULL;
	if (!layout || !layout->place)
		return traits;
	const char *inside = source_path_in_package(source, language->family);
	enum placement placement = layout->place(inside);
	if (placement == PLACED_OUT_OF_REACH)
		return traits | TRAIT_TEST | TRAIT_SETTLED;
	if (placement != PLACED_IN_PRODUCT)
		return traits;
	/* The whole package may still be an example, or a test's input. */
	const char *own = strstr(source->path, "src/main/");
	auto_free char *root = xmemdup(source->path, (size_t)((own ? own : inside) - source->path));
	return (traits & ~TRAITS_UNSHIPPED) | (path_traits(root) & TRAITS_UNSHIPPED);
}

static unsigned traits_by_path(struct source *source)
{
	unsigned traits = path_traits(source->path);
	if (traits & TRAITS_UNSHIPPED || strstr(source->path, "Test/"))
		traits = apply_layout(traits, source);
	if (vendored_root(source->path))
		traits |= TRAIT_VENDORED;
	if (build_output_root(source))
		traits |= TRAIT_BUILD_OUTPUT;
	return traits;
}

static bool says_what_files_are(const char *attributes)
{
	return strstr(attributes, "linguist-") || strstr(attributes, "bulkhead-test");
}

/* A folder's .gitattributes on the target branch, or "" when it is of no use here. */
static const char *attributes_in(struct index *index, const char *folder)
{
	auto_free char *key = xformat("attributes:%s", folder);
	char *kept = map_get(&index->head.memo, key);
	if (kept)
		return kept;
	auto_error struct error absent = {0};
	auto_buf struct buf text = BUF_INIT(MAX_ATTRIBUTES_BYTES);
	if (changeset_read_text(index->job->set, TREE_TARGET,
				path_join(index, folder, ".gitattributes"), &text, &absent) < 0 ||
	    !says_what_files_are(buf_text(&text)))
		buf_truncate(&text, 0);
	kept = arena_copy(&index->arena, buf_text(&text), text.len);
	map_put(&index->head.memo, key, kept);
	return kept;
}

static unsigned apply_attribute(unsigned traits, const char *word)
{
	bool off = *word == '-' || *word == '!' || text_ends_with(word, "=false");
	if (strstr(word, "bulkhead-test"))
		return TRAIT_SETTLED | (off ? traits & ~TRAITS_UNSHIPPED : traits | TRAIT_TEST);
	unsigned trait = 0;
	if (strstr(word, "linguist-generated"))
		trait = off ? TRAIT_GENERATED | TRAIT_BUILD_OUTPUT : TRAIT_GENERATED;
	else if (strstr(word, "linguist-vendored"))
		trait = TRAIT_VENDORED;
	if (off && (trait & TRAIT_GENERATED))
		traits |= DECLARED_HANDWRITTEN;
	return off ? traits & ~trait : traits | trait;
}

static unsigned apply_attributes(unsigned traits, const char *attributes, const char *relative)
{
	auto_free char *copy = xstrdup(attributes);
	char *lines = copy;
	for (char *line; (line = strsep(&lines, "\n"));) {
		char *words = NULL;
		const char *pattern =
			says_what_files_are(line) ? strtok_r(line, " \t\r", &words) : NULL;
		if (!pattern || *pattern == '#' || !path_matches(pattern, relative))
			continue;
		for (const char *word; (word = strtok_r(NULL, " \t\r", &words));)
			traits = apply_attribute(traits, word);
	}
	return traits;
}

unsigned source_path_traits(struct source *source)
{
	if (source->traits & KNOWN_BY_PATH)
		return source->traits;
	struct index *index = source->view->index;
	unsigned traits = traits_by_path(source);
	for (const char *at = source->path; at; at = strchr(at + 1, '/')) {
		auto_free char *folder = xmemdup(source->path, (size_t)(at - source->path));
		const char *attributes = attributes_in(index, folder);
		if (*attributes)
			traits = apply_attributes(traits, attributes, at + (*at == '/'));
	}
	if (job_ignores(index->job, source->path))
		traits |= TRAIT_IGNORED;
	source->traits = traits | KNOWN_BY_PATH;
	return source->traits;
}

static bool line_says_generated(const char *line)
{
	static const char *const marks[] = {"@generated",
					    "code generated by",
					    "auto-generated",
					    "autogenerated",
					    "automatically generated",
					    "generated automatically",
					    "file is generated",
					    "file was generated",
					    "generated file",
					    "generated by the protocol buffer",
					    "generated by django"};
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strcasestr(line, marks[i]))
			return true;
	return strcasestr(line, "generated") && strcasestr(line, "do not ");
}

/* Reads only the comments that open the file, since a generator's own source quotes such marks. */
static bool header_says_generated(const char *text)
{
	auto_free char *header = xmemdup(text, strnlen(text, HEADER_BYTES));
	char *lines = header;
	bool in_block = false;
	for (char *line; (line = strsep(&lines, "\n"));) {
		line += strspn(line, " \t\r\xef\xbb\xbf");
		bool opens = text_starts_with(line, "/*");
		if (!in_block && *line && !strchr("#/*<\"'", *line))
			return false;
		if (line_says_generated(line))
			return true;
		in_block = (in_block || opens) && !strstr(line, "*/");
	}
	return false;
}

static unsigned traits_by_header(struct source *source, const char *text)
{
	if ((source->traits & DECLARED_HANDWRITTEN) || !header_says_generated(text))
		return 0;
	if (source->view->tree == TREE_BASE || !source_change(source) ||
	    changeset_info(source->view->index->job->set)->empty_base)
		return TRAIT_GENERATED;
	struct source *old = source_counterpart(source);
	return old && header_says_generated(source_text(old)) ? TRAIT_GENERATED
							      : TRAIT_CLAIMS_GENERATED;
}

unsigned source_traits(struct source *source, const char *text)
{
	if (source_path_traits(source) & (KNOWN_BY_CONTENT | TRAITS_FOREIGN))
		return source->traits;
	source->traits |=
		KNOWN_BY_CONTENT | traits_by_header(source, text ? text : source_text(source));
	if (source_layout(source)->is_minified && source_size(source) > KIB &&
	    source_size(source) / (source->file->lines + 1) > MINIFIED_LINE_BYTES)
		source->traits |= TRAIT_MINIFIED;
	return source->traits;
}

bool source_is_production(struct source *source)
{
	return !(source_path_traits(source) & (TRAITS_FOREIGN | TRAIT_TEST | TRAIT_AUXILIARY));
}

bool path_is_gitignored(struct index *index, const char *path)
{
	for (const char *folder = path_up(index, path); folder; folder = path_up(index, folder)) {
		struct source *file = view_findf(&index->head, "%s/.gitignore", folder);
		auto_free char *copy = xstrdup(file ? source_text(file) : "");
		char *lines = copy;
		for (const char *line; (line = strsep(&lines, "\r\n"));)
			if (*line && *line != '#' && *line != '!' &&
			    path_matches(line, path + strlen(folder) + (*folder != '\0')))
				return true;
	}
	return false;
}

static const char *reason_to_leave_out(unsigned traits)
{
	if (traits & TRAIT_VENDORED)
		return "vendored; left out of the bloat and architecture reviews";
	if (traits & (TRAIT_GENERATED | TRAIT_BUILD_OUTPUT))
		return "generated; left out of the bloat and architecture reviews";
	if (traits & TRAIT_MINIFIED)
		return "minified; left out of the bloat and architecture reviews";
	if (traits & TRAIT_CLAIMS_GENERATED)
		return "marked as generated by this change, which lifts no gate";
	return NULL;
}

void index_list_reviewed(struct index *index, sources *out)
{
	const size_t max_listed = 200;
	size_t listed = 0;
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct tree_file *file = index->job->changes[i].new_file;
		struct source *source = file ? view_find(&index->head, file->path) : NULL;
		if (!source || !source_language(source))
			continue;
		/* Most changes touch tests, and plain ones are not worth a scan. */
		if (!source_is_production(source) && !source_is_in_test_suite(source) &&
		    !source_holds_tests(source))
			source_is_test(source);
		unsigned traits = source_traits(source, NULL);
		const char *reason = traits & TRAIT_IGNORED ? NULL : reason_to_leave_out(traits);
		if (reason && (listed++ < max_listed || (traits & TRAIT_CLAIMS_GENERATED)))
			job_skip(index->job, source->path, false, reason);
		if (!(traits & TRAITS_FOREIGN))
			vec_push(out, source);
	}
}

#include "agents/job/path_traits.h"

#include "agents/job/words.h"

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
		    "jmh fuzz fuzzers scripts script ci .github .storybook migrations migrate",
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

enum place {
	AS_FOLDER,
	AS_PREFIX,
	AS_SUFFIX,
	AS_NAME,
	AS_STEM,
	PLACE_COUNT,
};

struct mark {
	const char *text;
	size_t len;
	unsigned trait;
	const struct mark *next;
};

/* The marks of a place that have this byte at the end by which they are matched. */
static const struct mark *marks_by(enum place place, char byte)
{
	static const struct mark *chains[PLACE_COUNT][UINT8_MAX + 1];
	static struct arena arena;
	for (size_t i = arena.total ? 0 : COUNT_OF(by_path); i-- > 0;) {
		const char *lists[] = {by_path[i].folders, by_path[i].prefixes, by_path[i].suffixes,
				       by_path[i].names, by_path[i].stems},
			   *word = NULL;
		for (enum place as = 0; as < PLACE_COUNT; as++) {
			for (size_t len; (len = words_next(&lists[as], &word));) {
				const struct mark **chain =
					&chains[as][(uint8_t)word[as == AS_PREFIX ? 0 : len - 1]];
				struct mark *mark = arena_alloc(&arena, sizeof(*mark));
				*mark = (struct mark){word, len, by_path[i].trait, *chain};
				*chain = mark;
			}
		}
	}
	return chains[place][(uint8_t)byte];
}

static unsigned traits_as(enum place place, const char *text, size_t len)
{
	unsigned traits = 0;
	bool is_whole = place == AS_FOLDER || place == AS_NAME;
	for (const struct mark *mark = len ? marks_by(place, text[place == AS_PREFIX ? 0 : len - 1])
					   : NULL;
	     mark; mark = mark->next) {
		if (is_whole ? mark->len != len : mark->len > len)
			continue;
		const char *part = place == AS_PREFIX ? text : text + len - mark->len;
		if (*part == *mark->text && memcmp(part, mark->text, mark->len) == 0)
			traits |= mark->trait;
	}
	return traits;
}

/* Among a project's own packages, "vendor" is a supplier or a database's maker. */
static bool names_own_package(const char *path, size_t end)
{
	auto_free char *folder = xmemdup(path, end);
	auto_free char *parent = path_parent(folder);
	size_t root = path_folder_among(folder, "java kotlin scala groovy");
	/* Go keeps what it vendors deeper, under each module's path. */
	bool is_go_package = text_ends_with(path, ".go") && !strchr(path + end + 1, '/');
	return text_equal(path_name(folder), "vendor") &&
	       (is_go_package || (root && path_folder_among(folder, "src")) ||
		words_contain(
			"models controllers views components pages routes features services api "
			"domain handlers helpers forms serializers entities apps",
			path_name(parent)));
}

size_t vendored_root(const char *path)
{
	size_t root = path_folder_among(
		path, "vendor _vendor vendored third_party third-party thirdparty 3rdparty "
		      "node_modules bower_components site-packages .venv venv .yarn Pods");
	if (root)
		return names_own_package(path, root) ? 0 : root;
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
	unsigned traits = traits_as(AS_PREFIX, name, len) | traits_as(AS_SUFFIX, name, len) |
			  traits_as(AS_NAME, name, len) | traits_as(AS_STEM, name, stem_len);
	for (const char *at = path, *slash; (slash = strchr(at, '/')); at = slash + 1)
		traits |= traits_as(AS_FOLDER, at, (size_t)(slash - at));
	return traits | (strstr(path, ".Tests/") ? TRAIT_TEST : 0);
}

#include "server/review/plan/behavior_plan.h"

#include "base/alloc.h"
#include "base/text.h"

#define PYTEST "PYTHONPATH=src python3 -m pytest"

/* The first whose file exists counts. */
static const struct recipe {
	const char *file, *image, *setup, *test;
} recipes[] = {
	{"go.mod", "go", NULL, "go test ./..."},
	{"requirements.txt", "python", "pip install -r requirements.txt", PYTEST},
	{"pyproject.toml", "python", "pip install -e .", PYTEST},
	{"setup.py", "python", "pip install -e .", PYTEST},
	{"pytest.ini", "python", NULL, PYTEST},
	{"package-lock.json", "node", "npm ci", "npm test"},
	{"package.json", "node", "npm install", "npm test"},
	{"CMakeLists.txt", "c", "cmake -B build && cmake --build build",
	 "ctest --test-dir build --output-on-failure"},
	{"Makefile", "c", "make", "make test"},
};

static int detect(const struct recipe **out, struct changeset *set, const char *prefix,
		  struct error *err)
{
	for (size_t i = 0; !*out && i < COUNT_OF(recipes); i++) {
		auto_free char *path = xformat("%s%s", prefix, recipes[i].file);
		const struct tree_file *file = NULL;
		if (changeset_find(set, TREE_TARGET, path, &file, err) < 0)
			return -1;
		*out = file ? &recipes[i] : NULL;
	}
	return 0;
}

/* "" for the root, else the folder and a slash. */
static char *prefix_of(const char *path)
{
	while (text_starts_with(path, "./") || *path == '/')
		path += *path == '/' ? 1 : 2;
	if (!*path || text_equal(path, "."))
		return xstrdup("");
	return xformat(text_ends_with(path, "/") ? "%s" : "%s/", path);
}

static bool counts(const json_t *settings, const char *prefix, const char *path)
{
	return text_starts_with(path, prefix) &&
	       !json_matches_path(json_at(settings, "ignore"), path);
}

static bool is_touched(const json_t *settings, struct changeset *set, const char *prefix)
{
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	for (size_t i = 0; i < count; i++)
		if (counts(settings, prefix, changes[i].path) ||
		    counts(settings, prefix, changes[i].old_path))
			return true;
	return false;
}

static int add_project(json_t *plan, const json_t *given, const json_t *settings,
		       struct changeset *set, struct error *err)
{
	auto_free char *prefix = prefix_of(json_text_or(given, "path", ""));
	const struct recipe *recipe = NULL;
	if (!is_touched(settings, set, prefix))
		return 0;
	if (detect(&recipe, set, prefix, err) < 0)
		return -1;
	/* Whoever names the tests knows what they need, so no set-up is guessed for them. */
	bool guess = recipe && !json_text(given, "test");
	const char *test = guess ? recipe->test : json_text(given, "test");
	json_array_append_new(json_at(plan, "projects"),
			      json_pack("{ss ss* ss* ss*}", "path", prefix, "setup",
					json_text_or(given, "setup", guess ? recipe->setup : NULL),
					"test", test, "junit", json_text(given, "junit")));
	if (!test || json_text(settings, "behavior.image"))
		return 0;
	if (!recipe || !text_equal(json_text_or(plan, "image", recipe->image), recipe->image))
		return error_set(err, ERR_INPUT,
				 "no single toolchain fits; set behavior.image in .bulkhead.yml. "
				 "For several languages, the operator joins them as in `bulkhead "
				 "image build python,node --name both`");
	json_set_text(plan, "image", recipe->image);
	return 0;
}

int behavior_plan(json_t **out, const json_t *settings, struct changeset *set, struct error *err)
{
	const json_t *behavior = json_at(settings, "behavior"),
		     *projects = json_at(behavior, "projects");
	auto_json json_t *plan =
		json_pack("{s[] ss*}", "projects", "image", json_text(behavior, "image"));
	bool has_root = !json_array_size(projects) || json_text(behavior, "test");
	if (has_root && add_project(plan, behavior, settings, set, err) < 0)
		return -1;
	json_each (project, projects)
		if (add_project(plan, project, settings, set, err) < 0)
			return -1;
	if (!json_array_size(json_at(plan, "projects")))
		json_object_del(plan, "image");
	*out = STEAL(plan);
	return 0;
}

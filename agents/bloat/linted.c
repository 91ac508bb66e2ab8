#include "agents/bloat/linted.h"

#include "agents/code/mentions.h"
#include "agents/job/pattern.h"

#define MAX_SCRIPT_BYTES (4 * MIB)
#define MAX_MANIFESTS 50

static void add_script(struct buf *out, struct source *file)
{
	auto_free char *copy = xstrdup(file ? source_text(file) : "");
	char *rest = copy;
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (line[strspn(line, " \t")] != '#')
			buf_printf(out, "%s\n", line);
}

/* The scripts of a manifest that are named so far. */
static void add_named_scripts(struct buf *out, struct source *manifest)
{
	const size_t max_scripts = 200;
	const char *name = NULL;
	json_t *script = NULL, *scripts = (json_t *)json_at(source_json(manifest), "scripts");
	size_t count = 0;
	json_object_foreach (scripts, name, script)
		if (count++ < max_scripts && json_is_string(script) &&
		    text_has_word(buf_text(out), name))
			buf_printf(out, "%s\n", json_string_value(script));
}

static void add_shell_scripts(struct buf *out, struct view *view)
{
	auto_vec match_list paths = {0};
	auto_map struct map seen = {0};
	pattern_match_all(&paths, &view->index->arena,
			  "(?<![\\w/-])(?:\\./)?((?:bin|scripts?)/[\\w./-]++|\\w[\\w/-]*+\\.sh\\b)",
			  buf_text(out), out->len);
	vec_each (path, &paths) {
		if (!map_get(&seen, path->groups[1]))
			add_script(out, view_find(view, path->groups[1]));
		map_put(&seen, path->groups[1], view);
	}
}

static void add_run_files(struct buf *out, struct view *view, const struct runner *runner)
{
	const char *files = text_has_word(buf_text(out), runner->commands) ? runner->files : "",
		   *file = NULL;
	for (size_t len; (len = words_next(&files, &file));)
		add_script(out, view_findf(view, "%.*s", (int)len, file));
}

static void add_manifests(struct buf *out, struct view *view, const char *name)
{
	size_t count = 0;
	for (const struct source_link *link = view_named(view, name);
	     link && count++ < MAX_MANIFESTS; link = link->next)
		if (strchr(link->source->path, '/') &&
		    text_has_word(buf_text(out), path_name(source_folder(link->source))))
			add_named_scripts(out, link->source);
	add_named_scripts(out, view_find(view, name));
}

static const char *run_by_ci(struct view *view)
{
	static const char *const folders[] = {".github/workflows", ".gitea/workflows",
					      ".forgejo/workflows", ".circleci", ".woodpecker"};
	static const char *const files[] = {".gitlab-ci.yml", ".woodpecker.yml",
					    ".drone.yml",     ".travis.yml",
					    "Jenkinsfile",    "azure-pipelines.yml"};
	char *kept = map_get(&view->memo, "ci:");
	if (kept)
		return kept;
	auto_buf struct buf text = BUF_INIT(MAX_SCRIPT_BYTES);
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		for (struct source *file = NULL, *end = view_range(view, folders[i], &file);
		     file < end; file++)
			add_script(&text, file);
	for (size_t i = 0; i < COUNT_OF(files); i++)
		add_script(&text, view_find(view, files[i]));
	add_run_files(&text, view, &(struct runner){"make", "Makefile"});
	tooling_each (runner, runners, commands)
		add_run_files(&text, view, runner);
	add_run_files(&text, view, &(struct runner){"pre-commit prek", ".pre-commit-config.yaml"});
	add_shell_scripts(&text, view);
	/* Twice, since one script often runs another. */
	for (int round = 0; round < 2; round++)
		for (enum family family = 0; family < FAMILY_COUNT; family++)
			if (toolings[family]->script_manifest)
				add_manifests(&text, view, toolings[family]->script_manifest);
	kept = arena_copy(&view->index->arena, buf_text(&text), text.len);
	map_put(&view->memo, "ci:", kept);
	return kept;
}

/* One of the words, or else the pattern. */
static bool settings_say(struct view *view, const struct known_linter *linter, const char *folder,
			 const char *words, const char *pattern)
{
	for (struct source *file = view->sources; file < view->sources + view->count; file++)
		if (words_match_path(linter->settings, file->path) &&
		    (path_is_under(folder, source_folder(file)) ||
		     text_equal(folder, source_folder(file)) ||
		     text_ends_with(file->path, ".xml")) &&
		    (words ? text_has_word(source_text(file), words)
			   : pattern_is_in(pattern, source_text(file))))
			return true;
	return false;
}

static bool decide(struct view *view, struct source *file, enum lint lint)
{
	const struct tooling *tooling = toolings[source_language(file)->family];
	for (const struct known_linter *linter = tooling->linters; linter && linter->commands;
	     linter++) {
		const char *words = linter->checks[lint];
		if (!words || !words_contain(linter->extensions, path_extension(file->path)))
			continue;
		if ((text_has_word(run_by_ci(view), linter->commands) &&
		     (!*words || settings_say(view, linter, source_folder(file), words, NULL))) ||
		    (tooling->switched_off[lint] &&
		     settings_say(view, linter, source_folder(file), NULL,
				  tooling->switched_off[lint])))
			return true;
	}
	return false;
}

bool is_left_to_linter(struct source *file, enum lint lint)
{
	struct index *index = file->view->index;
	struct view *view =
		changeset_info(index->job->set)->empty_base ? &index->head : &index->base;
	auto_free char *key =
		xformat("linted:%d %s %s", lint, path_extension(file->path), source_folder(file));
	if (!map_get(&view->memo, key)) {
		bool is_left = source_language(file) && decide(view, file, lint);
		map_put(&view->memo, key, is_left ? "yes" : "no");
	}
	return text_equal(map_get(&view->memo, key), "yes");
}

/* Build output, vendored trees and large binaries that the change commits. */
#include "agents/bloat/checks.h"
#include "agents/code/coverage.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/ecosystem/tooling.h"

struct group {
	const char *rule, *what, *fix;
	enum severity severity;
	struct source *first;
	size_t files;
};

static const struct group build_output = {
	"bloat/build-output", "build output", "Remove it, and add it to .gitignore.",
	SEVERITY_MEDIUM,      NULL,           0};
static const struct group installed = {"bloat/vendored",
				       "installed packages",
				       "Remove them, and add the folder to .gitignore.",
				       SEVERITY_MEDIUM,
				       NULL,
				       0};
static const struct group vendored = {"bloat/vendored",
				      "a vendored tree",
				      "Prefer a declared dependency, which gets updates.",
				      SEVERITY_LOW,
				      NULL,
				      0};

/* What a file's group would be called, with its kind in *kind; 0 for an ordinary file. */
static size_t classify(struct source *file, const struct group **kind)
{
	size_t root = vendored_root(file->path);
	*kind = path_folder_among(file->path,
				  "node_modules bower_components site-packages .venv venv")
			? &installed
			: &vendored;
	if (root)
		return source_path_traits(file) & TRAIT_VENDORED ? root : 0;
	*kind = &build_output;
	if ((root = build_output_root(file)))
		return source_path_traits(file) & TRAIT_BUILD_OUTPUT ? root : 0;
	bool compiled = words_contain("pyc pyo o obj class a so dylib dll exe gcda gcno rlib",
				      path_extension(file->path)) &&
			file->file->flags & FILE_BINARY;
	if (compiled && !(source_path_traits(file) & TRAIT_TEST))
		return strlen(file->path);
	/* "build" and "out" are known for what they are when the repository itself ignores them. */
	root = path_folder_among(file->path, "build out coverage target");
	auto_free char *probe = xformat("%.*s/file", (int)root, file->path);
	bool is_bundle = source_path_traits(file) & TRAIT_MINIFIED;
	return root && (is_bundle || path_is_gitignored(file->view->index, probe)) ? root : 0;
}

static void check_size(struct causes *causes, struct source *file)
{
	if (!(file->file->flags & FILE_LARGE) || file_must_be_read(file->file) ||
	    file_is_text(file->file))
		return;
	/* A test of images or archives needs its input beside it. */
	bool is_input = source_path_traits(file) & (TRAIT_TEST | TRAIT_FIXTURE);
	struct finding finding =
		remark("bloat/large-binary", is_input ? SEVERITY_LOW : SEVERITY_MEDIUM, file, 1, 0,
		       "file");
	finding.message = xstrdup(
		"This binary file takes 1 MiB or more, and every clone will carry it for ever.");
	finding.fix = xstrdup("Keep it in Git LFS or with the releases, or build it.");
	causes_add(causes, is_input ? "input" : "", &finding, path_name(file->path));
}

/* Where installing runs no other build, what a program embeds has to be committed. */
static bool is_embedded(struct index *index, const char *folder)
{
	auto_vec sources beside = {0};
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (ecosystem_of(family)->layout->embed_mark)
			view_list_folder(&index->head, path_up(index, folder), family, &beside);
	vec_each (file, &beside) {
		const char *mark = source_layout(*file)->embed_mark;
		for (const char *at = source_text(*file); mark && (at = strstr(at, mark)); at++)
			if (find_word(at, strcspn(at, "\n"), path_name(folder)))
				return true;
	}
	return false;
}

void check_artifacts(struct index *index)
{
	auto_map struct map groups = {0};
	struct causes binaries = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *file = change->status == CHANGE_ADDED
					      ? view_find(&index->head, change->path)
					      : NULL;
		if (!file || file->file->flags & (FILE_SYMLINK | FILE_SUBMODULE) ||
		    source_path_traits(file) & TRAIT_IGNORED)
			continue;
		const struct group *kind = NULL;
		size_t root = source_path_traits(file) & TRAIT_FIXTURE ? 0 : classify(file, &kind);
		if (!root) {
			check_size(&binaries, file);
			continue;
		}
		struct map_entry *entry = map_insert(&groups, file->path, root);
		if (!entry->value) {
			entry->value = memcpy(arena_alloc(&index->arena, sizeof(*kind)), kind,
					      sizeof(*kind));
			((struct group *)entry->value)->first = file;
		}
		((struct group *)entry->value)->files++;
	}
	causes_send(index, &binaries);
	/* A folder that the base has too is how the project works. */
	map_each (entry, &groups) {
		const struct group *group = entry->value;
		bool is_source_folder = group->rule == build_output.rule &&
					text_equal(path_name(entry->key), "dist") &&
					!path_is_build_product(group->first->path);
		if (view_has_folder(&index->base, entry->key) || is_source_folder ||
		    is_embedded(index, entry->key))
			continue;
		struct finding finding = remark(group->rule, group->severity, group->first, 1, 0,
						path_name(entry->key));
		finding.message = xformat("`%s` looks like %s (%zu file%s).", entry->key,
					  group->what, group->files, group->files == 1 ? "" : "s");
		finding.fix = xstrdup(group->fix);
		remark_send(index, &finding);
	}
}

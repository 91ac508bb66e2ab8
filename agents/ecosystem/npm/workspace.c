#include "agents/ecosystem/npm/workspace.h"

/* NULL when it is absent or broken, which leaves its packages to the registry. */
static const struct yaml_value *load(struct arena *arena, struct changeset *set, enum tree tree,
				     const char *path)
{
	auto_buf struct buf text = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	auto_error struct error ignored = {0};
	const struct yaml_value *root = NULL;
	if (changeset_read_text(set, tree, path, &text, &ignored) < 0)
		return NULL;
	int result =
		text_ends_with(path, ".json")
			? json_tree_parse(&root, arena, buf_text(&text), text.len, &ignored)
			: yaml_tree_parse(&root, arena, path, buf_text(&text), text.len, &ignored);
	return result < 0 ? NULL : root;
}

/* `root` is empty or ends in a slash. */
static const struct yaml_value *patterns_at(struct arena *arena, struct changeset *set,
					    enum tree tree, const char *root)
{
	const struct yaml_value *holder = yaml_get(
		load(arena, set, tree, arena_format(arena, "%spackage.json", root)), "workspaces");
	if (holder && holder->kind == YAML_KIND_LIST)
		return holder;
	if (!holder)
		holder = load(arena, set, tree, arena_format(arena, "%spnpm-workspace.yaml", root));
	return yaml_get(holder, "packages");
}

static bool is_member(const struct yaml_value *patterns, const char *manifest)
{
	bool matched = false;
	yaml_each (pattern, patterns) {
		const char *glob = pattern->text ? pattern->text : "";
		bool excludes = *glob == '!';
		glob += excludes;
		glob += text_starts_with(glob, "./") ? 2 : 0;
		auto_free char *whole =
			xformat("/%s%spackage.json", glob, text_ends_with(glob, "/") ? "" : "/");
		matched = path_matches(whole, manifest) ? !excludes : matched;
	}
	return matched;
}

/* Shortens the path `root` to the folder of the nearest workspace around it. */
static const struct yaml_value *find_workspace(char *root, struct arena *arena,
					       struct changeset *set, enum tree tree)
{
	const struct yaml_value *patterns = NULL;
	for (size_t len = strlen(root); len && !patterns;) {
		do
			root[--len] = '\0';
		while (len && root[len - 1] != '/');
		patterns = patterns_at(arena, set, tree, root);
	}
	return patterns;
}

bool npm_is_member(struct changeset *set, enum tree tree, const char *manifest)
{
	auto_arena struct arena arena = {0};
	auto_free char *root = xstrdup(manifest);
	const struct yaml_value *patterns = find_workspace(root, &arena, set, tree);
	return patterns && is_member(patterns, manifest + strlen(root));
}

void npm_find_members(struct lockfile *lock, struct changeset *set, enum tree tree)
{
	auto_arena struct arena arena = {0};
	auto_free char *root = xstrdup(lock->path);
	const struct yaml_value *patterns = find_workspace(root, &arena, set, tree);
	auto_error struct error ignored = {0};
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (!patterns || changeset_list(set, tree, &files, &count, &ignored) < 0)
		return;
	for (const struct tree_file *file = files; file < files + count; file++) {
		if (!text_equal(path_name(file->path), "package.json") ||
		    !text_starts_with(file->path, root) ||
		    !is_member(patterns, file->path + strlen(root)))
			continue;
		auto_arena struct arena scratch = {0};
		const struct yaml_value *manifest = load(&scratch, set, tree, file->path);
		const char *name = yaml_text(manifest, "name"),
			   *version = yaml_text(manifest, "version");
		if (name && version)
			map_put(&lock->members, arena_format(&scratch, "%s %s", name, version),
				lock);
	}
}

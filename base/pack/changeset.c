#include "base/pack/changeset.h"

#include <fcntl.h>
#include <string.h>

#include "base/pack/changeset_private.h"

int changeset_open(struct changeset **out, int pack_fd, int delta_fd, struct error *err)
{
	auto_changeset struct changeset *set = xcalloc(1, sizeof(*set));
	if (pack_open(&set->pack, pack_fd, NULL, err) < 0 ||
	    pack_open(&set->delta, delta_fd, &set->pack, err) < 0 ||
	    changeset_load_history(set, err) < 0)
		return -1;
	for (size_t tree = 0; tree < TREE_COUNT; tree++)
		set->info.ids[tree] = set->delta.header.ids[tree];
	set->info.empty_base = set->delta.header.flags & PACK_EMPTY_BASE;
	set->info.commits_truncated = set->delta.header.flags & PACK_COMMITS_TRUNCATED;
	set->info.partial = (set->pack.header.flags | set->delta.header.flags) & PACK_PARTIAL;
	*out = STEAL(set);
	return 0;
}

int changeset_open_paths(struct changeset **out, const char *pack_path, const char *delta_path,
			 struct error *err)
{
	int pack_fd = open(pack_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	int delta_fd = pack_fd < 0 ? -1 : open(delta_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	if (delta_fd < 0) {
		error_record_errno(err, "opening %s", pack_fd < 0 ? pack_path : delta_path);
		close_fd(&pack_fd);
		return -1;
	}
	return changeset_adopt(out, pack_fd, delta_fd, err);
}

int changeset_adopt(struct changeset **out, int pack_fd, int delta_fd, struct error *err)
{
	if (changeset_open(out, pack_fd, delta_fd, err) < 0) {
		close_fd(&pack_fd);
		close_fd(&delta_fd);
		return -1;
	}
	(*out)->owns_descriptors = true;
	return 0;
}

void changeset_free(struct changeset *set)
{
	if (!set)
		return;
	if (set->owns_descriptors) {
		close_fd(&set->pack.fd);
		close_fd(&set->delta.fd);
	}
	pack_release(&set->pack);
	pack_release(&set->delta);
	free(set->edits);
	free(set);
}

const struct changeset_info *changeset_info(const struct changeset *set)
{
	return &set->info;
}

static bool tree_is_empty(const struct changeset *set, enum tree tree)
{
	return tree == TREE_BASE && set->info.empty_base;
}

int changeset_find(struct changeset *set, enum tree tree, const char *path,
		   const struct tree_file **out, struct error *err)
{
	if (pack_load_list(&set->delta, tree, err) < 0)
		return -1;
	const struct tree_file *file = file_list_find(&set->delta.lists[tree], path);
	if (!file && !tree_is_empty(set, tree))
		return pack_find(&set->pack, path, out, err);
	*out = file && !(file->flags & PACK_FILE_ABSENT) ? file : NULL;
	return 0;
}

static struct file_list apply_overlay(struct arena *arena, struct file_list under,
				      struct file_list over)
{
	if (over.count == 0)
		return under;
	struct file_list merged = {
		arena_alloc(arena, (under.count + over.count) * sizeof(struct tree_file)), 0};
	size_t next = 0;
	for (const struct tree_file *file = over.items; file < over.items + over.count; file++) {
		for (int order = 0; next < under.count &&
				    (order = strcmp(under.items[next].path, file->path)) <= 0;
		     next++)
			if (order < 0)
				merged.items[merged.count++] = under.items[next];
		if (!(file->flags & PACK_FILE_ABSENT))
			merged.items[merged.count++] = *file;
	}
	while (next < under.count)
		merged.items[merged.count++] = under.items[next++];
	return merged;
}

int changeset_list(struct changeset *set, enum tree tree, const struct tree_file **files,
		   size_t *count, struct error *err)
{
	if (!set->trees[tree].items && !tree_is_empty(set, tree)) {
		if (pack_load_list(&set->pack, TREE_TARGET, err) < 0 ||
		    pack_load_list(&set->delta, tree, err) < 0)
			return -1;
		set->trees[tree] = apply_overlay(&set->delta.arena, set->pack.lists[TREE_TARGET],
						 set->delta.lists[tree]);
	}
	*files = set->trees[tree].items;
	*count = set->trees[tree].count;
	return 0;
}

int changeset_read(struct changeset *set, const struct tree_file *file, char **out,
		   struct error *err)
{
	auto_free char *content = xmalloc((size_t)file->size + 1);
	if (pack_read_at(file->in_delta ? &set->delta : &set->pack, content, file->size,
			 file->offset, err) < 0)
		return -1;
	content[file->size] = '\0';
	*out = STEAL(content);
	return 0;
}

int changeset_read_committed(struct changeset *set, const struct tree_file *file, char **out,
			     size_t *len, struct error *err)
{
	struct tree_file committed = *file;
	if (file->committed_size) {
		committed.offset += file->size;
		committed.size = file->committed_size;
	}
	*len = committed.size;
	return changeset_read(set, &committed, out, err);
}

int changeset_read_text(struct changeset *set, enum tree tree, const char *path, struct buf *text,
			struct error *err)
{
	const struct tree_file *file = NULL;
	if (changeset_find(set, tree, path, &file, err) < 0)
		return -1;
	if (!file)
		return error_set(err, ERR_NOT_FOUND, "%s: no such file", path);
	if (!file_is_text(file))
		return error_set(err, ERR_INPUT, "%s: %s", path, file_unread_reason(file));
	auto_free char *content = NULL;
	if (changeset_read(set, file, &content, err) < 0)
		return -1;
	buf_add(text, content, file->size);
	return buf_check(text, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

const char *file_unread_reason(const struct tree_file *file)
{
	if (file->flags & FILE_SYMLINK)
		return "symbolic link";
	if (file->flags & FILE_SUBMODULE)
		return "submodule";
	if (file->flags & FILE_TOO_LARGE)
		return "larger than limits.file_kb";
	if (file->flags & FILE_MISSING)
		return "not in this partial clone";
	if (file->flags & FILE_LFS)
		return "stored in Git LFS";
	return file->flags & FILE_BINARY ? "binary file" : NULL;
}

bool file_is_text(const struct tree_file *file)
{
	return file && !file_unread_reason(file);
}

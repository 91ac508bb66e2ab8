#include "git/worker/tree_diff.h"

#include "base/pack/content.h"
#include "base/pack/format.h"

/* Folders and unchanged neighbours are visited too, on both sides. */
#define ENTRIES_PER_FILE 4

typedef VEC(const git_tree_entry *) entry_list;

struct walk {
	const struct worker *worker;
	struct tree_diff *diff;
	struct buf path;
	int64_t entries_left;
};

struct folder {
	git_tree *tree;
	entry_list entries; /* sorted by name */
};

static void folder_release(struct folder *folder)
{
	git_tree_free(folder->tree);
	vec_release(&folder->entries);
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(git_tree_entry_name(*(const git_tree_entry *const *)a),
		      git_tree_entry_name(*(const git_tree_entry *const *)b));
}

static int too_many_files(const struct walk *walk, struct error *err)
{
	return error_set(err, ERR_LIMIT, "the tree has more than %lld entries (limits.files)",
			 (long long)walk->worker->limits.files);
}

/* A hostile tree need not be sorted, and may name an entry twice to show us only one. */
static int folder_open(struct folder *folder, struct walk *walk, const git_oid *id,
		       struct error *err)
{
	if (!id)
		return 0;
	if (git_tree_lookup(&folder->tree, walk->worker->repository, id) < 0)
		return error_libgit2(err, "reading a tree");
	size_t count = git_tree_entrycount(folder->tree);
	walk->entries_left -= (int64_t)count;
	if (walk->entries_left < 0)
		return too_many_files(walk, err);
	for (size_t i = 0; i < count; i++)
		vec_push(&folder->entries, git_tree_entry_byindex(folder->tree, i));
	vec_sort(&folder->entries, compare_entries);
	for (size_t i = 1; i < count; i++)
		if (compare_entries(&folder->entries.items[i - 1], &folder->entries.items[i]) == 0)
			return error_set(err, ERR_INPUT, "a malformed tree names '%s%s' twice",
					 buf_text(&walk->path),
					 git_tree_entry_name(folder->entries.items[i]));
	return 0;
}

static const git_oid *folder_id(const git_tree_entry *entry)
{
	return entry && git_tree_entry_filemode(entry) == GIT_FILEMODE_TREE
		       ? git_tree_entry_id(entry)
		       : NULL;
}

static struct version file_version(const git_tree_entry *entry, const char *path)
{
	if (!entry || folder_id(entry))
		return (struct version){0};
	return (struct version){path, *git_tree_entry_id(entry), git_tree_entry_filemode(entry)};
}

static int compare_folders(struct walk *walk, const git_oid *old, const git_oid *new,
			   struct error *err);

static int compare_pair(struct walk *walk, const git_tree_entry *old, const git_tree_entry *new,
			struct error *err)
{
	if (old && new &&git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)) &&
	    git_tree_entry_filemode(old) == git_tree_entry_filemode(new))
		return 0;
	const char *name = git_tree_entry_name(new ? new : old);
	size_t parent_len = walk->path.len;
	pack_add_name(&walk->path, name, strlen(name));
	if (walk->path.overflowed)
		return error_set(err, ERR_LIMIT, "a path is longer than %d bytes",
				 CHANGESET_MAX_PATH_BYTES - 1);
	struct tree_diff *diff = walk->diff;
	if ((old && !folder_id(old)) || (new && !folder_id(new))) {
		if ((int64_t)diff->files.len >= walk->worker->limits.files ||
		    diff->paths.total > PACK_MAX_SECTIONS_BYTES)
			return too_many_files(walk, err);
		const char *path = arena_copy(&diff->paths, walk->path.data, walk->path.len);
		vec_push(&diff->files,
			 (struct difference){file_version(old, path), file_version(new, path)});
	}
	if (folder_id(old) || folder_id(new)) {
		buf_add_char(&walk->path, '/');
		if (compare_folders(walk, folder_id(old), folder_id(new), err) < 0)
			return -1;
	}
	buf_truncate(&walk->path, parent_len);
	return 0;
}

/* The limit on a path's length bounds the recursion. */
static int compare_folders(struct walk *walk, const git_oid *old_id, const git_oid *new_id,
			   struct error *err)
{
	__attribute__((cleanup(folder_release))) struct folder old = {0}, new = {0};
	if (folder_open(&old, walk, old_id, err) < 0 || folder_open(&new, walk, new_id, err) < 0)
		return -1;
	for (size_t i = 0, j = 0; i < old.entries.len || j < new.entries.len;) {
		int order = i == old.entries.len ? 1 : -1;
		if (i < old.entries.len && j < new.entries.len)
			order = compare_entries(&old.entries.items[i], &new.entries.items[j]);
		const git_tree_entry *before = order <= 0 ? old.entries.items[i++] : NULL;
		const git_tree_entry *after = order >= 0 ? new.entries.items[j++] : NULL;
		if (compare_pair(walk, before, after, err) < 0)
			return -1;
	}
	return 0;
}

static int compare_differences(const void *a, const void *b)
{
	return strcmp(difference_path(a), difference_path(b));
}

int tree_diff_commits(struct tree_diff *diff, const struct worker *worker, const git_oid *old,
		      const git_oid *new, struct error *err)
{
	CLEANUP(git_commit_free) git_commit *before = NULL;
	CLEANUP(git_commit_free) git_commit *after = NULL;
	if ((old && !git_oid_is_zero(old) &&
	     git_commit_lookup(&before, worker->repository, old) < 0) ||
	    git_commit_lookup(&after, worker->repository, new) < 0)
		return error_libgit2(err, "reading a commit");
	struct walk walk = {worker, diff, BUF_INIT(CHANGESET_MAX_PATH_BYTES - 1),
			    worker->limits.files * ENTRIES_PER_FILE};
	int result = compare_folders(&walk, before ? git_commit_tree_id(before) : NULL,
				     git_commit_tree_id(after), err);
	buf_release(&walk.path);
	if (result == 0)
		vec_sort(&diff->files, compare_differences);
	return result;
}

const struct difference *tree_diff_find(const struct tree_diff *diff, const char *path)
{
	if (diff->files.len == 0)
		return NULL;
	return bsearch(&(struct difference){.new.path = path}, diff->files.items, diff->files.len,
		       sizeof(struct difference), compare_differences);
}

void tree_diff_release(struct tree_diff *diff)
{
	vec_release(&diff->files);
	arena_release(&diff->paths);
}

/* The changed files, and the pull request's commits. */
#include "base/text.h"
#include "git/worker/store.h"

#define MAX_MESSAGE_BYTES 4000
#define MAX_PARENTS 32

DEFINE_CLEANUP(git_revwalk *, git_revwalk_free)

struct step {
	git_oid id;
	char *message;
	struct tree_diff diff; /* what the commit itself did */
};

struct history {
	VEC(struct step) steps; /* newest first */
	int64_t files;
	bool truncated;
	struct map first_paths; /* from a present path to the earliest one, where they differ */
};

static void history_release(struct history *history)
{
	vec_each (step, &history->steps) {
		free(step->message);
		tree_diff_release(&step->diff);
	}
	vec_release(&history->steps);
	map_release(&history->first_paths);
}

/* A limit met in the commits leaves the head reviewable: it only makes the review incomplete. */
static int truncate_at_limit(struct history *history, struct error *err)
{
	if (err->kind != ERR_LIMIT)
		return -1;
	error_clear(err);
	history->truncated = true;
	return 0;
}

/* What a merge took unchanged from another parent is not its own doing. */
static int drop_inherited(struct step *step, const struct worker *worker, const git_oid *parent,
			  struct error *err)
{
	auto_tree_diff struct tree_diff other = {0};
	if (tree_diff_commits(&other, worker, parent, &step->id, err) < 0)
		return -1;
	size_t kept = 0;
	vec_each (file, &step->diff.files)
		if (tree_diff_find(&other, difference_path(file)))
			step->diff.files.items[kept++] = *file;
	step->diff.files.len = kept;
	return 0;
}

static int read_step(struct step *step, const struct worker *worker, struct error *err)
{
	CLEANUP(git_commit_free) git_commit *commit = NULL;
	if (git_commit_lookup(&commit, worker->repository, &step->id) < 0)
		return error_libgit2(err, "reading a commit");
	const char *message = git_commit_message(commit);
	step->message =
		utf8_clean(message, utf8_prefix(message, strlen(message), MAX_MESSAGE_BYTES));
	if (tree_diff_commits(&step->diff, worker, git_commit_parent_id(commit, 0), &step->id,
			      err) < 0)
		return -1;
	for (unsigned i = 1; i < MIN_OF(git_commit_parentcount(commit), MAX_PARENTS); i++)
		if (drop_inherited(step, worker, git_commit_parent_id(commit, i), err) < 0)
			return -1;
	return tree_diff_find_renames(&step->diff, worker, err);
}

static int read_history(struct history *history, const struct worker *worker, struct error *err)
{
	CLEANUP(git_revwalk_free) git_revwalk *walk = NULL;
	if (git_revwalk_new(&walk, worker->repository) < 0 ||
	    git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL) < 0 ||
	    git_revwalk_push(walk, &worker->ids[TREE_HEAD]) < 0 ||
	    git_revwalk_hide(walk, &worker->ids[TREE_TARGET]) < 0)
		return error_libgit2(err, "listing the commits");
	for (;;) {
		git_oid id;
		int result = git_revwalk_next(&id, walk);
		if (result < 0)
			return result == GIT_ITEROVER ? 0
						      : error_libgit2(err, "listing the commits");
		if ((int64_t)history->steps.len >= worker->limits.commits ||
		    history->files > worker->limits.files) {
			history->truncated = true;
			return 0;
		}
		struct step *step = vec_push(&history->steps, (struct step){.id = id});
		if (read_step(step, worker, err) < 0) {
			step->diff.files.len = 0;
			return truncate_at_limit(history, err);
		}
		history->files += (int64_t)step->diff.files.len;
	}
}

static void follow_renames(struct history *history)
{
	struct map *first_paths = &history->first_paths;
	for (size_t i = history->steps.len; i-- > 0;)
		vec_each (file, &history->steps.items[i].diff.files) {
			if (!file->old.path || !file->new.path ||
			    text_equal(file->old.path, file->new.path))
				continue;
			char *first = map_get(first_paths, file->old.path);
			if (!first)
				first = arena_format(&first_paths->keys, "%s", file->old.path);
			map_put(first_paths, file->old.path, NULL);
			map_put(first_paths, file->new.path, first);
		}
}

/* A side that is absent or not text has no lines, and needs no diff. */
static int find_edits(edit_list *edits, const struct worker *worker, const struct difference *file,
		      uint32_t old_lines, uint32_t new_lines, struct error *err)
{
	if (old_lines && new_lines)
		return git_oid_equal(&file->old.id, &file->new.id)
			       ? 0
			       : blob_edits(edits, worker, file, err);
	if (old_lines || new_lines)
		vec_push(edits, (struct line_span){1, old_lines, 1, new_lines});
	return 0;
}

static int write_change(struct store *store, const struct history *history,
			const struct difference *file, struct error *err)
{
	struct tree_file old = {0}, new = {0};
	auto_vec edit_list edits = {0};
	if ((file->old.path && store_file(store, &file->old, &old, err) < 0) ||
	    (file->new.path &&store_file(store, &file->new, &new, err) < 0) ||
	    find_edits(&edits, store->worker, file, old.lines, new.lines, err) < 0)
		return -1;
	const char *first_path = map_get(&history->first_paths, difference_path(file));
	const char *base_path = old.path ? old.path : new.path;
	struct change change = {.old_file = old.path ? &old : NULL,
				.new_file = new.path ? &new : NULL,
				.first_path = first_path ? first_path : base_path,
				.edits = edits.items,
				.edit_count = edits.len};
	pack_writer_add_change(&store->writer, &change);
	return 0;
}

static int write_commit_file(struct store *store, const struct difference *difference,
			     struct error *err)
{
	struct commit_file file = {0};
	auto_vec edit_list edits = {0};
	if (store_file(store, &difference->new, &file.file, err) < 0)
		return -1;
	if (file.file.lines && !difference->old.path)
		vec_push(&edits, (struct line_span){1, 0, 1, file.file.lines});
	else if (file.file.lines && blob_edits(&edits, store->worker, difference, err) < 0)
		return -1;
	file.edits = edits.items;
	file.edit_count = edits.len;
	pack_writer_add_commit_file(&store->writer, &file);
	return 0;
}

static int write_commits(struct store *store, struct history *history, struct error *err)
{
	int result = 0;
	for (size_t i = history->steps.len; i-- > 0 && result == 0;) {
		const struct step *step = &history->steps.items[i];
		size_t written = 0;
		vec_each (file, &step->diff.files) {
			if (!file->new.path || result < 0)
				continue;
			result = write_commit_file(store, file, err);
			written += result == 0;
		}
		pack_writer_add_commit(&store->writer, git_oid_tostr_s(&step->id),
				       step->message ? step->message : "", written);
	}
	if (result < 0 && truncate_at_limit(history, err) < 0)
		return -1;
	store->writer.header.flags |= history->truncated ? PACK_COMMITS_TRUNCATED : 0;
	return 0;
}

int store_history(struct store *store, struct error *err)
{
	const struct worker *worker = store->worker;
	auto_tree_diff struct tree_diff diff = {0};
	__attribute__((cleanup(history_release))) struct history history = {0};
	if (tree_diff_commits(&diff, worker, &worker->ids[TREE_BASE], &worker->ids[TREE_HEAD],
			      err) < 0 ||
	    tree_diff_find_renames(&diff, worker, err) < 0)
		return -1;
	if (!worker->all && (int64_t)diff.files.len > worker->limits.changed_files)
		return error_set(err, ERR_LIMIT,
				 "the change has %zu files, more than limits.changed_files",
				 diff.files.len);
	if (!worker->all && read_history(&history, worker, err) < 0)
		return -1;
	follow_renames(&history);
	vec_each (file, &diff.files)
		if (write_change(store, &history, file, err) < 0)
			return -1;
	return write_commits(store, &history, err);
}

/* What differs between two trees. Unlike libgit2's diff it skips equal folders, reads no
 * attributes, and stops at a limit, so its cost follows the change. */
#pragma once
#include "base/arena.h"
#include "base/vec.h"
#include "git/worker/worker.h"

struct version {
	const char *path; /* NULL on the side that lacks the file */
	git_oid id;
	git_filemode_t mode;
};

struct difference {
	struct version old, new;
};

struct tree_diff {
	VEC(struct difference) files; /* sorted by difference_path */
	struct arena paths;
};

/* Between two commits' trees; a zero or NULL `old` is the empty tree. Fills an empty `diff`. */
MUST_CHECK int tree_diff_commits(struct tree_diff *diff, const struct worker *worker,
				 const git_oid *old, const git_oid *new, struct error *err);
/* Joins each deleted file with an added one that is at least half the same, as git does. */
MUST_CHECK int tree_diff_find_renames(struct tree_diff *diff, const struct worker *worker,
				      struct error *err);
const struct difference *tree_diff_find(const struct tree_diff *diff, const char *path);
void tree_diff_release(struct tree_diff *diff);
#define auto_tree_diff __attribute__((cleanup(tree_diff_release)))

static inline const char *difference_path(const struct difference *file)
{
	return file->new.path ? file->new.path : file->old.path;
}

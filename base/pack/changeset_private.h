/* Shared by the files that implement base/pack/changeset.h. */
#pragma once
#include "base/pack/read.h"

struct changeset {
	struct pack pack, delta;
	bool owns_descriptors;
	struct changeset_info info;
	struct file_list trees[TREE_COUNT]; /* each NULL until listed */
	struct change *changes;
	size_t change_count;
	const struct change **renames; /* sorted by old path */
	size_t rename_count;
	struct commit *commits;
	size_t commit_count;
	struct line_span *edits; /* owned; the rest is in the delta's arena */
	size_t edit_count, edits_taken;
};

/* Like changeset_open, but takes over the descriptors, after a failure too. */
MUST_CHECK int changeset_adopt(struct changeset **out, int pack_fd, int delta_fd,
			       struct error *err);
/* Fills in the changes and the commits from the delta. */
MUST_CHECK int changeset_load_history(struct changeset *set, struct error *err);
/* Writes at most change->edit_count hunks, and returns how many. */
size_t change_make_hunks(const struct change *change, struct line_span *hunks);

/* What is not yet committed, as a commit that exists only in the worker's memory. */
#pragma once
#include "base/alloc.h"
#include "base/vec.h"
#include "git/worker/worker.h"

struct uncommitted {
	enum git_pending pending;
	/* Each is NULL when the user's environment does not set it. */
	const char *index_file, *home, *config_home;
};

/* Reads the user's git settings, which say what is ignored and how lines end, and appends the
 * further paths that uncommitted_commit will read. Call it before confining the process. */
MUST_CHECK int uncommitted_prepare(strings *readable, struct worker *worker,
				   const struct uncommitted *what, struct error *err);
/* Puts the commit on top of the head, which is zero before a first commit, and makes it the head.
 */
MUST_CHECK int uncommitted_commit(struct worker *worker, const struct uncommitted *what,
				  struct error *err);

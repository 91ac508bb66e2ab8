/* Keeps one inline thread for each finding, and its state in line with the ledger. */
#pragma once
#include "server/review/publish/posting.h"

/* Lists the threads into `listed`, which the caller releases. Notes which findings have one,
 * deletes doubles, and takes a thread that a maintainer resolved as a dismissal. */
MUST_CHECK int threads_read(struct posting *posting, struct forge_comments *listed,
			    struct error *err);
/* Closes the threads of fixed and dismissed findings, and reopens those that came back. */
MUST_CHECK int threads_update(struct posting *posting, const struct forge_comments *listed,
			      struct error *err);
/* The finding that a thread of ours is about, or NULL. */
struct tracked_finding *thread_finding(const struct posting *posting,
				       const struct forge_comment *thread);

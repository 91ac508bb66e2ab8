/* Has an agent index the target's files, once for each pack. See docs/security.md. */
#pragma once
#include "server/review/review.h"

/* Does nothing for most agents, for a small pack, and for one that has an index or is getting one.
 * A review finds the same without it, so a failure is only logged. */
void indexing_prepare(const struct review_host *host, const struct git_snapshot *snapshot,
		      const struct review_run *run);

/* `review --fix`: puts a report's suggestions into the work tree. */
#pragma once
#include "base/pack/changeset.h"
#include "server/review/report.h"

/* Changes only lines that are still as `set` has them in the head, and logs each suggestion's
 * fate. `root` is the work tree's real path. */
MUST_CHECK int fix_work_tree(const char *root, const struct report *report, struct changeset *set,
			     struct error *err);

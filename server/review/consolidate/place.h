#pragma once
#include "base/pack/changeset.h"
#include "server/review/report.h"

/* Where a forge will take a comment on the finding: the part of it that the diff shows, if that is
 * within one hunk. The caller owns the placement's strings. */
struct placement place_finding(const struct changeset *set, const struct finding *finding);

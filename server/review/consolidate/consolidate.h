#pragma once
#include "base/pack/changeset.h"
#include "server/review/report.h"

/* review_consolidate on a change that is already open. The caller owns the report. */
struct report *consolidate(struct changeset *set, const json_t *settings, const json_t *plan,
			   const json_t *results);

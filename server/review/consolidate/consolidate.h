#pragma once
#include "base/pack/changeset.h"
#include "server/review/plan/plan.h"
#include "server/review/report.h"
#include "server/settings/settings.h"

/* review_consolidate on a change that is already open. The caller owns the report. */
struct report *consolidate(struct changeset *set, const struct settings *settings,
			   const struct plan *plan, const json_t *results);

/* `bulkhead: ignore RULE` comments, and other marks that keep code from being reviewed. A change
 * cannot silence its own review, so those that it adds are listed and take no effect yet. */
#pragma once
#include "server/review/consolidate/source.h"
#include "server/review/report.h"

enum silence {
	NOT_SILENCED,
	SILENCED_BY_CHANGE,
	SILENCED,
};

/* Looks on the finding's first and last lines, and at a comment on the line above. */
enum silence suppress_check(struct sources *sources, const struct tree_file *file,
			    const struct finding *finding);
void suppress_list_added(struct report *report, struct sources *sources);
/* Call it after suppress_list_added, which may already have listed the cause. */
void suppress_list_waived(struct report *report, const struct finding *finding);

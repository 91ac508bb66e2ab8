#include "server/review/consolidate/place.h"

struct placement place_finding(const struct changeset *set, const struct finding *finding)
{
	const struct change *change =
		finding->side == SIDE_HEAD ? changeset_change(set, finding->path) : NULL;
	const struct line_span *only = NULL;
	for (size_t i = 0; change && i < change->hunk_count; i++) {
		const struct line_span *hunk = &change->hunks[i];
		if (!hunk->new_count || finding->end_line < hunk->new_start ||
		    finding->line >= hunk->new_start + hunk->new_count)
			continue;
		if (only)
			return (struct placement){0};
		only = hunk;
	}
	if (!only)
		return (struct placement){0};

	uint32_t first = MAX_OF(finding->line, only->new_start);
	uint32_t last = MIN_OF(finding->end_line, only->new_start + only->new_count - 1);
	return (struct placement){
		.in_diff = true,
		.first_line = first,
		.last_line = last,
		.old_first_line = change_old_line(change, first),
		.old_last_line = change_old_line(change, last),
		.exact = first == finding->line && last == finding->end_line,
		.path = xstrdup(change->path),
		.old_path = xstrdup(change->old_path),
	};
}

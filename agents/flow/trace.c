/* Where a trace starts, and whether the change touches it. */
#include "agents/flow/flow.h"

const struct step *first_step(const struct step *step)
{
	return step && step->previous ? step->previous->first : step;
}

static bool edits_lines(const struct change *change, uint32_t first, uint32_t last)
{
	size_t low = 0, high = change ? change->edit_count : 0, count = high;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (change->edits[middle].new_start + change->edits[middle].new_count <= first)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && change->edits[low].new_start <= last;
}

bool lines_changed(const struct job *job, const char *path, uint32_t first, uint32_t last)
{
	return edits_lines(changeset_change(job->set, path), first, last);
}

const struct step *changed_step(const struct step *step)
{
	/* A call's later lines may be a whole callback. */
	if (!step || edits_lines(source_change(step->file), step->at->line,
				 MIN_OF(step->at->end_line, step->at->line + 5)))
		return step;
	return step->previous ? step->previous->changed : NULL;
}

void step_follow(struct step *step, const struct step *previous)
{
	step->previous = previous;
	step->length = previous ? previous->length + 1 : 1;
	step->first = first_step(step);
	step->changed = changed_step(step);
}

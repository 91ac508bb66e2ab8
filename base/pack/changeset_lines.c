/* Questions about a change's lines. */
#include "base/pack/changeset_private.h"

enum side {
	OLD,
	NEW
};

const char *change_status_name(enum change_status status)
{
	static const char *const names[] = {"added", "modified", "deleted", "renamed"};
	return names[status];
}

static uint32_t start_of(const struct line_span *span, enum side side)
{
	return side == OLD ? span->old_start : span->new_start;
}

static uint32_t end_of(const struct line_span *span, enum side side)
{
	return start_of(span, side) + (side == OLD ? span->old_count : span->new_count);
}

/* How many spans lie wholly before `line`. */
static size_t count_before(const struct line_span *spans, size_t count, enum side side,
			   uint32_t line)
{
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (end_of(&spans[middle], side) <= line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct line_span *find_overlap(const struct line_span *spans, size_t count,
					    enum side side, uint32_t first, uint32_t last)
{
	for (size_t i = count_before(spans, count, side, first);
	     i < count && start_of(&spans[i], side) <= last; i++)
		if (end_of(&spans[i], side) > start_of(&spans[i], side))
			return &spans[i];
	return NULL;
}

const struct line_span *edits_adding(const struct line_span *edits, size_t count, uint32_t line)
{
	return find_overlap(edits, count, NEW, line, line);
}

bool change_adds(const struct change *change, uint32_t first, uint32_t last)
{
	return change && find_overlap(change->edits, change->edit_count, NEW, first, last);
}

bool change_removes(const struct change *change, uint32_t first, uint32_t last)
{
	return change && find_overlap(change->edits, change->edit_count, OLD, first, last);
}

const struct line_span *change_hunk_at(const struct change *change, uint32_t new_line)
{
	return change ? edits_adding(change->hunks, change->hunk_count, new_line) : NULL;
}

static uint32_t map_line(const struct change *change, enum side from, uint32_t line)
{
	if (!change)
		return line;
	if (!change->old_file || !change->new_file ||
	    find_overlap(change->edits, change->edit_count, from, line, line))
		return 0;
	size_t before = count_before(change->edits, change->edit_count, from, line);
	if (before == 0)
		return line;
	const struct line_span *edit = &change->edits[before - 1];
	return end_of(edit, from == OLD ? NEW : OLD) + (line - end_of(edit, from));
}

uint32_t change_old_line(const struct change *change, uint32_t new_line)
{
	return map_line(change, NEW, new_line);
}

uint32_t change_new_line(const struct change *change, uint32_t old_line)
{
	return map_line(change, OLD, old_line);
}

static bool forge_shows_lines(const struct tree_file *file)
{
	return !file ||
	       (file_is_text(file) && !(file->flags & (FILE_TRANSCODED | FILE_ESCAPED_PATH)));
}

size_t change_make_hunks(const struct change *change, struct line_span *hunks)
{
	if (!forge_shows_lines(change->old_file) || !forge_shows_lines(change->new_file))
		return 0;
	uint32_t new_lines = change->new_file ? change->new_file->lines : 0;
	struct line_span *hunk = NULL;
	size_t count = 0;
	for (size_t i = 0; i < change->edit_count; i++) {
		const struct line_span *edit = &change->edits[i];
		uint32_t before = MIN_OF(edit->new_start - 1, CHANGESET_CONTEXT_LINES);
		uint32_t after = MIN_OF(new_lines + 1 - end_of(edit, NEW), CHANGESET_CONTEXT_LINES);
		if (!hunk || edit->new_start - before > end_of(hunk, NEW)) {
			hunk = &hunks[count++];
			hunk->old_start = edit->old_start - before;
			hunk->new_start = edit->new_start - before;
		}
		hunk->old_count = end_of(edit, OLD) + after - hunk->old_start;
		hunk->new_count = end_of(edit, NEW) + after - hunk->new_start;
	}
	return count;
}

#include "agents/model/diff.h"

#include "agents/model/reading.h"
#include "base/text.h"

/* A change with its two sides, and the range of the head's lines that is wanted. */
struct walk {
	const struct change *change;
	struct lines base, head;
	int64_t first, last;
	void (*visit)(void *context, char sign, uint32_t at, const char *line);
	void *context;
};

/* `at` is the line of the head that it is, or that follows it. */
static void visit_line(const struct walk *walk, char sign, uint32_t at, const char *line)
{
	if (at >= walk->first && at <= walk->last)
		walk->visit(walk->context, sign, at, line);
}

static void walk_span(const struct walk *walk, const struct line_span *span)
{
	uint32_t old = span->old_start, old_end = old + span->old_count;
	uint32_t end = span->new_start + span->new_count;
	for (uint32_t at = span->new_start; at <= end; at++) {
		for (; old < old_end && change_removes(walk->change, old, old); old++)
			visit_line(walk, '-', at, lines_at(&walk->base, old));
		if (at == end)
			break;
		bool added = change_adds(walk->change, at, at);
		visit_line(walk, added ? '+' : ' ', at, lines_at(&walk->head, at));
		old += !added;
	}
}

static bool walk_change(struct walk walk, struct session *session)
{
	const struct change *change = walk.change;
	if (!change || job_ignores(session->job, change->path))
		return false;
	bool has_base = lines_read(&walk.base, session, TREE_BASE, change->old_path);
	bool shown = change->new_file ? lines_read(&walk.head, session, TREE_HEAD, change->path)
				      : has_base;
	/* A change that a forge would not show has no hunks, but is code all the same. */
	const struct line_span *spans = change->hunk_count ? change->hunks : change->edits;
	size_t count = change->hunk_count ? change->hunk_count : change->edit_count;
	for (size_t i = 0; shown && i < count; i++)
		walk_span(&walk, &spans[i]);
	lines_release(&walk.base);
	lines_release(&walk.head);
	return shown;
}

static void show_title(struct buf *out, const struct change *change)
{
	if (change->status == CHANGE_RENAMED)
		buf_printf(out, "\n=== %s (renamed from %s)\n", change->path, change->old_path);
	else
		buf_printf(out, "\n=== %s%s\n", change->path, change->new_file ? "" : " (deleted)");
}

static bool show_diff_line(struct buf *out, char sign, uint32_t at, const char *line)
{
	auto_free char *label = sign == '-' ? xstrdup("-") : xformat("%c%u", sign, at);
	return show_line(out, label, line);
}

static void show_visited(void *out, char sign, uint32_t at, const char *line)
{
	show_diff_line(out, sign, at, line);
}

bool show_diff(struct buf *out, struct session *session, const char *path, int64_t first,
	       int64_t last)
{
	struct walk walk = {.change = changeset_change(session->job->set, path),
			    .first = first,
			    .last = last,
			    .visit = show_visited,
			    .context = out};
	size_t before = out->len;
	if (walk.change)
		show_title(out, walk.change);
	if (walk_change(walk, session))
		return true;
	buf_truncate(out, before);
	return false;
}

void show_changed_files(struct buf *out, struct job *job)
{
	for (size_t i = 0; i < job->change_count && !out->overflowed; i++) {
		const struct change *change = &job->changes[i];
		size_t added = 0, removed = 0;
		for (size_t j = 0; j < change->edit_count; j++) {
			added += change->edits[j].new_count;
			removed += change->edits[j].old_count;
		}
		if (!job_ignores(job, change->path))
			buf_printf(out, "%s: %s, +%zu -%zu\n", change->path,
				   change_status_name(change->status), added, removed);
	}
}

struct splitter {
	diff_pieces *pieces;
	size_t max_bytes;
	struct diff_piece piece;
	struct buf text;
	const json_t *new_lines; /* ranges, or NULL when all are new */
	size_t next_range;
};

static void end_piece(struct splitter *splitter)
{
	if (!splitter->text.len)
		return;
	splitter->piece.text = buf_detach(&splitter->text);
	vec_push(splitter->pieces, splitter->piece);
	splitter->piece = (struct diff_piece){.change = splitter->piece.change};
}

/* Lines come in order. */
static bool is_near_news(struct splitter *splitter, uint32_t at)
{
	for (const json_t *range;
	     (range = json_array_get(splitter->new_lines, splitter->next_range));
	     splitter->next_range++)
		if (at <= json_integer_value(json_array_get(range, 1)) + CHANGESET_CONTEXT_LINES)
			return at + CHANGESET_CONTEXT_LINES >=
			       json_integer_value(json_array_get(range, 0));
	return !splitter->new_lines;
}

static void add_to_piece(void *context, char sign, uint32_t at, const char *line)
{
	struct splitter *splitter = context;
	struct diff_piece *piece = &splitter->piece;
	if (!is_near_news(splitter, at))
		return;
	if (splitter->text.len + MIN_OF(strlen(line), MAX_SHOWN_LINE_BYTES) > splitter->max_bytes)
		end_piece(splitter);
	if (!splitter->text.len)
		show_title(&splitter->text, piece->change);
	piece->cut |= !show_diff_line(&splitter->text, sign, at, line) && sign == '+';
	if (sign != '-')
		vec_push(&piece->shown, at);
	if (sign != ' ' &&
	    (!piece->changed.len || piece->changed.items[piece->changed.len - 1] != at))
		vec_push(&piece->changed, at);
}

void diff_split(diff_pieces *pieces, struct session *session, const struct change *change,
		size_t max_bytes)
{
	struct splitter splitter = {
		.pieces = pieces,
		.max_bytes = max_bytes,
		.piece.change = change,
		.text = BUF_INIT(2 * (max_bytes + CHANGESET_MAX_PATH_BYTES)),
		.new_lines = json_object_get(json_at(session->briefing, "new_lines"), change->path),
	};
	walk_change((struct walk){.change = change,
				  .last = INT32_MAX,
				  .visit = add_to_piece,
				  .context = &splitter},
		    session);
	end_piece(&splitter);
}

void diff_pieces_release(diff_pieces *pieces)
{
	vec_each (piece, pieces) {
		free(piece->text);
		vec_release(&piece->shown);
		vec_release(&piece->changed);
	}
	vec_release(pieces);
}

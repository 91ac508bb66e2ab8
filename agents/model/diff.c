#include "agents/model/diff.h"

#include "agents/model/reading.h"
#include "base/text.h"

/* A change with its two sides, and the range of the head's lines that is wanted. */
struct walk {
	const struct change *change;
	struct lines base, head;
	int64_t first, last;
	void (*visit)(void *context, const struct change *change, const char *label,
		      const char *line);
	void *context;
};

/* `at` is the line of the head that it is, or that follows it. */
static void visit_line(const struct walk *walk, char sign, uint32_t at, const char *line)
{
	if (at < walk->first || at > walk->last)
		return;
	auto_free char *label = sign == '-' ? xstrdup("-") : xformat("%c%u", sign, at);
	walk->visit(walk->context, walk->change, label, line);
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

static void show_visited(void *out, const struct change *change, const char *label,
			 const char *line)
{
	show_line(out, label, line);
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
	diff_parts *parts;
	size_t max_bytes;
	struct buf text;
	strings paths, cut;
	const struct change *titled; /* the last one named in the part */
};

static void end_part(struct splitter *splitter)
{
	if (splitter->text.len)
		vec_push(splitter->parts, (struct diff_part){buf_detach(&splitter->text),
							     splitter->paths, splitter->cut});
	splitter->text = BUF_INIT(2 * (splitter->max_bytes + CHANGESET_MAX_PATH_BYTES));
	splitter->paths = splitter->cut = (strings){0};
	splitter->titled = NULL;
}

static void add_to_part(void *context, const struct change *change, const char *label,
			const char *line)
{
	struct splitter *splitter = context;
	const char *path = change->path;
	if (splitter->text.len + MAX_SHOWN_LINE_BYTES > splitter->max_bytes)
		end_part(splitter);
	if (splitter->titled != change) {
		show_title(&splitter->text, change);
		strings_add(&splitter->paths, path);
		splitter->titled = change;
	}
	if (!show_line(&splitter->text, label, line) && *label == '+' &&
	    !strings_contain(&splitter->cut, path))
		strings_add(&splitter->cut, path);
}

/* Source comes first and deleted files last, so that a spent budget costs the least. */
static int rank(const struct change *change)
{
	return !change->new_file ? 2 : change->new_file->flags & FILE_SOURCE ? 0 : 1;
}

void split_diff(diff_parts *parts, struct session *session, size_t max_bytes)
{
	const struct job *job = session->job;
	struct splitter splitter = {.parts = parts, .max_bytes = max_bytes};
	end_part(&splitter);
	for (int wanted = 0; wanted <= 2; wanted++)
		for (size_t i = 0; i < job->change_count; i++)
			if (rank(&job->changes[i]) == wanted)
				walk_change((struct walk){.change = &job->changes[i],
							  .last = INT32_MAX,
							  .visit = add_to_part,
							  .context = &splitter},
					    session);
	end_part(&splitter);
}

void diff_parts_release(diff_parts *parts)
{
	vec_each (part, parts) {
		free(part->text);
		strings_release(&part->paths);
		strings_release(&part->cut);
	}
	vec_release(parts);
}

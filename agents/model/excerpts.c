#include "agents/model/excerpts.h"

#include "agents/model/reading.h"

#define LABEL_BYTES 6
#define TITLE_BYTES 10
/* Each is read and masked whole. */
#define MAX_FILES 100

enum line_state {
	LINE_LEFT_OUT,
	LINE_IN_DIFF,
	LINE_TAKEN
};

struct page {
	struct lines lines;
	uint8_t *states; /* by line number */
	bool has_taken;
};

void excerpts_add(excerpts *all, const char *path, uint32_t first, uint32_t last, unsigned rank)
{
	vec_push(all, (struct excerpt){path, MAX_OF(first, 1), last, rank, all->len});
}

static int by_worth(const void *left, const void *right)
{
	const struct excerpt *a = left, *b = right;
	int64_t order = (int64_t)a->rank - b->rank;
	order = order ? order : ((int64_t)a->last - a->first) - ((int64_t)b->last - b->first);
	order = order ? order : (int64_t)a->order - (int64_t)b->order;
	return (order > 0) - (order < 0);
}

/* NULL once too many are open. */
static struct page *page_of(struct map *pages, struct session *session, const struct part *part,
			    const char *path)
{
	struct page *page = map_get(pages, path);
	if (page || pages->entries.len == MAX_FILES)
		return page;
	page = xcalloc(1, sizeof(*page));
	map_put(pages, path, page);
	lines_read(&page->lines, session, TREE_HEAD, path);
	page->states = xcalloc(page->lines.each.len + 1, 1);
	for (size_t i = 0; part && i < part->pieces.len; i++)
		if (text_equal(part->pieces.items[i].change->path, path))
			vec_each (line, &part->pieces.items[i].shown)
				if (*line <= page->lines.each.len)
					page->states[*line] = LINE_IN_DIFF;
	return page;
}

/* Gives the bytes that it used. */
static size_t take(struct page *page, const struct excerpt *excerpt, size_t room)
{
	size_t last = MIN_OF(excerpt->last, page->lines.each.len), bytes = 0;
	for (size_t line = excerpt->first; line <= last; line++)
		if (page->states[line] == LINE_LEFT_OUT)
			bytes += LABEL_BYTES + strnlen(lines_at(&page->lines, (int64_t)line),
						       MAX_SHOWN_LINE_BYTES);
	if (bytes && !page->has_taken)
		bytes += TITLE_BYTES + strlen(excerpt->path);
	if (!bytes || bytes > room)
		return 0;
	page->has_taken = true;
	for (size_t line = excerpt->first; line <= last; line++)
		if (page->states[line] == LINE_LEFT_OUT)
			page->states[line] = LINE_TAKEN;
	return bytes;
}

static void show_page(struct buf *out, const char *path, const struct page *page)
{
	buf_printf(out, "\n--- %s\n", path);
	for (int64_t line = 1; (size_t)line <= page->lines.each.len; line++)
		if (page->states[line] == LINE_TAKEN)
			show_lines(out, &page->lines, line, line);
}

void excerpts_show(struct buf *out, excerpts *all, struct session *session, const struct part *part,
		   size_t room)
{
	auto_map struct map pages = {0};
	vec_sort(all, by_worth);
	vec_each (excerpt, all) {
		struct page *page =
			room > LABEL_BYTES ? page_of(&pages, session, part, excerpt->path) : NULL;
		room -= page ? take(page, excerpt, room) : 0;
	}
	map_each (entry, &pages) {
		struct page *page = entry->value;
		if (page->has_taken)
			show_page(out, entry->key, page);
		lines_release(&page->lines);
		free(page->states);
		free(page);
	}
}

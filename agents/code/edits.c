#include "agents/code/edits.h"

#include <ctype.h>

void edits_each_line(struct source *source, edited_line_visitor *visit, void *context)
{
	const struct change *change = source_change(source);
	bool in_base = source->view->tree == TREE_BASE;
	const char *at = source_text(source);
	for (uint32_t line = 1; change && *at; line++) {
		const char *first = at + strspn(at, " \t"), *end = strchrnul(at, '\n');
		at = end + (*end == '\n');
		if (!(in_base ? change_removes : change_adds)(change, line, line))
			continue;
		while (end > first && isspace((unsigned char)end[-1]))
			end--;
		visit(first, (size_t)(end - first), line, context);
	}
}

static void add_words(const char *text, size_t len, uint32_t line, void *words)
{
	for (size_t at = 0; at < len; at++) {
		size_t start = at;
		while (at < len && (isalnum((unsigned char)text[at]) || text[at] == '_'))
			at++;
		if (at > start)
			map_insert(words, text + start, at - start);
	}
}

void edits_add_words(struct map *words, struct source *source)
{
	edits_each_line(source, add_words, words);
}

bool edits_touch(const struct change *change, uint32_t first, uint32_t last)
{
	size_t low = 0, high = change->edit_count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct line_span *edit = &change->edits[middle];
		if (edit->new_start + MAX_OF(edit->new_count, 1) <= first)
			low = middle + 1;
		else
			high = middle;
	}
	return low < change->edit_count &&
	       change->edits[low].new_start <= last + !change->edits[low].new_count;
}

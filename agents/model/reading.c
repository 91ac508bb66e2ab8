#include "agents/model/reading.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

bool lines_read(struct lines *out, struct job *job, enum tree tree, const char *path)
{
	auto_error struct error err = {0};
	auto_buf struct buf text = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	if (!path || job_ignores(job, path) ||
	    changeset_read_text(job->set, tree, path, &text, &err) < 0)
		return false;
	out->text = utf8_clean(buf_text(&text), text.len);
	for (char *rest = out->text; rest && *rest;)
		vec_push(&out->each, strsep(&rest, "\n"));
	return true;
}

const char *lines_at(const struct lines *lines, int64_t number)
{
	return number >= 1 && (size_t)number <= lines->each.len ? lines->each.items[number - 1]
								: "";
}

void lines_release(struct lines *lines)
{
	free(lines->text);
	vec_release(&lines->each);
}

/* Some languages end a line at a lone CR and others read on, so the model must see it. */
bool line_as_shown(struct buf *out, const char *line)
{
	auto_buf struct buf marked = BUF_INIT(2 * MAX_SHOWN_LINE_BYTES);
	for (const char *at = line; *at && marked.len <= MAX_SHOWN_LINE_BYTES; at++) {
		if (*at != '\r')
			buf_add_char(&marked, *at);
		else if (at[1])
			buf_add_text(&marked, "<CR>");
	}
	size_t kept = utf8_prefix(buf_text(&marked), marked.len, MAX_SHOWN_LINE_BYTES);
	buf_printf(out, "%.*s", (int)kept, buf_text(&marked));
	return kept == marked.len;
}

bool show_line(struct buf *out, const char *label, const char *line)
{
	auto_buf struct buf shown = BUF_INIT(2 * MAX_SHOWN_LINE_BYTES);
	bool whole = line_as_shown(&shown, line);
	if (!out->overflowed)
		buf_printf(out, "%s %s%s\n", label, buf_text(&shown), whole ? "" : " [cut]");
	return whole;
}

void show_lines(struct buf *out, const struct lines *lines, int64_t first, int64_t last)
{
	last = MIN_OF(last, (int64_t)lines->each.len);
	for (int64_t number = MAX_OF(first, 1); number <= last && !out->overflowed; number++) {
		auto_free char *label = xformat("%" PRId64, number);
		show_line(out, label, lines_at(lines, number));
	}
}

static bool is_word_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

bool has_word(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strstr(at, word)); at++)
		if ((at == text || !is_word_letter(at[-1])) && !is_word_letter(at[strlen(word)]))
			return true;
	return false;
}

const char *text_end(const char *text, size_t max_bytes)
{
	size_t len = strlen(text);
	const char *start = text + (len > max_bytes ? len - max_bytes : 0);
	while ((*start & 0xc0) == 0x80)
		start++;
	return start;
}

struct search {
	struct buf *out;
	struct job *job;
	const char *text;
	bool as_word;
};

static int search_file(void *context, const struct tree_file *file, const char *text,
		       struct error *err)
{
	const struct search *search = context;
	if (!strstr(text, search->text) || job_ignores(search->job, file->path))
		return 0;
	auto_free char *copy = xstrdup(text);
	size_t number = 1;
	for (char *rest = copy, *line; (line = strsep(&rest, "\n")); number++) {
		if (search->as_word ? !has_word(line, search->text) : !strstr(line, search->text))
			continue;
		auto_free char *label = xformat("%s:%zu:", file->path, number);
		show_line(search->out, label, line);
	}
	return search->out->overflowed;
}

void show_matches(struct buf *out, struct job *job, const char *text, bool as_word)
{
	auto_error struct error err = {0};
	struct tree_scan scan = {.visit = search_file,
				 .context = &(struct search){out, job, text, as_word}};
	if (changeset_scan(job->set, TREE_HEAD, &scan, &err) < 0)
		buf_printf(out, "The search failed: %s\n", err.message);
}

#include "agents/model/reading.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/secret/mask.h"
#include "base/text.h"

/* A file is masked whole, since some of its lines alone may not show what they hold. */
static void lines_split(struct lines *out, struct session *session, const char *text, size_t len)
{
	out->raw = utf8_clean(text, len);
	out->masked = mask_secrets_with(&session->secrets, out->raw);
	for (char *rest = out->masked; rest && *rest;)
		vec_push(&out->each, strsep(&rest, "\n"));
}

bool lines_read(struct lines *out, struct session *session, enum tree tree, const char *path)
{
	auto_error struct error err = {0};
	auto_buf struct buf text = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	if (!path || job_ignores(session->job, path) ||
	    changeset_read_text(session->job->set, tree, path, &text, &err) < 0)
		return false;
	lines_split(out, session, buf_text(&text), text.len);
	return true;
}

const char *lines_at(const struct lines *lines, int64_t number)
{
	return number >= 1 && (size_t)number <= lines->each.len ? lines->each.items[number - 1]
								: "";
}

char *lines_raw_at(const struct lines *lines, int64_t number)
{
	const char *line = lines_at(lines, number);
	return *line ? xmemdup(lines->raw + (line - lines->masked), strlen(line)) : xstrdup("");
}

void lines_release(struct lines *lines)
{
	free(lines->raw);
	free(lines->masked);
	vec_release(&lines->each);
}

bool show_line(struct buf *out, const char *label, const char *line)
{
	size_t len = strcspn(line, "\r"), kept = utf8_prefix(line, len, MAX_SHOWN_LINE_BYTES);
	if (!out->overflowed)
		buf_printf(out, "%s %.*s%s\n", label, (int)kept, line, kept < len ? " [cut]" : "");
	return kept == len;
}

void show_start(struct buf *out, const char *text, size_t max_bytes)
{
	size_t len = strlen(text), kept = utf8_prefix(text, len, max_bytes);
	buf_printf(out, "%.*s%s", (int)kept, text, kept < len ? " [the rest does not fit]" : "");
}

void set_shortened(json_t *record, const char *key, const char *text, size_t max_bytes)
{
	text += strspn(text, " \t\r\n");
	size_t len = strlen(text);
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	size_t kept = utf8_prefix(text, len, max_bytes - strlen("\u2026"));
	auto_free char *shown = xformat("%.*s%s", (int)kept, text, kept < len ? "\u2026" : "");
	if (len)
		json_set_text(record, key, shown);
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
	struct session *session;
	const char *text;
	bool as_word;
};

static int search_file(void *context, const struct tree_file *file, const char *text,
		       struct error *err)
{
	const struct search *search = context;
	if (!strstr(text, search->text) || job_ignores(search->session->job, file->path))
		return 0;
	auto_lines struct lines lines = {0};
	lines_split(&lines, search->session, text, file->size);
	for (size_t number = 1; number <= lines.each.len; number++) {
		const char *line = lines_at(&lines, (int64_t)number);
		if (search->as_word ? !has_word(line, search->text) : !strstr(line, search->text))
			continue;
		auto_free char *label = xformat("%s:%zu:", file->path, number);
		show_line(search->out, label, line);
	}
	return search->out->overflowed;
}

void show_matches(struct buf *out, struct session *session, const char *text, bool as_word)
{
	auto_error struct error err = {0};
	struct tree_scan scan = {.visit = search_file,
				 .context = &(struct search){out, session, text, as_word}};
	if (changeset_scan(session->job->set, TREE_HEAD, &scan, &err) < 0)
		buf_printf(out, "The search failed: %s\n", err.message);
}

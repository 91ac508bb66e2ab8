#include "server/review/publish/inert.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Renderers stop matching long runs of backticks (cmark-gfm at 80 in a span, 255 in a fence). */
#define MAX_BACKTICK_RUN 16
#define MAX_DIAGRAM_LABEL_BYTES 60
#define MIN_COMMIT_DIGITS 7
#define SCRATCH_LIMIT (16 * MIB)

static const char marker_opening[] = "<!-- bulkhead";

/* Replaces only what would be unsafe even inside code, each with a look-alike. */
static void add_defused(struct buf *out, const char *text, size_t len)
{
	auto_buf struct buf printable = BUF_INIT(SCRATCH_LIMIT);
	buf_add_printable(&printable, text, len);
	size_t run = 0;
	for (const char *at = buf_text(&printable); *at; at++) {
		run = *at == '`' ? run + 1 : 0;
		if (run > MAX_BACKTICK_RUN)
			buf_add_text(out, "\u02cb");
		else if (*at == '<' && text_starts_with(at, marker_opening))
			buf_add_text(out, "\u2039");
		else
			buf_add_char(out, *at);
	}
}

static size_t longest_backtick_run(const char *text)
{
	size_t longest = 0;
	while ((text = strchr(text, '`'))) {
		size_t run = strspn(text, "`");
		longest = MAX_OF(longest, run);
		text += run;
	}
	return longest;
}

static void add_backticks(struct buf *out, size_t count)
{
	while (count--)
		buf_add_char(out, '`');
}

static void add_span(struct buf *out, const char *text, size_t len)
{
	auto_buf struct buf content = BUF_INIT(SCRATCH_LIMIT);
	add_defused(&content, text, len);
	if (content.len == 0)
		return;
	size_t fence = longest_backtick_run(content.data) + 1;
	const char *padding = fence > 1 ? " " : "";
	/* Two spans that touch would merge their fences. */
	if (out->len > 0 && out->data[out->len - 1] == '`')
		buf_add_char(out, ' ');
	add_backticks(out, fence);
	buf_printf(out, "%s%s%s", padding, content.data, padding);
	add_backticks(out, fence);
}

void inert_code(struct buf *out, const char *text)
{
	if (text)
		add_span(out, text, strlen(text));
}

static bool is_among(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Letters and digits, joined by hyphens and apostrophes; or a number, such as 2.5 or 40%. */
static bool is_plain(const char *word, size_t len)
{
	size_t hex_digits = 0;
	for (size_t i = 0; i < len; i++) {
		unsigned char c = (unsigned char)word[i];
		bool after_digit = i > 0 && isdigit((unsigned char)word[i - 1]);
		bool before_digit = i + 1 < len && isdigit((unsigned char)word[i + 1]);
		hex_digits = isxdigit(c) ? hex_digits + 1 : 0;
		if (hex_digits >= MIN_COMMIT_DIGITS)
			return false;
		/* GH-12 and PROJECT-12 are references. */
		bool joins = i > 0 && (c == '\'' || (c == '-' && !before_digit));
		bool in_number =
			after_digit &&
			(c == '%' ? i + 1 == len : before_digit && is_among((char)c, ".,"));
		if (!isalnum(c) && c < 0x80 && !joins && !in_number)
			return false;
	}
	return true;
}

static void add_punctuation(struct buf *out, const char *text, size_t len, bool may_start_list)
{
	for (size_t i = 0; i < len; i++) {
		if (text[i] == '!' || (may_start_list && is_among(text[i], ".)")))
			buf_add_char(out, '\\');
		buf_add_char(out, text[i]);
	}
}

static void add_word(struct buf *out, const char *word, size_t len, bool first)
{
	size_t start = 0, end = len;
	while (start < end && is_among(word[start], "(\"'"))
		start++;
	bool is_call = memchr(word + start, '(', end - start) != NULL;
	while (end > start && is_among(word[end - 1], is_call ? ".,;:!?" : ".,;:!?\"')"))
		end--;

	add_punctuation(out, word, start, false);
	if (end - start == 2 && text_starts_with(word + start, "->"))
		buf_add_text(out, "\u2192");
	else if (is_plain(word + start, end - start))
		buf_add(out, word + start, end - start);
	else
		add_span(out, word + start, end - start);
	add_punctuation(out, word + end, len - end, first && isdigit((unsigned char)word[0]));
}

/* Where the span that opens at `text` closes, or NULL. */
static const char *closing_backticks(const char *text, size_t fence)
{
	for (text += fence; (text = strchr(text, '`'));) {
		size_t run = strspn(text, "`");
		if (run == fence)
			return text;
		text += run;
	}
	return NULL;
}

static char *on_one_line(const char *text)
{
	auto_free char *spaced = xstrdup(text ? text : "");
	for (char *at = spaced; *at; at++)
		if (is_among(*at, "\t\n\r"))
			*at = ' ';
	return text_printable(spaced);
}

void inert_prose(struct buf *out, const char *text)
{
	auto_free char *line = on_one_line(text);
	const char *start = line + strspn(line, " ");
	for (const char *at = start; *at;) {
		size_t fence = strspn(at, "`");
		const char *closing = fence ? closing_backticks(at, fence) : NULL;
		if (closing) {
			add_span(out, at + fence, (size_t)(closing - at) - fence);
			at = closing + fence;
		} else {
			size_t len = fence + strcspn(at + fence, " `");
			add_word(out, at, len, at == start);
			at += len;
		}
		size_t spaces = strspn(at, " ");
		at += spaces;
		if (spaces && *at)
			buf_add_char(out, ' ');
	}
}

static bool is_web_address(const char *url)
{
	return url && (text_starts_with(url, "https://") || text_starts_with(url, "http://"));
}

void inert_labelled_link(struct buf *out, const char *markdown, const char *url)
{
	/* At the start of a paragraph, "[...]:" would define a link and hide the line. */
	if (!is_web_address(url) || strstr(markdown, "]:")) {
		buf_add_text(out, markdown);
		return;
	}
	buf_printf(out, "[%s](", markdown);
	buf_add_percent_encoded(out, url, "-._~:/?#=%");
	buf_add_char(out, ')');
}

void inert_link(struct buf *out, const char *label, const char *url)
{
	auto_buf struct buf span = BUF_INIT(SCRATCH_LIMIT);
	inert_code(&span, label);
	inert_labelled_link(out, buf_text(&span), url);
}

static char *block_content(const char *text)
{
	auto_buf struct buf content = BUF_INIT(SCRATCH_LIMIT);
	for (const char *line = text ? text : "";; line++) {
		size_t len = strcspn(line, "\n");
		/* Older GitLabs run quick actions inside fences that they fail to recognise. */
		if (*line == '/')
			buf_add_char(&content, ' ');
		add_defused(&content, line, len > 0 && line[len - 1] == '\r' ? len - 1 : len);
		line += len;
		if (!*line)
			return buf_detach(&content);
		buf_add_char(&content, '\n');
	}
}

void inert_block(struct buf *out, const char *info, const char *text)
{
	auto_free char *content = block_content(text);
	size_t fence = longest_backtick_run(content) + 1;
	fence = MAX_OF(fence, 3);
	add_backticks(out, fence);
	buf_printf(out, "%s\n%s%s", info, content, *content ? "\n" : "");
	add_backticks(out, fence);
	buf_add_char(out, '\n');
}

bool inert_block_is_exact(const char *text)
{
	auto_free char *content = block_content(text);
	return text_equal(content, text);
}

void inert_diagram_label(struct buf *out, const char *text)
{
	if (!text || !*text)
		text = ".";
	size_t len = strlen(text);
	if (len > MAX_DIAGRAM_LABEL_BYTES) {
		text += len - MAX_DIAGRAM_LABEL_BYTES;
		buf_add_text(out, "...");
	}
	for (; *text; text++) {
		bool plain = isalnum((unsigned char)*text) || is_among(*text, "-./_");
		buf_add_char(out, (char)(plain ? *text : '_'));
	}
}

#include "agents/lang/template/embedded.h"

#include <string.h>

#include "agents/job/words.h"
#include "base/alloc.h"
#include "base/text.h"

struct tag {
	const char *open, *close;
	const char *before, *after; /* the code around its content; NULL drops the content */
};

struct dialect {
	const char *extensions;
	enum language_id language;
	const char *prelude;
	const struct tag *tags; /* the first that fits is taken */
};

static const struct tag erb_tags[] = {
	{"<%%", "", NULL, NULL},
	{"<%#", "%>", NULL, NULL},
	{"<%==", "%>", "raw(", ");"},
	{"<%=", "%>", "", ";"},
	{"<%-", "%>", "", ";"},
	{"<%", "%>", "", ";"},
	{0},
};

static const struct tag jsp_tags[] = {
	{"<%--", "--%>", NULL, NULL}, {"<%@", "%>", NULL, NULL}, {"<%=", "%>", "out.print(", ");"},
	{"<%!", "%>", "", ""},        {"<%", "%>", "", ""},      {0},
};

/* Comments are not skipped: text that only looks like one could hide a script. */
static const struct tag page_tags[] = {
	{"<script", "</script", "", ";"},
	{0},
};

static const struct dialect dialects[] = {
	{"erb", LANGUAGE_RUBY, "", erb_tags},
	{"jsp jspf", LANGUAGE_JAVA,
	 "HttpServletRequest request; HttpServletResponse response; ResponseWriter out;", jsp_tags},
	{"html htm vue svelte", LANGUAGE_TYPESCRIPT, "", page_tags},
};

static const struct dialect *dialect_of(const char *path)
{
	const char *dot = strrchr(path_name(path), '.');
	for (size_t i = 0; dot && i < COUNT_OF(dialects); i++)
		if (words_contain(dialects[i].extensions, dot + 1))
			return &dialects[i];
	return NULL;
}

const struct language *template_language(const char *path)
{
	const struct dialect *dialect = dialect_of(path);
	return dialect ? languages[dialect->language] : NULL;
}

static void add_line_ends(struct buf *code, const char *from, const char *to)
{
	for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
		buf_add_char(code, '\n');
}

/* Where a script's code starts: at `end` if the element holds data or markup. */
static const char *past_attributes(const char *from, const char *end)
{
	const char *close = memchr(from, '>', (size_t)(end - from));
	if (!close)
		return end;
	auto_free char *attributes = xmemdup(from, (size_t)(close - from));
	bool is_data = strcasestr(attributes, "json") || strcasestr(attributes, "importmap") ||
		       strcasestr(attributes, "template") || strcasestr(attributes, "text/html") ||
		       strcasestr(attributes, "text/plain");
	/* `<script-list>` is another element. */
	return is_data || !strchr("> \t\r\n/", *from) ? end : close + 1;
}

/* A comment that fills a tag's last line would swallow the next tag on that line. */
static const char *before_last_comment(const char *start, const char *end)
{
	const char *line = memrchr(start, '\n', (size_t)(end - start));
	line = line ? line + 1 : start;
	const char *first = line + strspn(line, " \t");
	return first < end && (*first == '#' || text_starts_with(first, "//")) ? line : end;
}

/* Returns where the text goes on. */
static const char *add_tag(struct buf *code, const struct tag *tag, const char *at)
{
	const char *inside = at + strlen(tag->open), *close = strcasestr(inside, tag->close);
	const char *end = close ? close : inside + strlen(inside);
	const char *start = !tag->before                       ? end
			    : text_equal(tag->open, "<script") ? past_attributes(inside, end)
							       : inside;
	add_line_ends(code, inside, start);
	end = start < end ? before_last_comment(start, end) : end;
	if (start < end) {
		/* ERB's "-%>" only trims the line's end. */
		bool trims = end[-1] == '-' && (end - 1 == start || end[-2] != '-');
		buf_add_text(code, tag->before);
		buf_add(code, start, (size_t)(end - start) - trims);
		buf_add_text(code, tag->after);
	}
	return close ? close + strlen(tag->close) : end;
}

char *template_code(const char *path, const char *bytes, size_t len)
{
	const struct dialect *dialect = dialect_of(path);
	/* A NUL must not hide what follows it. */
	auto_free char *clean = utf8_clean(bytes, len);
	const char *text = clean;
	/* No tag grows to three times its length, so the limit is never met. */
	auto_buf struct buf code = BUF_INIT(3 * strlen(text) + KIB);
	buf_add_text(&code, dialect->prelude);
	for (const char *at; (at = strchr(text, '<'));) {
		add_line_ends(&code, text, at);
		const struct tag *tag = dialect->tags;
		while (tag->open && strncasecmp(at, tag->open, strlen(tag->open)) != 0)
			tag++;
		text = tag->open ? add_tag(&code, tag, at) : at + 1;
	}
	return buf_detach(&code);
}

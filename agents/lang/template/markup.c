#include <ctype.h>
#include <string.h>

#include "agents/lang/template/reader.h"

#define MAX_OPEN_BYTES 400
#define MAX_EXPRESSION_BYTES 400
/* Stands for a value, as in the text of a built string. */
#define HOLE '\1'

struct markup markup_start(void)
{
	return (struct markup){.open = BUF_INIT(2 * MAX_OPEN_BYTES), .line = 1};
}

void markup_release(struct markup *markup)
{
	buf_release(&markup->open);
}

static void restart(struct markup *markup, const char *text)
{
	buf_truncate(&markup->open, 0);
	buf_add_text(&markup->open, text);
}

static void add_in_tag(struct markup *markup, char c)
{
	bool is_script = strncasecmp(buf_text(&markup->open), "<script", strlen("<script")) == 0;
	if (c == '>' && !markup->quote) {
		markup->in_tag = false;
		/* A script element may hold data, or markup for later. */
		markup->in_script = is_script && !strcasestr(buf_text(&markup->open), "template") &&
				    !strcasestr(buf_text(&markup->open), "json") &&
				    !strcasestr(buf_text(&markup->open), "html");
		restart(markup, markup->in_script ? "<script>" : "");
		return;
	}
	if (markup->quote ? c == markup->quote : c == '"' || c == '\'')
		markup->quote = markup->quote ? '\0' : c;
	if (markup->open.len >= MAX_OPEN_BYTES && !markup->quote && isspace((unsigned char)c))
		restart(markup, is_script ? "<script" : "<p");
	if (markup->open.len < MAX_OPEN_BYTES || strchr("\"'=", c) || !markup->quote)
		buf_add_char(&markup->open,
			     (char)(isspace((unsigned char)c) || c == '<' || c == '>' ? ' ' : c));
}

void markup_add(struct markup *markup, const char *from, const char *to)
{
	for (const char *at = from; at < to; at++) {
		markup->line += *at == '\n';
		if (markup->in_tag) {
			add_in_tag(markup, *at);
		} else if (markup->in_script &&
			   strncasecmp(at, "</script", strlen("</script")) != 0) {
			if (*at == '\n')
				restart(markup, "<script>");
			else
				buf_add_char(&markup->open, *at);
		} else if (*at == '<' && (isalpha((unsigned char)at[1]) || at[1] == '/')) {
			markup->in_script = false;
			markup->in_tag = true;
			restart(markup, "<");
		}
	}
}

void markup_skip(struct markup *markup, const char *from, const char *to)
{
	for (; from < to; from++)
		markup->line += *from == '\n';
}

struct template_output markup_output(struct markup *markup, struct arena *arena, const char *from,
				     const char *to, bool is_escaped)
{
	struct template_output output = {
		.line = markup->line,
		.is_escaped = is_escaped,
		.markup = markup->open.len && !markup->open.overflowed
				  ? arena_copy(arena, markup->open.data, markup->open.len)
				  : "<p>",
		.expression =
			arena_copy(arena, from, MIN_OF((size_t)(to - from), MAX_EXPRESSION_BYTES))};
	if (markup->in_tag || markup->in_script)
		buf_add_char(&markup->open, HOLE);
	return output;
}

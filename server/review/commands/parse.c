#include "server/review/commands/parse.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/text.h"
#include "server/review/commands/commands.h"

#define MAX_ARGUMENT_BYTES 500
#define MAX_TEXT_BYTES 4000
#define MAX_VERB_BYTES 40
#define CODE_INDENT 4

static const char prefix[] = "/bulkhead";

struct scan {
	char fence_char;
	size_t fence_len; /* 0 outside a fence */
	bool in_html_comment;
};

/* Whether the line is shown as prose. */
static bool scan_line(struct scan *scan, const char *line)
{
	size_t run = *line == '`' ? strspn(line, "`") : strspn(line, "~");
	if (scan->fence_len) {
		if (*line == scan->fence_char && run >= scan->fence_len)
			scan->fence_len = 0;
		return false;
	}
	if (scan->in_html_comment || text_starts_with(line, "<!--")) {
		scan->in_html_comment = !strstr(line, "-->");
		return false;
	}
	if (run >= 3 && !strchr(line + run, '`')) {
		*scan = (struct scan){.fence_char = *line, .fence_len = run};
		return false;
	}
	return true;
}

/* The start of the first line that is a command, or NULL. */
static const char *find_command(const char *body)
{
	size_t prefix_len = strlen(prefix);
	struct scan scan = {0};
	while (body && *body) {
		size_t len = strcspn(body, "\r\n"), indent = strspn(body, " ");
		auto_free char *line = xmemdup(body + indent, len - indent);
		if (indent < CODE_INDENT && scan_line(&scan, line) &&
		    strncasecmp(line, prefix, prefix_len) == 0 &&
		    (!line[prefix_len] || isblank((unsigned char)line[prefix_len])))
			return body + indent;
		body += len + strspn(body + len, "\r\n");
	}
	return NULL;
}

static void read_command(struct comment_command *out, const char *line, const char *later_lines)
{
	size_t prefix_len = strlen(prefix);
	const char *verb = line + prefix_len + strspn(line + prefix_len, " \t");
	size_t verb_len = strcspn(verb, " \t:");
	const char *rest = verb + verb_len + strspn(verb + verb_len, " \t:");
	size_t rest_len = utf8_prefix(rest, strlen(rest), MAX_ARGUMENT_BYTES);
	while (rest_len > 0 && isblank((unsigned char)rest[rest_len - 1]))
		rest_len--;

	out->verb = xmemdup(verb, utf8_prefix(verb, verb_len, MAX_VERB_BYTES));
	for (char *at = out->verb; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	out->arguments = xmemdup(rest, rest_len);
	auto_free char *text = xformat("%s%s", rest, later_lines);
	const char *start = text + strspn(text, " \t\r\n");
	out->text = xmemdup(start, utf8_prefix(start, strlen(start), MAX_TEXT_BYTES));
}

bool comment_command_parse(struct comment_command *out, const char *body)
{
	const char *start = find_command(body);
	if (!start)
		return false;
	const char *end = start + strcspn(start, "\r\n");
	out->rest = find_command(end);
	auto_free char *line = xmemdup(start, (size_t)(end - start));
	auto_free char *later = xmemdup(end, out->rest ? (size_t)(out->rest - end) : strlen(end));
	read_command(out, line, later);
	return true;
}

void comment_command_release(struct comment_command *command)
{
	free(command->verb);
	free(command->arguments);
	free(command->text);
	*command = (struct comment_command){0};
}

bool comment_has_command(const char *body)
{
	return find_command(body);
}

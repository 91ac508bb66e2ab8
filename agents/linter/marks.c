#include "agents/linter/marks.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* Keeps the search linear on a long line. */
#define MAX_GAP_BYTES 200

static bool ends_line(const char *at)
{
	return !*at || *at == '\n';
}

static bool opens_comment(const char *at)
{
	return *at == '#' || text_starts_with(at, "//") || text_starts_with(at, "/*") ||
	       text_starts_with(at, "<!--") || text_starts_with(at, "-- ");
}

static bool starts_mark(const char *at, const char *mark)
{
	size_t first = strcspn(mark, " ");
	if (strncasecmp(at, mark, first) != 0)
		return false;
	if (!mark[first])
		return true;
	const char *rest = mark + first + 1;
	for (size_t gap = 0; gap <= MAX_GAP_BYTES && !ends_line(at + first + gap); gap++)
		if (strncasecmp(at + first + gap, rest, strlen(rest)) == 0)
			return true;
	return false;
}

const char *mark_find(const json_t *marks, const char *line, const char *after)
{
	const char *at = after ? after : line;
	while (!after && !ends_line(at) && !opens_comment(at))
		at++;
	while (!ends_line(at)) {
		bool starts_word = !isalnum((unsigned char)*at) && *at != '_';
		at++;
		if (!starts_word || ends_line(at))
			continue;
		json_each (mark, marks)
			if (starts_mark(at, json_string_value(mark)))
				return at;
	}
	return NULL;
}

const char *code_end(const char *line)
{
	const char *code = line + strspn(line, " \t"), *at = code;
	while (!ends_line(at) &&
	       !(at > code && isblank((unsigned char)at[-1]) && opens_comment(at)))
		at++;
	return at;
}

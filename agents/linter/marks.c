#include "agents/linter/marks.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool opens_comment(const char *at)
{
	return *at == '#' || text_starts_with(at, "//") || text_starts_with(at, "/*") ||
	       text_starts_with(at, "<!--") || text_starts_with(at, "-- ");
}

static bool starts_with_any(const char *at, const json_t *words)
{
	json_each (word, words)
		if (strncasecmp(at, json_string_value(word), json_string_length(word)) == 0)
			return true;
	return false;
}

struct mark mark_find(const json_t *words, const char *line, struct mark after)
{
	const char *comment = after.comment;
	for (const char *at = after.word ? after.word + 1 : line; *at && *at != '\n'; at++) {
		if (opens_comment(at))
			comment = at;
		else if (comment && !isalnum((unsigned char)at[-1]) && at[-1] != '_' &&
			 starts_with_any(at, words))
			return (struct mark){comment, at};
	}
	return (struct mark){0};
}

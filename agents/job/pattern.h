/* Matching our own regular expressions, in which ^ and $ match at every line. */
#pragma once
#include "base/arena.h"
#include "base/json.h"
#include "base/vec.h"

#define PATTERN_MAX_GROUPS 4

struct match {
	const char *start, *end; /* in the text */
	uint32_t line;
	const char *groups[PATTERN_MAX_GROUPS]; /* copies, from 1; "" where unset */
};

typedef VEC(struct match) match_list;

/* Appends every match, with captures that `arena` owns. A NULL pattern matches nothing. */
void pattern_match_all(match_list *out, struct arena *arena, const char *pattern, const char *text,
		       size_t len);

/* Gives the caller an array of at most `most` matches. Each is an array of the whole match and its
 * captures as valid UTF-8, "" where unset. */
json_t *pattern_find(const char *pattern, const char *text, size_t len, size_t most);
size_t pattern_count(const char *pattern, const char *text, size_t len);
bool pattern_is_in(const char *pattern, const char *text);
/* Borrowed from one match; "" for a capture that it lacks. */
const char *pattern_group(const json_t *match, size_t group);

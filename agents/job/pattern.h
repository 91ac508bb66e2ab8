/* Matching our own regular expressions, in which ^ and $ match at every line. */
#pragma once
#include "base/json.h"

/* Gives the caller an array of at most `most` matches. Each is an array of the whole match and its
 * captures as valid UTF-8, "" where unset. */
json_t *pattern_find(const char *pattern, const char *text, size_t len, size_t most);
size_t pattern_count(const char *pattern, const char *text, size_t len);
bool pattern_is_in(const char *pattern, const char *text);
/* Borrowed from one match; "" for a capture that it lacks. */
const char *pattern_group(const json_t *match, size_t group);

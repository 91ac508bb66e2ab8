/* Walks the matches of one of our own patterns, in which ^ and $ match at every line. */
#pragma once
#include "agents/security/supply/check.h"

/* `groups` has the whole match and the first two captures, NULL where unset; all in the arena. */
typedef void match_visitor(struct side *side, uint32_t line, const char *const *groups,
			   const void *context);

/* The line is that of the last capture that is set. */
void each_match(struct side *side, const char *pattern, match_visitor *visit, const void *context);
bool text_matches(const char *text, const char *pattern);

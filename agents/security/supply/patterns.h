/* The checks that one pattern can express. */
#pragma once
#include "agents/security/supply/check.h"

struct supply_pattern {
	const char *files; /* as side_is takes them */
	/* PCRE2. The first capture is what is wrong; a match on a comment's line does not count. */
	const char *pattern;
	const struct supply_rule *rule; /* NULL when the capture is a dependency's URL */
	enum severity severity;
	const char *message;
	/* For the tests: a file's name, a text that is reported, and one that is not. */
	const char *example_path, *bad, *good;
};

extern const struct supply_pattern supply_patterns[];
extern const size_t supply_pattern_count;

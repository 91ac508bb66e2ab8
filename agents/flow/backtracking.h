/* Finds an input on which a backtracking engine is slow to match a regular expression. */
#pragma once
#include <stdbool.h>

#include "base/arena.h"

/* `prefix`, then `pump` many times, then `suffix`. */
struct slow_input {
	const char *prefix, *pump, *suffix;
	bool exponential; /* or else at least quadratic */
	bool by_restarts; /* only because a search starts again at every character */
};

/* Looks for exponential time, or else for quadratic. NULL if none was found. The arena owns the
 * result. */
const struct slow_input *slow_input_for(struct arena *arena, const char *pattern, bool from_start,
					bool to_end, bool exponential);
/* A sentence that shows it. The caller frees it. */
char *slow_input_describe(const struct slow_input *input);

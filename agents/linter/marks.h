/* Comments that silence a linter, known by a word such as `noqa`. */
#pragma once
#include "base/json.h"

struct mark {
	const char *comment; /* where its comment opens */
	const char *word;    /* NULL when there is none */
};

/* The next of `words`, in any case, that starts a word in a comment on `line`. `after` is the mark
 * before it, or zeroed. */
struct mark mark_find(const json_t *words, const char *line, struct mark after);

/* Comments that silence a linter, known by a phrase such as `noqa` or `shellcheck disable`. A line
 * ends at a newline or a NUL, and results point into it. */
#pragma once
#include "base/json.h"

/* The next place in a comment on `line` where one of `marks` starts, or NULL. `after` is the result
 * before it, or NULL. Case does not count, and a mark's first space stands for any text. */
const char *mark_find(const json_t *marks, const char *line, const char *after);
/* Where a comment follows the line's code, or else the line's end. */
const char *code_end(const char *line);

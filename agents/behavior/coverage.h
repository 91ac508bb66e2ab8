/* Which of the changed statements the tests ran, by the ecosystem's own tool. */
#pragma once
#include "agents/behavior/comparison.h"

/* What goes before the tests, for the caller to free; NULL when there is nothing to measure. */
char *coverage_start(const json_t *project, const struct logic *logic);
/* After those tests: fills in the statements' hits. */
MUST_CHECK int coverage_collect(const struct comparison *sides, struct error *err);
/* Gives the caller an object from each file of an LCOV report to one from its lines, as text, to
 * their hits. */
json_t *coverage_parse(const char *text, size_t len);

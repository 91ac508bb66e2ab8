/* The tests that a changed file declares, by the recipe's pattern. */
#pragma once
#include "agents/behavior/comparison.h"

struct declared_test {
	const struct change *change;
	const char *name;
	uint32_t line, end_line; /* by the indentation */
};

typedef VEC(struct declared_test) declared_tests;

/* Appends those of all changed test files, on one side. The index owns the names. */
void declared_list(declared_tests *out, const struct comparison *sides, enum tree tree);
bool declared_has(const declared_tests *tests, const char *name);
/* Whether a runner's name for a test, with its file, suite or parameters, means this one. */
bool declared_is_named(const struct declared_test *test, const char *full_name);

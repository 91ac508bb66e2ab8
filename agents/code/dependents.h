/* The parts of one file that may behave differently when some code does: those that name it, and
 * those that name them in turn. A part is an outermost function, or a statement outside any. */
#pragma once
#include "agents/code/callers.h"

struct dependent {
	uint32_t start, end; /* bytes */
	uint32_t line, end_line;
	/* As callees_add takes them. The name is NULL for a part that has none, or that only
	 * shares a variable with a dependent. */
	const char *owner, *name;
	bool is_function;
};

typedef VEC(struct dependent) dependents;

/* Both append in the order of the file. */
void dependents_of_change(struct source *file, dependents *out);
void dependents_of_callees(struct source *file, const struct callees *callees, dependents *out);
/* For a file that both sides have: appends all the parts that its own edits may bear on, unless
 * that may be any part. */
bool dependents_confine_change(struct source *file, dependents *out);
/* Appends the base's functions that became those of the head, and the ones that lost a line. */
void dependents_in_base(struct source *base, const dependents *in_head, dependents *out);
/* The function among them that holds this byte, or NULL. */
const struct dependent *dependents_function_at(const dependents *parts, uint32_t offset);

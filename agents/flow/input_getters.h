/* The project's own ways to read a request, such as `param("id")`. They are given no input, so
 * nothing else has their files read. */
#pragma once
#include "agents/flow/call.h"

/* For a call whose code is not read: asks for it, if it may give input. The result if it could be
 * run at once, else NULL. */
const struct value *follow_input_getter(struct engine *e, const struct call *call);
/* Which input a call asks for: its constant operand, or the name of a constant that is not read.
 * NULL if it has none. */
const char *input_key(const struct operand *operand);
/* What the repository's function returned, told apart by the key that it was given. So a check of
 * `param("kind")` says nothing of `param("name")`. */
const struct value *input_by_key(struct engine *e, const struct call *call,
				 const struct value *result);

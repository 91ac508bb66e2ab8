/* The project's own escapers and checks, known by what they speak of. Loops, tables and name
 * look-ups keep the engine from seeing what they achieve. */
#pragma once
#include "agents/flow/call.h"

/* The result of a call of the repository's function, with what that protects from. It may also
 * mark the operands as checked. */
const struct value *credit_protector(struct engine *e, const struct call *call,
				     const struct value *result);
/* The result of a function with a loop, if it escapes some of its input: it is taken to do that to
 * all of it, and nothing else. Otherwise NULL. */
const struct value *escaped_throughout(struct engine *e, const struct call *call,
				       const struct value *result);

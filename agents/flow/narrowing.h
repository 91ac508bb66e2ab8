/* What the tests around a call say of which function or class a variable holds there. */
#pragma once
#include "agents/flow/call.h"

/* Whether the call stands where its callee or its receiver has been shown not to be `candidate`, by
 * `isinstance`, `instanceof` or a comparison. */
bool is_ruled_out(struct engine *e, const struct call *call, const struct value *candidate);

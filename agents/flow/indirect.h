/* Calls that stand for something else: an import, a method that is named by a symbol, or one that a
 * class hands on. Each function gives NULL when the call is not of its kind. */
#pragma once
#include "agents/flow/call.h"

const struct value *call_indirectly(struct engine *e, const struct call *call);
/* For a callee that its class lacks. */
const struct value *call_handed_on(struct engine *e, const struct call *call);

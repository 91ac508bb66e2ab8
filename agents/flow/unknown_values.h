/* A sink's operands whose origin is unknown, such as an object's fields. They are told apart by how
 * they are written, so that a change which takes their protection away shows as it does for a
 * parameter. Nothing flows from here. */
#pragma once
#include "agents/flow/call.h"

/* For a sink in an edited function, a copy of the call in which those count as parameters. */
const struct call *with_unknown_values(struct engine *e, const struct rule *rule,
				       const struct call *call);

/* The project's own ways to read a request, such as `param("id")`. They are given no input, so
 * nothing else has their files read. */
#pragma once
#include "agents/flow/call.h"

/* For a call whose code is not read: asks for it, if it may give input. The result if it could be
 * run at once, else NULL. */
const struct value *follow_input_getter(struct engine *e, const struct call *call);

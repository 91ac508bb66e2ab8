/* What a decorator does to the function that it is given. */
#pragma once
#include "agents/code/symbols.h"

/* Whether each of a function's decorators, if any, passes the arguments on as they came. */
bool decorators_pass_arguments(struct symbol function);
bool decorators_may_add_members(struct symbol class);

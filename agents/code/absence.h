/* Whether something, such as a check for forged requests, is nowhere in a project's code. */
#pragma once
#include "agents/code/index.h"

/* False only if no production code of the family holds one of the space-separated stems,
 * in any case, outside comments and sentences. White space in the code does not count. It may read
 * every such file, once for each list. */
bool project_may_name(struct view *view, enum family family, const char *stems);

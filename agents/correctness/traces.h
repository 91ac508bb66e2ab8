/* Whether anything could define a member, by the text alone: for owners that are not known in full.
 */
#pragma once
#include "agents/correctness/check.h"

/* False if every mention of the name in the repository only reads or calls it. It may scan the
 * tree, and past a budget gives true. */
bool name_has_trace(struct source *source, const char *name);
/* The same for one file. */
bool file_has_trace(struct source *source, const char *name);
/* The same for a method, which no variable or parameter of that name is a trace of. */
bool name_may_be_method(struct source *source, const char *name);

/* Names that whatever runs a file may supply: a tool, a package, or an older version of the
 * language. */
#pragma once
#include "agents/correctness/shapes.h"

/* For a name that nothing in the repository defines. It may scan the tree, so ask last. */
bool host_may_supply(struct inspection *in, const struct form *name);
/* Whether it stands in an annotation that never runs. */
bool is_idle_annotation(struct inspection *in, const struct form *name);
/* Whether the project's files import `_`, and none makes it a built-in name. It scans the tree. */
bool translator_is_imported(struct inspection *in);
/* Files that the change leaves alone get by with no definition either, so something provides it. A
 * review of a whole tree takes any other files. */
bool is_global_by_habit(struct inspection *in, const struct form *name);

/* The built-in files of rules and frameworks, as the build has parsed them. Under emulation, even
 * the first use of a parser costs more than a small review. */
#pragma once
#include "base/yaml_tree.h"

/* Without its examples. NULL for any other path. The arena owns the values. */
const struct yaml_value *baked_yaml(struct arena *arena, const char *path);

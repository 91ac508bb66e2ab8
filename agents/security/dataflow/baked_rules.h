/* The built-in rules as the build parsed them, since parsing would be most of a small review. */
#pragma once
#include "base/yaml_tree.h"

/* A built-in file without its examples, which `arena` then owns. NULL if there is no such file. */
const struct yaml_value *baked_rules(struct arena *arena, const char *path);

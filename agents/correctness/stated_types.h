/* Types as text, from an annotation or from a comment that documents one. NULL stands for none. */
#pragma once
#include "agents/correctness/shapes.h"

/* Of a parameter or an assignment. */
const char *stated_type_of(struct inspection *in, const struct form *declaration);
const char *stated_result_of(struct inspection *in, const struct form *function);
/* Of what a list holds, or a map under its keys; *is_map says which. */
const char *stated_item_of(struct inspection *in, const char *type, bool *is_map);
/* The project's class that a type names, as seen from `at`. */
struct symbol stated_class(struct inspection *in, const struct form *at, const char *type);

/* Which of the language's own types or modules a value is. NULL stands for unknown. */
#pragma once
#include "agents/correctness/check.h"

/* Of a literal, or of a variable or field that only ever gets one kind of them. It clears
 * *is_certain if that rests on an annotation, or on no other code setting a field. */
const struct core_type *core_type_of(struct inspection *in, const struct form *value,
				     bool *is_certain);
/* Whether other code may give such a field another value. It may scan the tree, so ask last. */
bool core_type_may_vary(struct inspection *in, const struct form *value);
const struct core_type *core_module_of(struct inspection *in, const struct form *object);

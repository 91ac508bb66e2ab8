/* The project's own member for which another name was written from memory. */
#pragma once
#include "agents/correctness/spelling.h"

/* Whether no other file has the field's name, while the owner, or an object of the same name
 * anywhere, has a member that differs only in style, number or a letter. It may scan the tree. */
bool find_member_twin(struct inspection *in, const struct form *field, struct symbol owner,
		      struct spelling *twin);

/* Members that an object gets from code outside its class, under names that no text spells out. */
#pragma once
#include "agents/correctness/shapes.h"

/* Whether the object of `field`, which is of `class`, may have got the member in that way. It may
 * scan the tree, so ask last. */
bool outsider_may_give(struct inspection *in, const struct form *field, struct symbol class);
/* The same for a bare name, where that may be a method which a package gives to every object. */
bool outsider_may_give_method(struct inspection *in, const struct form *name, struct symbol class);

/* The class of a value by what the code says of it, though nothing holds it to that: a documented
 * type, the items of a collection, or the type that a handler catches. */
#pragma once
#include "agents/correctness/shapes.h"

/* A SYMBOL_CLASS, or else unknown. */
struct symbol stated_class_of(struct inspection *in, const struct form *value);

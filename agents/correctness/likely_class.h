/* The class of an object that has no declared type, going by what its file does with it. */
#pragma once
#include "agents/correctness/shapes.h"

struct likely_class {
	struct symbol class; /* unknown unless one class of the project fits */
	/* So much fits that the object is hardly a stand-in, which has more. */
	bool is_firm;
};

/* For the object of `field`: the class that has every other member which the file asks of it, and
 * whose name or whose members' names are telling. It may read other files, so it answers only for
 * a line that the change adds, or one of the base. */
struct likely_class likely_class_of(struct inspection *in, const struct form *field);
/* Whether a name has several words, so that a library seldom shares it by chance. */
bool is_compound_name(const char *name);

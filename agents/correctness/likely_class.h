/* The class of an object that has no declared type, going by what its file does with it. */
#pragma once
#include "agents/correctness/shapes.h"

struct likely_class {
	struct symbol class; /* unknown unless one class of the project fits */
	/* So much fits that the object is hardly a stand-in, which has more. */
	bool is_firm;
	bool is_stated; /* see stated_class.h */
};

/* For the object of `field`: the class that has every other member which the file asks of it, and
 * whose name or whose members' names are telling. It may read other files, so it answers only for
 * a line that the change adds, or one of the base. */
struct likely_class likely_class_of(struct inspection *in, const struct form *field);
/* As call_signature, for a method of an object whose class is stated, or else for the one method of
 * the project that has such a name. A library may have it too, so a check needs a second sign. */
bool likely_signature(struct inspection *in, const struct form *call, struct signature *out);
/* The same for a method that is not called. */
struct symbol likely_method(struct inspection *in, const struct form *field);
/* Whether a name has several words, so that a library seldom shares it by chance. */
bool is_compound_name(const char *name);

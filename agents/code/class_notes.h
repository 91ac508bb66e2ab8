/* What the search for callers must know of a file's classes. It outlasts the file's form. */
#pragma once
#include "agents/code/index.h"

struct supertype {
	const char *name;
	const struct supertype *next;
};

/* The others do this when they must. Calling it while the form is at hand spares a second parse. */
void source_note_classes(struct source *file);
/* The index owns the list. */
const struct supertype *source_supertypes(struct source *file, const char *class);
/* Whether the class is a trait or a module. */
bool source_has_mixin(struct source *file, const char *class);
/* Whether the compiler keeps every method of that name to the file. */
bool source_keeps_private(struct source *file, const char *method);

/* Which files define a name. A question scans the files that hold the name, but parses none: it
 * reads the first words of each line. So these are candidates, to be confirmed in their forms.
 * Test suites and installed packages are left out. */
#pragma once
#include "agents/code/index.h"

struct definer {
	struct source *source;
	const char *name; /* for a subtype, its own */
	const struct definer *next;
};

/* Of a function, a method, a type or a namespace. */
const struct definer *view_definers(struct view *view, enum family family, const char *name);
/* Where classes can be reopened: whether an assignment may make one of this name. */
bool view_assigns_constant(struct view *view, enum family family, const char *name);
/* Appends the files with types that extend or implement this one, directly or not, by path. */
void view_subtypes(struct view *view, enum family family, const char *name, sources *out);
/* Whether the first type is one of those, as far as their names tell. */
bool view_is_subtype(struct view *view, enum family family, const char *type, const char *name);
/* Whether the name stands in the file as a method's does where it is defined. */
bool source_may_define_method(struct source *source, const char *name);

/* Appends the likeliest files to define what `from` calls `name`, by path; none, and false, when
 * too many are as likely. `qualifier` is the package, namespace or class written before it; "" for
 * the outermost; or NULL. */
bool source_find_name(struct source *from, enum family family, const char *qualifier,
		      const char *name, sources *out);
/* The namespace in which the file seeks a class by that name, which may be written with a path; as
 * its imports spell one. It is "" outside any. */
const char *source_namespace_of(struct source *from, const struct form *name);
/* Appends the files of a folder that may declare the name at their top, for those of `package`; or
 * with NULL, for importers. */
void folder_find_name(struct view *view, enum family family, const char *folder,
		      const char *package, const char *name, sources *out);
/* The first that it declares, or "". */
const char *source_namespace(struct source *source);

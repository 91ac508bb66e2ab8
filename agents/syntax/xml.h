/* An XML document as a tree of elements, read by expat. No external entity is ever loaded. */
#pragma once
#include "base/arena.h"
#include "base/buf.h"

/* No tree is deeper, so code may recurse over one. */
#define XML_MAX_DEPTH 200

struct xml_element {
	const char *name;
	const char *text;        /* its own, joined, without white space at either end */
	const char **attributes; /* a name, its value, and so on to a NULL */
	uint32_t line;           /* of the start tag, from 1 */
	struct xml_element *first_child, *next;
};

/* Gives the root element, which `arena` owns. `text` is taken as UTF-8 whatever it declares, with
 * U+FFFD for each byte that is not. */
MUST_CHECK int xml_parse(const struct xml_element **out, struct arena *arena, const char *text,
			 size_t len, struct error *err);

/* These accept NULL, and give NULL for what is absent. */
const struct xml_element *xml_child(const struct xml_element *parent, const char *name);
const char *xml_child_text(const struct xml_element *parent, const char *name);
const char *xml_attribute(const struct xml_element *element, const char *name);

#define xml_each(child, parent)                                                                \
	for (const struct xml_element *child = (parent) ? (parent)->first_child : NULL; child; \
	     child = child->next)

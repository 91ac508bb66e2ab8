/* What a file defines, from its syntax tree. What a named function holds is not listed. */
#pragma once
#include "agents/code/index.h"

enum definition_kind {
	DEFINITION_FUNCTION,
	DEFINITION_TYPE,
	DEFINITION_VALUE
};

enum visibility {
	VISIBILITY_PRIVATE, /* by the language or by its convention */
	VISIBILITY_PACKAGE,
	VISIBILITY_PUBLIC,
};

struct parameter {
	const char *name; /* "" when it has none */
	bool required, keyword_only;
	bool variadic; /* it takes whatever is left */
};

struct definition {
	enum definition_kind kind;
	enum visibility visibility;
	const char *name;
	const char *owner; /* its class, receiver or namespace, or NULL */
	bool nested;       /* within an expression, or a module inside the file */
	bool decorated;    /* so that a framework may be its user */
	bool is_static;    /* called on its owner rather than on an instance */
	bool inherits;     /* it, or its owner, extends, implements or mixes something in */
	bool bodiless;     /* a prototype or a signature */
	bool damaged;      /* the parser lost its way in it */
	bool has_primary;  /* a type that takes parameters itself, as a record does */
	VEC(struct parameter) parameters;  /* without the receiver */
	uint32_t required;                 /* how many of them are */
	uint32_t line, end_line;           /* from its name */
	const char *start, *name_at, *end; /* in the file's text */
};

struct outline {
	struct definition *items; /* in the order of the source */
	size_t len, capacity;
	bool complete; /* the file parsed without error */
	VEC(const struct definition *) by_name;
	VEC(const struct definition *) functions; /* those that lie in no other */
};

/* Empty for NULL, and for a file that cannot be parsed. */
const struct outline *source_outline(struct source *source);
/* The next definition after `previous` (NULL for the first) with this name and owner. */
const struct definition *outline_find(const struct outline *outline, const char *owner,
				      const char *name, const struct definition *previous);
/* The first function that ends after a place in the text, or NULL. */
const struct definition *outline_function_from(const struct outline *outline, const char *place);
/* The function around a place in the text, or NULL. */
const struct definition *outline_function_at(const struct outline *outline, const char *place);
/* "Owner.name", owned by the index. */
const char *definition_title(struct index *index, const struct definition *definition);

/* For outline.c. */
void definition_read_parameters(struct index *index, const struct syntax *syntax, TSNode node,
				struct definition *definition);

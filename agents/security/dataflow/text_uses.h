/* Where a file puts the text fields of records into HTML, and whether it escapes them. */
#pragma once
#include "agents/code/index.h"

enum text_handling {
	TEXT_ESCAPED,
	TEXT_MARKED,  /* as HTML, where escaping is the default */
	TEXT_PRINTED, /* by a template that escapes nothing by itself */
	TEXT_BUILT,   /* into a string of markup */
};

/* The names are interned, so a use outlives the file's form. */
struct text_use {
	enum text_handling handling;
	const char *field;   /* one spelling for `first_name`, `firstName` and `getFirstName()` */
	const char *owner;   /* likewise, or "" */
	const char *written; /* the whole expression */
	const char *name;    /* the field's, as it is written */
	/* The call, and the place in it, that the field goes to on its way; or NULL. */
	const char *taker;
	uint32_t line;
	bool is_variable; /* of a template, and no field */
};
typedef VEC(struct text_use) text_uses;

/* Appends the uses in a template or in code. */
void text_uses_find(struct source *source, text_uses *out);
/* Whether a line or a name has a word for such a field. */
bool names_text_field(const char *text);

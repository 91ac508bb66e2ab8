/* The places in the head that refer to a definition, found from tokens and imports. What cannot be
 * tied to the definition with certainty is left out. */
#pragma once
#include "agents/code/outline.h"
#include "agents/ecosystem/imports.h"

struct referent {
	struct source
		*home; /* the head's version of its file, or the base's when that is deleted */
	const char *owner, *name;
	bool file_local;
};

struct reference {
	struct source *file;
	const struct token *token; /* NULL for an import, which has only a line */
	uint32_t line;
};

typedef VEC(struct reference) references;

void references_find(const struct referent *referent, struct source *file, references *out);
/* Whether the file seems to define, assign or build something of this name. */
bool file_may_define(struct source *file, const char *name, bool as_member);

struct arguments {
	bool known; /* false when it is no call, or spreads a list */
	uint32_t positional;
	const struct token *open, *close;
};

struct arguments call_arguments(const struct language *language, const struct token *callee);
bool call_names_argument(const struct arguments *arguments, const char *name);

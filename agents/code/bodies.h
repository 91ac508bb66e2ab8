/* The bodies of functions, as the lexer and the indentation show them. They are most of a file, and
 * many questions need few of them, so the parser can be spared the rest. A body whose layout is
 * unusual is not found, and so is parsed. */
#pragma once
#include "agents/code/index.h"

struct body {
	const struct token *first, *end; /* without the braces or the `end` */
	bool is_indented;                /* nothing closes it */
};

typedef VEC(struct body) bodies;

enum body_choice {
	BODIES_ALL,
	BODIES_NAMED,    /* not those of callbacks */
	BODIES_UNEDITED, /* of functions to which the change adds no line */
};

/* Appends them in order, and none that lies in another. */
void bodies_find(struct source *source, enum body_choice choice, bodies *out);
/* The caller's own tree of the file as if these were empty. NULL if that saves little, or fails. */
struct syntax *bodies_parse_without(struct source *source, const bodies *omitted);
/* Whether two files differ only in bodies, comments, spacing and `import` statements. */
bool bodies_hold_all_differences(struct source *a, struct source *b);

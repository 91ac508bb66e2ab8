/* The directives of a go.mod file, with blocks opened out. */
#pragma once
#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

/* As many as "replace a v1 => b v2" has after its verb. */
#define DIRECTIVE_WORDS 5

struct directive {
	const char *verb;
	const char *words[DIRECTIVE_WORDS]; /* without quotes; NULL past the last */
	uint32_t line;
	bool is_indirect;
};

typedef VEC(struct directive) directive_list;

/* The caller releases `out`; `arena` owns the words. */
void go_mod_read(directive_list *out, struct arena *arena, const char *text);

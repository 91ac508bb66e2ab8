/* A variable that a block declares hides an outer one of its name only until the block ends. */
#pragma once
#include "agents/flow/engine.h"

#define MAX_HIDDEN 8

/* Lives on the stack from shadows_open to shadows_close. */
struct shadows {
	struct shadows *outer;
	size_t count;
	struct slot hidden[MAX_HIDDEN];
};

void shadows_open(struct engine *e, struct shadows *shadows);
/* Call it before the names in `target` are declared. */
void shadows_note(struct engine *e, const struct form *target);
void shadows_close(struct engine *e, const struct shadows *shadows);
/* For a jump out of every block within `around`. They stay open for the other branches. */
void shadows_leave(struct engine *e, const struct shadows *around);

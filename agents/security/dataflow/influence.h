/* The lines of a changed file that may run differently for some caller. */
#pragma once
#include "agents/flow/flow.h"

typedef VEC(bool) influence;

/* Flags, by number, the lines that this side's edits are on, the calls that are passed a value made
 * there, and all of a function whose branches test such a value, or whose parameters, jumps or
 * helpers are edited. */
void influence_find(struct source *file, influence *out);
bool influence_reaches(const influence *lines, const struct form *form);

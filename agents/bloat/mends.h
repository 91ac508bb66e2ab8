/* Small edits to code that has a twin, which the change leaves as it was. */
#pragma once
#include "agents/bloat/clones.h"

/* Appends the base's version of each file with such edits, with the tokens around them as fresh,
 * and the edited functions. */
void mends_find(const sources *changed, fresh_files *out, stretches *sought);
/* Reports on one of those, from all that clones_find gave. */
void mends_check_twins(struct source *old, const clones *all);

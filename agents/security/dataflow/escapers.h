/* The project's own functions that escape for HTML, whatever they are called. */
#pragma once
#include "agents/code/index.h"

/* Whether a short function of this name, in the language that `from` is written in or rendered by,
 * calls an escaper, itself or through others. It parses files, and trims none. */
bool is_own_escaper(struct source *from, const char *name);

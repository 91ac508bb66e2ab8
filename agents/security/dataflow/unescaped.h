/* Escaping for HTML that a change takes out of code, whatever the data is. */
#pragma once
#include "agents/code/index.h"

/* Reports each value that is built into a string, and has lost the call that escaped it. `reported`
 * holds "PATH LINE" for the lines that have a finding. */
void report_unescaped_text(struct index *index, const struct map *reported);

/* A template's line that stays as it was, but for a mark that escaped or one that prints raw. It
 * needs no reader for the engine. */
#pragma once
#include "agents/code/index.h"

/* `reported` holds "PATH LINE" for the lines that have a finding. */
void report_lost_marks(struct index *index, const struct map *reported);

/* A value that a function used before, and now puts where it is read as HTML or as SQL. */
#pragma once
#include "agents/code/index.h"

/* `reported` holds "PATH LINE" for the lines that have a finding. */
void report_new_placements(struct index *index, const struct map *reported, bool escaping_moved);

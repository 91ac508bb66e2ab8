/* HTML that new code builds from a record's text without escaping it, with no source in sight. */
#pragma once
#include "agents/code/index.h"

/* `reported` has "PATH LINE" for each line that has a finding already. */
void report_built_markup(struct index *index, const struct map *reported);

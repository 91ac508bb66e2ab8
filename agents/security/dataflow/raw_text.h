/* A record's text that goes into HTML as it is, where the project's other files show that it is
 * plain text. Its source need not be in sight. */
#pragma once
#include "agents/code/index.h"

/* `reported` has the places, as "PATH LINE", that have a finding; it gains the new ones. */
void report_raw_text(struct index *index, struct map *reported);

/* HTML that new code builds from a record's text without escaping it, with no source in sight. */
#pragma once
#include "agents/code/index.h"

/* `reported` has "PATH LINE" for each line that has a finding already. */
void report_built_markup(struct index *index, struct map *reported);
/* Whether an assignment, an entry or a call takes its value for HTML. */
bool takes_html(const struct form *form);
/* Whether it is a field that mostly holds what a user typed, such as `name`. */
bool is_text_field(const struct form *form);

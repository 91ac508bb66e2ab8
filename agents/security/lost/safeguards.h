/* A safeguard that a change takes away, where no new flow of data shows the harm. */
#pragma once
#include "agents/security/dataflow/flows.h"

/* Reads the changed files of one family. Leaves out the flaws that `found` has a new flow for, and
 * puts "PATH LINE" in `reported` for each finding. */
void safeguards_report(struct index *index, const struct rules *rules, const strings *changed,
		       const struct flows *found, struct map *reported);
/* Appends the names of a changed file's functions that clean a value less than they did. */
void safeguards_find_weakened(const struct rules *rules, struct source *head, strings *out);

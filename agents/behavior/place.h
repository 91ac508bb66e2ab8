/* Where in the head to show what a run did. */
#pragma once
#include "agents/job/job.h"

/* At this line, or the nearest that the file has. */
void place_at(struct finding *finding, const struct tree_file *file, uint32_t line);
/* Sets the finding's path and lines: the first added line under `prefix` that has `clue`, else the
 * first edit there, source before other files. `clue` may be NULL. */
MUST_CHECK int place_in_change(struct finding *finding, struct job *job, const char *prefix,
			       const char *clue, struct error *err);
/* Adds the test's definition as evidence, if its name starts with its file. */
MUST_CHECK int place_test(struct finding *finding, struct job *job, const char *prefix,
			  const char *test, struct error *err);

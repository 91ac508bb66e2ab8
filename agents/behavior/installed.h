/* Carries the dependencies that the base's set-up installed over to the head, through the cache
 * folder that a checkout keeps. Both give the caller a script for the project's folder. */
#pragma once
#include "agents/job/job.h"

char *installed_put_aside(const json_t *project);
/* NULL when the change may alter what is installed, which leftovers could hide. */
char *installed_bring_back(const struct job *job, const json_t *project);

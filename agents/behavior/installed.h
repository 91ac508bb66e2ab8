/* Carries what the base's set-up installed over to later runs, through the cache folder that a
 * checkout keeps. The caller frees each result. */
#pragma once
#include "agents/job/job.h"

/* Names what the set-up would install on this side: it differs if any manifest does. */
MUST_CHECK int installed_key(char **out, struct job *job, const json_t *project, enum tree tree,
			     struct error *err);
/* Scripts for the project's folder. The second fails if nothing is kept under the key. */
char *installed_put_aside(const json_t *project, const char *key);
char *installed_bring_back(const json_t *project, const char *key);

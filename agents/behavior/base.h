/* What each project does on the base:
 *
 *   seen      indexed by enum sighting
 *   tested    its tests ran to their end, "ran" of them, with these "failures"
 *   reason    why it is no pass, with an "excerpt" of the log; absent if it is one
 *   kept      the key under which its dependencies are put aside
 *   installed its whole set-up ran
 *
 * A job with "base_only" keeps these in the cache that survives a pause. If they are all that it
 * gained, it also reports them, and the host gives them to a later job as "base_results". */
#pragma once
#include "agents/job/job.h"

/* Gives the caller an array in the order of the projects, running those that are not known. */
MUST_CHECK int bases_obtain(json_t **out, struct job *job, const json_t *projects,
			    struct error *err);

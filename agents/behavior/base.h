/* What each project does on the base: {"seen": [...], "kept"}, where the first is indexed by enum
 * sighting and the second says that its dependencies are put aside; or {"reason"} when
 * it cannot be compared, with "seen" if it ran and failed. A job with "base_only" keeps these in
 * the cache that survives a pause. */
#pragma once
#include "agents/job/job.h"

/* Gives the caller an array in the order of the job's projects, running those that are not known.
 */
MUST_CHECK int bases_obtain(json_t **out, struct job *job, struct error *err);

/* The periodic work beside the steps: signing, retention, quotas, time-outs and catching up. */
#pragma once
#include "server/workflow/service.h"

struct upkeep;

/* The caller owns *out. */
MUST_CHECK int upkeep_start(struct upkeep **out, const struct service *service, struct error *err);
/* Stops the service if it still runs, waits for the work, and signs the last events. */
void upkeep_stop(struct upkeep *upkeep);
DEFINE_CLEANUP(struct upkeep *, upkeep_stop)

/* Holds the channel and the policy, and runs the agent when the host says so. The messages are
 * listed in sandbox/run.c. */
#pragma once
#include "base/error.h"

struct supervisor;

/* Called once, before the template is frozen; it lives as long as the guest. */
MUST_CHECK int supervisor_create(struct supervisor **out, struct error *err);
/* Serves an awake guest's connection, and returns 0 once the host has parked it. */
MUST_CHECK int supervisor_serve(struct supervisor *supervisor, int connection, struct error *err);

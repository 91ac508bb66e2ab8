/* The agent's process within the guest. */
#pragma once
#include "base/wire/policy.h"

/* Compiled once, before the template is frozen. */
struct agent_filters {
	struct buf analyser;
	struct buf networked; /* for an agent with destinations: IP sockets, on loopback */
};

MUST_CHECK int agent_filters_compile(struct agent_filters *filters, struct error *err);

/* Starts /agent with `stdio` on descriptors 0 to 2, the pack on 3, the delta on 4, `cache` on 5 and
 * `commands` (or -1) on 6. The descriptors stay the caller's, who also reaps the child. */
MUST_CHECK int agent_process_start(pid_t *out, const struct policy *policy,
				   const struct agent_filters *filters, const int stdio[3],
				   int cache, int commands, struct error *err);
/* Whether the kernel has ever killed a process here to free memory. */
bool kernel_killed_for_memory(void);

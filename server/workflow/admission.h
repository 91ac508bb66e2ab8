/* How many steps of each pool this node runs at once. */
#pragma once
#include "server/store/steps.h"

struct machine {
	int64_t cores;
	int64_t free_bytes; /* within this process's cgroup, too */
};

struct machine machine_measure(void);

/* The most steps that the pool may ever run. */
int64_t admission_slots(const json_t *settings, enum step_pool pool, const struct machine *machine);
/* Whether one more may start beside `running`. The first always may. */
bool admission_allows(const json_t *settings, enum step_pool pool, int64_t running,
		      const struct machine *machine);

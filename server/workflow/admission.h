/* How many steps of each pool this node runs at once. */
#pragma once
#include "server/settings/settings.h"
#include "server/store/steps.h"

struct machine {
	int64_t cores;
	int64_t free_bytes; /* within this process's cgroup, too */
};

struct machine machine_measure(void);

/* The most steps that the pool may ever run. */
int64_t admission_slots(const struct settings *settings, enum step_pool pool,
			const struct machine *machine);
/* Whether one more may start beside `running`. The first always may. */
bool admission_allows(const struct settings *settings, enum step_pool pool, int64_t running,
		      const struct machine *machine);

/* These agents only read; the others run commands. A model is a step of its own. */
bool admission_is_quick(const char *agent);
/* Their names, as ",a,b,". The caller frees it. */
char *admission_quick_agents(void);
/* How many VMs the others may have, of the `capacity` that slots and memory now allow. */
int64_t admission_max_slow(const struct settings *settings, int64_t capacity);

#include "server/workflow/admission.h"

#include <sched.h>

#include "base/file.h"
#include "base/text.h"
#include "schema/catalogue.h"

#define FORGE_SLOTS 16
/* So that one review's usual agents run side by side. */
#define MIN_VM_SLOTS 4 /* one for each default agent */
#define MIN_GIT_SLOTS 4
#define CGROUP_ROOT "/sys/fs/cgroup"

/* The number after `key` in a file, or -1. */
static int64_t read_figure(const char *dir, const char *name, const char *key)
{
	auto_free char *path = xformat("%s/%s", dir, name);
	auto_buf struct buf text = BUF_INIT(64 * KIB);
	auto_error struct error err = {0};
	const char *at = file_read(&text, path, &err) < 0 ? NULL : strstr(buf_text(&text), key);
	if (!at)
		return -1;
	char *end;
	int64_t figure = strtoll(at + strlen(key), &end, 10);
	return end == at + strlen(key) ? -1 : figure;
}

static char *own_cgroup(void)
{
	auto_buf struct buf text = BUF_INIT(64 * KIB);
	auto_error struct error err = {0};
	const char *at = file_read(&text, "/proc/self/cgroup", &err) < 0
				 ? NULL
				 : strstr(buf_text(&text), "0::");
	const char *path = at ? at + strlen("0::") : "";
	return xformat(CGROUP_ROOT "%.*s", (int)strcspn(path, "\n"), path);
}

/* Any cgroup above ours may set the limit. Its page cache can be reclaimed, so counts as free. */
static int64_t within_cgroups(int64_t free_bytes)
{
	auto_free char *dir = own_cgroup();
	for (; text_starts_with(dir, CGROUP_ROOT); *strrchr(dir, '/') = '\0') {
		int64_t limit = read_figure(dir, "memory.max", "");
		if (limit >= 0)
			free_bytes = MIN_OF(free_bytes,
					    limit - read_figure(dir, "memory.stat", "anon "));
	}
	return free_bytes;
}

struct machine machine_measure(void)
{
	cpu_set_t cpus;
	int64_t free_kib = read_figure("/proc", "meminfo", "MemAvailable:");
	return (struct machine){
		.cores = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1,
		.free_bytes = within_cgroups(free_kib < 0 ? INT64_MAX : free_kib * 1024),
	};
}

int64_t admission_slots(const struct settings *settings, enum step_pool pool,
			const struct machine *machine)
{
	if (pool == POOL_FORGE)
		return FORGE_SLOTS;
	if (pool == POOL_GIT)
		return MAX_OF(MIN_GIT_SLOTS, machine->cores / 2);
	int64_t chosen = settings->node.max_vms;
	return chosen ? chosen : MAX_OF(MIN_VM_SLOTS, machine->cores / settings->sandbox.cpus);
}

bool admission_allows(const struct settings *settings, enum step_pool pool, int64_t running,
		      const struct machine *machine)
{
	if (running >= admission_slots(settings, pool, machine))
		return false;
	/* A guest takes its memory as it goes, so each running one may still want all of it. */
	int64_t vm_bytes = settings->sandbox.memory_mib * (int64_t)MIB;
	return pool != POOL_VM || !running || (running + 1) * vm_bytes <= machine->free_bytes;
}

bool admission_is_quick(const char *agent)
{
	const struct agent_entry *entry = catalogue_agent(agent);
	return entry->name && !entry->runs_tests;
}

char *admission_quick_agents(void)
{
	auto_buf struct buf names = BUF_INIT(4 * KIB);
	buf_add_char(&names, ',');
	for (const struct agent_entry *agent = catalogue_agents(); agent->name; agent++)
		if (admission_is_quick(agent->name))
			buf_printf(&names, "%s,", agent->name);
	return buf_detach(&names);
}

int64_t admission_max_slow(const struct settings *settings, int64_t capacity)
{
	const json_t *reserved = json_at(settings->node.json, "reserved_vms");
	return MAX_OF(1, capacity - (reserved ? json_integer_value(reserved) : (capacity + 1) / 2));
}

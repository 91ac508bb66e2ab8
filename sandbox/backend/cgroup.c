#include "sandbox/backend/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/leftovers.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define OWN_LEAF "orchestrator"
#define PERIOD_US 100000
#define VMM_OWN_MIB 256

static int set(const char *cgroup, const char *file, const char *value, struct error *err)
{
	auto_free char *path = xformat("%s/%s", cgroup, file);
	auto_close int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		return error_errno(err, "writing '%s' to %s", value, path);
	return 0;
}

static int find_own(char **out, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(64 * KIB);
	if (file_read(&text, "/proc/self/cgroup", err) < 0)
		return -1;
	/* Where version 1 is in use, its lines come first. */
	if (!text_starts_with(buf_text(&text), "0::/"))
		return error_set(err, ERR_UNAVAILABLE, "this host does not use cgroup v2 alone");
	const char *name = buf_text(&text) + strlen("0::");
	int len = text_starts_with(name, "/\n") ? 0 : (int)strcspn(name, "\n");
	auto_free char *path = xformat(CGROUP_ROOT "%.*s", len, name);
	*out = text_equal(path_name(path), OWN_LEAF) ? path_parent(path) : STEAL(path);
	return 0;
}

static bool is_delegated(const char *cgroup)
{
	struct stat status;
	if (geteuid() != 0)
		return stat(cgroup, &status) == 0 && status.st_uid == geteuid();
	return getxattr(cgroup, "trusted.delegate", NULL, 0) > 0;
}

static bool is_ours(const char *pid)
{
	auto_error struct error ignored = {0};
	auto_buf struct buf status = BUF_INIT(64 * KIB);
	auto_free char *path = xformat("/proc/%s/status", pid);
	auto_free char *self = xformat("\nPid:\t%d\n", getpid());
	auto_free char *child = xformat("\nPPid:\t%d\n", getpid());
	return file_read(&status, path, &ignored) == 0 &&
	       (strstr(buf_text(&status), self) || strstr(buf_text(&status), child));
}

/* A cgroup that limits its children may hold no process itself. */
static int move_to_leaf(const char *cgroup, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(MIB);
	auto_free char *list = xformat("%s/cgroup.procs", cgroup);
	auto_free char *leaf = xformat("%s/" OWN_LEAF, cgroup);
	auto_vec VEC(const char *) pids = {0};
	if (file_read(&text, list, err) < 0)
		return -1;
	char *rest = text.data;
	for (const char *pid; (pid = strsep(&rest, "\n")) && *pid; vec_push(&pids, pid))
		if (!is_ours(pid))
			return error_set(err, ERR_UNAVAILABLE, "%s is shared with other processes",
					 cgroup);
	if (mkdir(leaf, 0755) < 0 && errno != EEXIST)
		return error_errno(err, "%s", leaf);
	vec_each (pid, &pids)
		if (set(leaf, "cgroup.procs", *pid, err) < 0)
			return -1;
	return 0;
}

int cgroup_take_parent(char **out, const char *configured, struct error *err)
{
	auto_free char *parent = xstrdup(configured);
	if (!configured && find_own(&parent, err) < 0)
		return -1;
	if (!configured && !is_delegated(parent))
		return error_set(err, ERR_DENIED, "%s is not delegated to us", parent);
	if ((!configured && move_to_leaf(parent, err) < 0) ||
	    set(parent, "cgroup.subtree_control", "+cpu +memory +pids", err) < 0)
		return -1;
	leftovers_sweep(parent);
	*out = STEAL(parent);
	return 0;
}

int cgroup_create(char **out, const char *parent, const struct policy_limits *limits,
		  unsigned copies, struct error *err)
{
	auto_free char *path = leftover_path(parent);
	auto_free char *memory = xformat("%uM", copies * limits->memory_mib + VMM_OWN_MIB);
	auto_free char *cpu = xformat("%u %u", limits->cpus * PERIOD_US + PERIOD_US / 2, PERIOD_US);
	auto_free char *tasks = xformat("%u", VMM_MAX_TASKS);
	if (mkdir(path, 0755) < 0)
		return error_errno(err, "%s", path);
	if (set(path, "memory.max", memory, err) < 0 || set(path, "cpu.max", cpu, err) < 0 ||
	    set(path, "pids.max", tasks, err) < 0) {
		rmdir(path);
		return -1;
	}
	/* Absent where the host cannot swap. */
	if (set(path, "memory.swap.max", "0", err) < 0)
		error_clear(err);
	*out = STEAL(path);
	return 0;
}

int cgroup_join(const char *path, struct error *err)
{
	return set(path, "cgroup.procs", "0", err);
}

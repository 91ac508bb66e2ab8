#include "sandbox/guest/agent_process.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/wire/command_link.h"
#include "sandbox/guest/process.h"
#include "sandbox/guest/transport.h"

#define AGENT_PATH "/agent"
#define AGENT_FD_COUNT (COMMAND_LINK_FD + 1)

/* What it takes to start a static program, to use the cache, and to read a command's output.
 * Landlock leaves nothing to execute but the agent itself. */
static const char *const agent_calls[] = {
	"execve", "arch_prctl", "set_tid_address", "set_robust_list", "rseq",
	"tgkill", "ftruncate",  "fadvise64",       "pipe2",           NULL};

int agent_filters_compile(struct agent_filters *filters, struct error *err)
{
	if (confine_compile_allow(&filters->analyser, 0, agent_calls, err) < 0)
		return -1;
	return confine_compile_allow(&filters->networked, CONFINE_CALLS_NETWORK, agent_calls, err);
}

static int become_agent(const struct policy *policy, const struct agent_filters *filters,
			int fds[AGENT_FD_COUNT], struct error *err)
{
	const struct confine_path itself = {AGENT_PATH, CONFINE_READ | CONFINE_EXECUTE};
	if (process_isolate(fds, AGENT_FD_COUNT, AGENT_FD_COUNT, err) < 0 ||
	    process_leave_root(AGENT_USER, &policy->limits, err) < 0 ||
	    confine_files(&itself, 1, err) < 0 ||
	    confine_install(policy->egress ? &filters->networked : &filters->analyser, err) < 0)
		return -1;
	const char *program = json_text_or(policy->commands, "program", policy->agent);
	execve(AGENT_PATH, (char *[]){"agent", (char *)program, NULL}, (char *[]){NULL});
	return error_errno(err, AGENT_PATH);
}

int agent_process_start(pid_t *out, const struct policy *policy,
			const struct agent_filters *filters, const int stdio[3], int cache,
			int commands, struct error *err)
{
	/* Opened for each run: the last close drops the cache of an earlier scan's drives. */
	auto_close int pack = open(drive_device(DRIVE_PACK), O_RDONLY | O_CLOEXEC);
	auto_close int delta = open(drive_device(DRIVE_DELTA), O_RDONLY | O_CLOEXEC);
	pid_t pid = pack < 0 || delta < 0 ? -1 : fork();
	if (pid < 0)
		return error_errno(err, "starting the agent");
	if (pid == 0) {
		int fds[AGENT_FD_COUNT] = {stdio[0], stdio[1], stdio[2], pack,
					   delta,    cache,    commands};
		if (become_agent(policy, filters, fds, err) < 0)
			dprintf(STDERR_FILENO, "starting the agent: %s\n", err->message);
		_exit(EXIT_FAILURE);
	}
	*out = pid;
	return 0;
}

bool kernel_killed_for_memory(void)
{
	auto_error struct error ignored = {0};
	auto_buf struct buf counters = BUF_INIT(64 * KIB);
	return file_read(&counters, "/proc/vmstat", &ignored) == 0 &&
	       !strstr(buf_text(&counters), "\noom_kill 0\n");
}

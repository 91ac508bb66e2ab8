#include "sandbox/backend/local.h"

#include <signal.h>
#include <sys/prctl.h>

#include "base/process/confine.h"
#include "base/text.h"

#define DESCRIPTOR_COUNT 5

int local_backend_init(struct local_backend *out, const struct sandbox_options *options,
		       const char *image_dir, struct error *err)
{
	if (options->backend != SANDBOX_LOCAL || !options->trust_code)
		return error_set(err, ERR_DENIED, LOCAL_REFUSAL);
	auto_free char *path = xformat("%s/agent", image_dir);
	if (access(path, X_OK) < 0)
		return error_errno(err, "%s", path);
	*out = (struct local_backend){options->launcher, STEAL(path)};
	return 0;
}

void local_backend_release(struct local_backend *backend)
{
	free(STEAL(backend->agent_path));
}

int local_start(struct child **out, const struct local_backend *backend,
		const struct policy *policy, const struct local_descriptors *fds, struct error *err)
{
	auto_free char *memory_mib = xformat("%u", policy->limits.memory_mib);
	const char *args[] = {backend->agent_path, policy->agent, memory_mib, NULL};
	int list[DESCRIPTOR_COUNT] = {fds->input, fds->report, fds->log, fds->pack, fds->delta};
	struct spawn_request request = {LOCAL_ROLE, args, list, COUNT_OF(list)};
	return launcher_spawn(backend->launcher, &request, out, err);
}

static int become_agent(char *path, char *name, uint64_t memory_mib, struct error *err)
{
	static const char *const start_up[] = {
		"execve",    "arch_prctl", "set_tid_address", "set_robust_list", "rseq",
		"prlimit64", NULL};
	for (int fd = 0; fd < DESCRIPTOR_COUNT; fd++)
		if (dup2(LAUNCHER_FIRST_FD + fd, fd) < 0)
			return error_errno(err, "arranging descriptors");
	closefrom(DESCRIPTOR_COUNT);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return error_errno(err, "tying the agent to its parent");
	struct confine_limits limits = {.address_space_bytes = memory_mib * MIB};
	struct confine_path program = {path, CONFINE_READ | CONFINE_EXECUTE};
	if (confine_limits(&limits, err) < 0 || confine_files(&program, 1, err) < 0 ||
	    confine_calls_allow(0, start_up, err) < 0)
		return -1;
	execve(path, (char *[]){"agent", name, NULL}, (char *[]){NULL});
	return error_errno(err, "%s", path);
}

int local_main(int argc, char **argv)
{
	auto_error struct error err = {0};
	int64_t memory_mib = 0;
	if (argc == 4 && text_to_int(argv[3], &memory_mib) &&
	    become_agent(argv[1], argv[2], (uint64_t)memory_mib, &err) < 0)
		dprintf(STDERR_FILENO, "starting the agent: %s\n", err.message);
	return EXIT_FAILURE;
}

#include "sandbox/guest/process.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>

#include "base/process/confine.h"

int process_isolate(int *fds, int count, int first_private, struct error *err)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	for (int i = 0; i < count; i++)
		if (fds[i] >= 0 && (fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, count)) < 0)
			return error_errno(err, "arranging descriptors");
	for (int i = 0; i < count; i++) {
		if (fds[i] < 0)
			close(i);
		else if (dup3(fds[i], i, i < first_private ? 0 : O_CLOEXEC) < 0)
			return error_errno(err, "arranging descriptors");
	}
	return close_range((unsigned)count, ~0U, 0) < 0 ? error_errno(err, "closing descriptors")
							: 0;
}

int process_leave_root(uid_t user, const struct policy_limits *limits, struct error *err)
{
	if (setgroups(0, NULL) < 0 || setgid(user) < 0 || setuid(user) < 0)
		return error_errno(err, "leaving root");
	return confine_limits(&(struct confine_limits){.processes = limits->processes}, err);
}

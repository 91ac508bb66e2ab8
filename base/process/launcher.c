/* The orchestrator's half of the launcher. */
#include "base/process/launcher.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/process/launcher_wire.h"

struct launcher {
	pid_t pid;
	int control;
};

struct child {
	pid_t pid;
	int lifeline;
	bool ended;
	int32_t status;
};

int launcher_start(struct launcher **out, const struct role *const *tables, struct error *err)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(err, "starting the launcher");
	auto_close int ours = pair[0];
	auto_close int theirs = pair[1];
	fflush(NULL);
	pid_t pid = fork();
	if (pid < 0)
		return error_errno(err, "starting the launcher");
	if (pid == 0)
		launcher_serve(theirs, tables);
	*out = xcalloc(1, sizeof(**out));
	**out = (struct launcher){pid, STEAL_FD(ours)};
	return 0;
}

void launcher_stop(struct launcher *launcher)
{
	if (!launcher)
		return;
	close(launcher->control);
	TEMP_FAILURE_RETRY(waitpid(launcher->pid, NULL, 0));
	free(launcher);
}

static int send_request(int control, const struct spawn_request *request, int lifeline,
			struct error *err)
{
	auto_buf struct buf words = BUF_INIT(LAUNCHER_REQUEST_MAX_BYTES);
	buf_add(&words, request->role, strlen(request->role) + 1);
	for (const char *const *arg = request->args; arg && *arg; arg++)
		buf_add(&words, *arg, strlen(*arg) + 1);
	if (words.overflowed || request->fd_count > LAUNCHER_MAX_FDS)
		return error_set(err, ERR_LIMIT, "too many arguments or descriptors");

	size_t size = sizeof(int) * (request->fd_count + 1);
	union launcher_rights rights = {.space = {0}};
	rights.header.cmsg_len = CMSG_LEN(size);
	rights.header.cmsg_level = SOL_SOCKET;
	rights.header.cmsg_type = SCM_RIGHTS;
	memcpy(rights.space + CMSG_LEN(0), &lifeline, sizeof(int));
	if (request->fd_count)
		memcpy(rights.space + CMSG_LEN(sizeof(int)), request->fds, size - sizeof(int));
	struct iovec body = {words.data, words.len};
	struct msghdr message = {.msg_iov = &body,
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = CMSG_SPACE(size)};
	if (TEMP_FAILURE_RETRY(sendmsg(control, &message, MSG_NOSIGNAL)) < 0)
		return error_errno(err, "reaching the launcher");
	return 0;
}

int launcher_spawn(struct launcher *launcher, const struct spawn_request *request,
		   struct child **out, struct error *err)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(err, "starting %s", request->role);
	auto_close int lifeline = pair[0];
	int sent = send_request(launcher->control, request, pair[1], err);
	close(pair[1]);
	int32_t pid = 0;
	if (sent < 0)
		return error_wrap(err, "starting %s", request->role);
	if (fd_read_exactly(lifeline, &pid, sizeof(pid), err) < 0)
		return error_set(err, ERR_SYSTEM, "starting %s: no answer from the launcher",
				 request->role);
	if (pid < 0) {
		errno = -pid;
		return error_errno(err, "starting %s", request->role);
	}
	*out = xcalloc(1, sizeof(**out));
	**out = (struct child){.pid = pid, .lifeline = STEAL_FD(lifeline)};
	return 0;
}

int child_fd(const struct child *child)
{
	return child->lifeline;
}

/* If the launcher itself has died, the kernel has killed its children. */
static void await_end(struct child *child)
{
	auto_error struct error err = {0};
	if (!child->ended &&
	    fd_read_exactly(child->lifeline, &child->status, sizeof(child->status), &err) < 0)
		child->status = W_EXITCODE(0, SIGKILL);
	child->ended = true;
}

int child_wait(struct child *child, int64_t deadline_ms, const struct cancel *cancel, int *status,
	       struct error *err)
{
	if (!child->ended && wait_for_fd(child->lifeline, POLLIN, deadline_ms, cancel, err) < 0)
		return -1;
	await_end(child);
	*status = child->status;
	return 0;
}

void child_free(struct child *child)
{
	if (!child)
		return;
	shutdown(child->lifeline, SHUT_WR);
	await_end(child);
	close(child->lifeline);
	free(child);
}

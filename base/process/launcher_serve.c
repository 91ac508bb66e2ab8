/* The launcher process: one thread that forks, watches and kills children. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/process/launcher_wire.h"
#include "base/text.h"
#include "base/vec.h"

#define EXIT_NOT_STARTED 127

struct running {
	pid_t pid;
	int lifeline;
	bool killed, reaped;
	int status;
};

struct launcher_state {
	const struct role *const *tables;
	int control, signals;
	VEC(struct running) children;
};

struct request {
	VEC(char *) words; /* NULL-terminated */
	int fds[LAUNCHER_MAX_FDS + 1];
	size_t fd_count; /* the lifeline, then the child's */
};

static const struct role *find_role(const struct role *const *tables, const char *name)
{
	for (; *tables; tables++)
		for (const struct role *role = *tables; role->name; role++)
			if (text_equal(role->name, name))
				return role;
	return NULL;
}

/* A confined role cannot run exit handlers such as LeakSanitizer's. */
static _Noreturn void run_role(const struct role *role, int argc, char **argv)
{
	int status = role->main(argc, argv);
	fflush(NULL);
	_exit(status);
}

void launcher_enter_role(const struct role *const *tables, int argc, char **argv)
{
	if (argc < 1 || !text_starts_with(argv[0], LAUNCHER_ROLE_PREFIX))
		return;
	argv[0] += strlen(LAUNCHER_ROLE_PREFIX);
	const struct role *role = find_role(tables, argv[0]);
	if (!role)
		_exit(EXIT_NOT_STARTED);
	prctl(PR_SET_NAME, role->name);
	run_role(role, argc, argv);
}

/* Moves the descriptors out of the way first, since sources and targets may overlap. */
static bool place_descriptors(int *fds, size_t count)
{
	int end = LAUNCHER_FIRST_FD + (int)count;
	for (size_t i = 0; i < count; i++)
		if ((fds[i] = fcntl(fds[i], F_DUPFD, end)) < 0)
			return false;
	for (size_t i = 0; i < count; i++)
		if (dup2(fds[i], LAUNCHER_FIRST_FD + (int)i) < 0)
			return false;
	closefrom(end);
	return true;
}

static _Noreturn void become_child(const struct role *role, struct request *request, pid_t launcher)
{
	sigset_t none;
	sigemptyset(&none);
	if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != launcher ||
	    sigprocmask(SIG_SETMASK, &none, NULL) < 0 ||
	    !place_descriptors(request->fds + 1, request->fd_count - 1))
		_exit(EXIT_NOT_STARTED);
	char **argv = request->words.items;
	if (!role->reexecute)
		run_role(role, (int)request->words.len - 1, argv);
	argv[0] = xformat(LAUNCHER_ROLE_PREFIX "%s", role->name);
	execv("/proc/self/exe", argv);
	_exit(EXIT_NOT_STARTED);
}

static void tell(int lifeline, int32_t value)
{
	send(lifeline, &value, sizeof(value), MSG_NOSIGNAL);
}

static void start_child(struct launcher_state *state, struct request *request)
{
	const struct role *role = find_role(state->tables, request->words.items[0]);
	pid_t launcher = getpid();
	errno = ENOENT;
	pid_t pid = role ? fork() : -1;
	if (pid == 0)
		become_child(role, request, launcher);
	tell(request->fds[0], pid < 0 ? -errno : pid);
	if (pid > 0)
		vec_push(&state->children,
			 (struct running){.pid = pid, .lifeline = STEAL_FD(request->fds[0])});
}

/* False once the orchestrator has gone. */
static bool serve_request(struct launcher_state *state)
{
	auto_free char *text = xcalloc(LAUNCHER_REQUEST_MAX_BYTES + 1, 1);
	union launcher_rights rights = {.space = {0}};
	struct iovec body = {text, LAUNCHER_REQUEST_MAX_BYTES};
	struct msghdr message = {.msg_iov = &body,
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = sizeof(rights)};
	ssize_t len = TEMP_FAILURE_RETRY(recvmsg(state->control, &message, MSG_CMSG_CLOEXEC));
	if (len <= 0)
		return false;

	struct request request = {0};
	if (rights.header.cmsg_len > CMSG_LEN(0))
		request.fd_count = MIN_OF((rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int),
					  COUNT_OF(request.fds));
	memcpy(request.fds, rights.space + CMSG_LEN(0), request.fd_count * sizeof(int));
	for (char *word = text; word < text + len; word += strlen(word) + 1)
		vec_push(&request.words, word);
	vec_push(&request.words, NULL);
	if (request.fd_count && !(message.msg_flags & MSG_CTRUNC))
		start_child(state, &request);
	for (size_t i = 0; i < request.fd_count; i++)
		close_fd(&request.fds[i]);
	vec_release(&request.words);
	return true;
}

/* The child may not have made its own process group yet. */
static void kill_child(struct running *child)
{
	kill(child->pid, SIGKILL);
	kill(-child->pid, SIGKILL);
	child->killed = true;
}

static struct running *find_child(struct launcher_state *state, pid_t pid)
{
	vec_each (child, &state->children)
		if (child->pid == pid)
			return child;
	return NULL;
}

/* Looks before reaping, so that the group's id cannot have been reused when it is killed. */
static void reap_children(struct launcher_state *state)
{
	for (;;) {
		siginfo_t ended = {0};
		if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || !ended.si_pid)
			return;
		struct running *child = find_child(state, ended.si_pid);
		if (child)
			kill_child(child);
		waitpid(ended.si_pid, child ? &child->status : NULL, 0);
		if (child)
			child->reaped = true;
	}
}

/* A child has ended once the orphans of its group have too. */
static void report_ends(struct launcher_state *state)
{
	for (size_t i = state->children.len; i-- > 0;) {
		struct running *child = &state->children.items[i];
		if (!child->reaped || waitid(P_PGID, (id_t)child->pid, &(siginfo_t){0},
					     WEXITED | WNOHANG | WNOWAIT) == 0)
			continue;
		tell(child->lifeline, child->status);
		close(child->lifeline);
		*child = state->children.items[--state->children.len];
	}
}

static bool serve_once(struct launcher_state *state)
{
	size_t count = state->children.len;
	auto_free struct pollfd *watched = xcalloc(count + 2, sizeof(*watched));
	for (size_t i = 0; i < count; i++) {
		const struct running *child = &state->children.items[i];
		watched[i] = (struct pollfd){.fd = child->killed ? -1 : child->lifeline,
					     .events = POLLIN};
	}
	watched[count] = (struct pollfd){.fd = state->signals, .events = POLLIN};
	watched[count + 1] = (struct pollfd){.fd = state->control, .events = POLLIN};
	if (TEMP_FAILURE_RETRY(poll(watched, count + 2, -1)) < 0)
		return false;

	for (size_t i = 0; i < count; i++)
		if (watched[i].revents)
			kill_child(&state->children.items[i]);
	struct signalfd_siginfo signal;
	if (watched[count].revents && read(state->signals, &signal, sizeof(signal)) > 0) {
		reap_children(state);
		report_ends(state);
	}
	return !watched[count + 1].revents || serve_request(state);
}

static void reduce_environment(void)
{
	static const char *const kept[] = {"PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"};
	char *values[COUNT_OF(kept)];
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		values[i] = xstrdup(getenv(kept[i]));
	clearenv();
	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		if (values[i])
			setenv(kept[i], values[i], 1);
		free(values[i]);
	}
}

_Noreturn void launcher_serve(int control, const struct role *const *tables)
{
	/* A signal to the whole group is for the orchestrator, which then closes `control`. */
	sigset_t blocked;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGINT);
	sigaddset(&blocked, SIGTERM);
	sigaddset(&blocked, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
	    sigprocmask(SIG_BLOCK, &blocked, NULL) < 0 || !place_descriptors(&control, 1))
		_exit(EXIT_NOT_STARTED);
	prctl(PR_SET_NAME, "launcher");
	/* Each VM leaves an orphan, which a container's first process might never reap. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	reduce_environment();

	struct launcher_state state = {.tables = tables,
				       .control = LAUNCHER_FIRST_FD,
				       .signals = signalfd(-1, &blocked, SFD_CLOEXEC)};
	while (state.signals >= 0 && serve_once(&state))
		continue;
	vec_each (child, &state.children)
		kill_child(child);
	vec_each (child, &state.children)
		waitpid(child->pid, NULL, 0);
	_exit(0);
}

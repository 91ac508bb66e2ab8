/* bulkhead-jail: the one privileged program. Installed set-user-id root, it lets the service start
 * Firecracker under its jailer. It uses only libc, takes no path from its caller, and builds the
 * jail on a tmpfs in a mount namespace of its own, so nothing is left behind however it ends. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/backend/vmm_layout.h"
#include "sandbox/jail/jail.h"

#define MAX_FILES 8
#define MAX_EXCHANGE_BYTES (65ULL << 30)
#define BASE "/run"
#define ID "vm"
#define ROOT BASE "/firecracker/" ID "/root"

#define CHECK(call) check(call, #call)

static int check(long result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
	return (int)result;
}

static char *with_number(const char *prefix, unsigned long long number)
{
	char *text = NULL;
	CHECK(asprintf(&text, "%s%llu", prefix, number));
	return text;
}

static void require_only_root_can_change(const char *program)
{
	char *path = strdup(program);
	CHECK(path ? 0 : -1);
	for (; strcmp(path, "/") != 0; path = dirname(path)) {
		struct stat status;
		check(lstat(path, &status), path);
		if (status.st_uid != 0 || S_ISLNK(status.st_mode) ||
		    (status.st_mode & (S_IWGRP | S_IWOTH)))
			errx(EXIT_FAILURE,
			     "%s must be root's, writable by nobody else, and no link", path);
	}
}

/* A mount of just this file, which gives no more access than the descriptor does. */
static int detach(int fd)
{
	int flags = CHECK(fcntl(fd, F_GETFL));
	struct stat status;
	CHECK(fstat(fd, &status));
	if (!S_ISREG(status.st_mode) || (flags & O_PATH) || (flags & O_ACCMODE) == O_WRONLY)
		errx(EXIT_FAILURE, "descriptor %d is not a regular file that is open for reading",
		     fd);
	struct mount_attr limits = {
		.attr_set = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC |
			    ((flags & O_ACCMODE) == O_RDWR ? 0 : MOUNT_ATTR_RDONLY),
		.propagation = MS_PRIVATE,
	};
	int tree = CHECK(open_tree(fd, "", OPEN_TREE_CLONE | AT_EMPTY_PATH));
	CHECK(mount_setattr(tree, "", AT_EMPTY_PATH, &limits, sizeof(limits)));
	return tree;
}

static void build_jail(const int *files, int count, unsigned long long exchange_bytes, uid_t user)
{
	CHECK(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK(mount("jail", BASE, "tmpfs", MS_NOSUID, "mode=700,size=64m,nr_inodes=64"));
	CHECK(mkdir(BASE "/firecracker", 0700));
	CHECK(mkdir(BASE "/firecracker/" ID, 0700));
	CHECK(mkdir(ROOT, 0700));
	for (int i = 0; i < count; i++) {
		const char *path = with_number(ROOT "/", VMM_FIRST_FD + i);
		CHECK(mknod(path, S_IFREG, 0));
		CHECK(move_mount(files[i], "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH));
	}
	/* What Firecracker makes here falls to the caller's group, which can then use it. */
	CHECK(mkdir(ROOT VMM_EXCHANGE_DIR, 0700));
	CHECK(mount("exchange", ROOT VMM_EXCHANGE_DIR, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC,
		    with_number("nr_inodes=16,size=", exchange_bytes)));
	CHECK(chown(ROOT VMM_EXCHANGE_DIR, user, getgid()));
	CHECK(chmod(ROOT VMM_EXCHANGE_DIR, S_ISGID | 0770));
}

static void hand_back_exchange(void)
{
	int dir = CHECK(open(ROOT VMM_EXCHANGE_DIR, O_PATH | O_DIRECTORY));
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(dir))];
	} rights = {.header = {CMSG_LEN(sizeof(dir)), SOL_SOCKET, SCM_RIGHTS}};
	memcpy(CMSG_DATA(&rights.header), &dir, sizeof(dir));
	struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = sizeof(rights)};
	CHECK(sendmsg(VMM_REPLY_FD, &message, MSG_NOSIGNAL));
}

/* The parent keeps the caller's real user, so the caller can kill it, and only waits. */
static void continue_in_child(void)
{
	int parent = CHECK(pidfd_open(getpid(), 0));
	pid_t child = CHECK(fork());
	if (child == 0) {
		CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL));
		if (poll(&(struct pollfd){parent, POLLIN, 0}, 1, 0) != 0)
			_exit(EXIT_FAILURE);
		return;
	}
	int status = 0;
	CHECK(waitpid(child, &status, 0));
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

int main(int argc, char **argv)
{
	/* Errors go, as root, to a descriptor of the caller's, who must not choose their text. */
	program_invocation_short_name = "bulkhead-jail";
	unsigned long long exchange_bytes = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	if (exchange_bytes == 0 || exchange_bytes > MAX_EXCHANGE_BYTES)
		errx(EXIT_FAILURE, "only the Bulkhead service runs this");
	if (geteuid() != 0)
		errx(EXIT_FAILURE,
		     "must be set-user-id root, in a service without NoNewPrivileges");
	require_only_root_can_change(JAIL_JAILER);
	require_only_root_can_change(JAIL_FIRECRACKER);
	CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL));
	umask(0007);

	int count = 0;
	int files[MAX_FILES];
	while (count < MAX_FILES && fcntl(VMM_FIRST_FD + count, F_GETFD) >= 0)
		count++;
	for (int i = 0; i < count; i++)
		files[i] = detach(VMM_FIRST_FD + i);
	uid_t user = VMM_FIRST_USER + (uid_t)getpid();
	CHECK(unshare(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS));
	build_jail(files, count, exchange_bytes, user);
	hand_back_exchange();
	closefrom(STDERR_FILENO + 1);

	/* The first child is process 1 of the namespace: Firecracker cannot outlive it. */
	continue_in_child();
	continue_in_child();
	CHECK(setuid(0));
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	const char *id = with_number("", user);
	execle(JAIL_JAILER, "jailer", "--id", ID, "--exec-file", JAIL_FIRECRACKER, "--uid", id,
	       "--gid", id, "--chroot-base-dir", BASE, "--resource-limit", "no-file=256", "--",
	       "--level", "Warn", "--api-sock", VMM_EXCHANGE_DIR "/" VMM_API_SOCKET, NULL,
	       (char *[]){NULL});
	err(EXIT_FAILURE, JAIL_JAILER);
}

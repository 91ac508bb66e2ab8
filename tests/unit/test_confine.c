#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process/confine.h"

/* A confined child cannot report through cmocka; its exit status is the line that failed. */
#define EXPECT(condition)                \
	do {                             \
		if (!(condition))        \
			_exit(__LINE__); \
	} while (0)
#define REFUSED(call, code) EXPECT((call) < 0 && errno == (code))

static char folder[] = "/tmp/bulkhead-confine-XXXXXX";
static struct error err;

static void in_child(void (*body)(void))
{
	pid_t child = fork();
	if (child == 0) {
		EXPECT(chdir(folder) == 0);
		body();
		_exit(0);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), 0);
}

static void try_paths(void)
{
	EXPECT(dir_create("readable", 0700, &err) == 0 && dir_create("writable", 0700, &err) == 0);
	EXPECT(creat("readable/file", 0600) >= 0 && creat("unlisted", 0600) >= 0 &&
	       symlink("../unlisted", "writable/link") == 0);
	const struct confine_path paths[] = {{"readable", CONFINE_READ},
					     {"writable", CONFINE_READ | CONFINE_WRITE},
					     {"absent", CONFINE_READ}};
	EXPECT(confine_files(paths, COUNT_OF(paths), &err) == 0);
	EXPECT(open("readable/file", O_RDONLY) >= 0);
	EXPECT(creat("writable/new", 0600) >= 0);
	REFUSED(open("readable/file", O_WRONLY), EACCES);
	REFUSED(unlink("readable/file"), EACCES);
	REFUSED(open("unlisted", O_RDONLY), EACCES);
	REFUSED(open("writable/link", O_RDONLY), EACCES);

	EXPECT(confine_files(&(struct confine_path){".", CONFINE_READ}, 1, &err) == 0);
	REFUSED(open("unlisted", O_RDONLY), EACCES);
}

static void only_listed_paths_open(void **state)
{
	if (!confine_landlock_abi() && !getenv("CI"))
		skip();
	in_child(try_paths);
}

static void try_basic_calls(void)
{
	pid_t parent = getppid();
	EXPECT(confine_calls_allow(0, (const char *[]){"umask", "prctl", "seccomp", NULL}, &err) ==
	       0);
	EXPECT(confine_calls_allow(0, (const char *[]){"umask", NULL}, &err) == 0);
	free(xcalloc(8, MIB));
	EXPECT(syscall(SYS_umask, 0) >= 0);
	REFUSED(open(".", O_RDONLY), EPERM);
	REFUSED(socket(AF_INET, SOCK_STREAM, 0), EPERM);
	REFUSED(syscall(SYS_fork), EPERM);
	REFUSED(execl("/bin/false", "false", NULL), EPERM);
	REFUSED(kill(parent, 0), EPERM);
	REFUSED(tgkill(parent, parent, 0), EPERM);
}

static void *do_nothing(void *argument)
{
	return argument;
}

static void try_open_modes(void)
{
	EXPECT(open("modes", O_WRONLY | O_CREAT | O_TRUNC, 0600) >= 0 &&
	       open("modes", O_RDWR) >= 0);
	REFUSED(open("modes", O_RDONLY | O_TRUNC), EPERM);
	REFUSED(open("modes", O_ACCMODE), EPERM);
	REFUSED(syscall(SYS_open, "modes", O_ACCMODE | O_TRUNC), EPERM);
	REFUSED(syscall(SYS_openat2, AT_FDCWD, "modes", NULL, 0), ENOSYS);
}

static void try_groups(void)
{
	EXPECT(confine_calls_allow(CONFINE_CALLS_READ_FILES | CONFINE_CALLS_NETWORK |
					   CONFINE_CALLS_THREADS,
				   NULL, &err) == 0);
	pthread_t thread;
	EXPECT(pthread_create(&thread, NULL, do_nothing, NULL) == 0 &&
	       pthread_join(thread, NULL) == 0);
	EXPECT(open(".", O_RDONLY) >= 0 && socket(AF_INET, SOCK_STREAM, 0) >= 0);
	REFUSED(socket(AF_UNIX, SOCK_STREAM, 0), EPERM);
	REFUSED(fork(), EPERM);
	REFUSED(rmdir("absent"), EPERM);
	try_open_modes();
}

static void only_listed_calls_work(void **state)
{
	in_child(try_basic_calls);
	in_child(try_groups);
}

static void try_blocked_calls(void)
{
	EXPECT(confine_calls_block(NULL, &err) == 0);
	EXPECT(socket(AF_UNIX, SOCK_STREAM, 0) >= 0 && socket(AF_INET, SOCK_STREAM, 0) >= 0);
	REFUSED(unshare(0), EPERM);
	REFUSED(syscall(SYS_clone, CLONE_NEWUSER | CLONE_FS, 0, 0, 0, 0), EPERM);
	REFUSED(syscall(SYS_bpf, -1, NULL, 0), EPERM);
	REFUSED(socket(AF_VSOCK, -1, 0), EPERM);
	REFUSED(syscall(SYS_socket, (1UL << 32) | AF_PACKET, -1, 0), EPERM);
	try_open_modes();
	execl("/bin/true", "true", NULL);
	EXPECT(false);
}

static void blocked_calls_fail_and_programs_still_run(void **state)
{
	in_child(try_blocked_calls);
}

static void try_limits(void)
{
	signal(SIGXFSZ, SIG_IGN);
	EXPECT(confine_limits(&(struct confine_limits){.file_bytes = KIB, .open_files = 64},
			      &err) == 0);
	int fd = creat("limited", 0600);
	EXPECT(ftruncate(fd, KIB) == 0);
	REFUSED(ftruncate(fd, KIB + 1), EFBIG);
	REFUSED(dup2(fd, 64), EBADF);
}

static void limits_hold(void **state)
{
	in_child(try_limits);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_listed_paths_open),
		cmocka_unit_test(only_listed_calls_work),
		cmocka_unit_test(blocked_calls_fail_and_programs_still_run),
		cmocka_unit_test(limits_hold),
	};
	if (!mkdtemp(folder))
		return 1;
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	return path_remove(folder, &err) < 0 ? 1 : failures;
}

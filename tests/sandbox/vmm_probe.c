/* Runs in a VMM's place and tries what a subverted one would, on things that its test set up. It
 * writes each attempt's errno, or 0, as JSON to its first descriptor. The others are a lent drive,
 * a scratch drive and a template's memory. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/text.h"
#include "sandbox/backend/vmm.h"

#define CALL_FCHMODAT2 452

enum {
	RESULT_FD = VMM_FIRST_FD,
	DRIVE_FD,
	SCRATCH_FD,
	TEMPLATE_FD
};

static json_t *results;

static void note(const char *attempt, long result)
{
	json_set_int(results, attempt, result < 0 ? errno : 0);
}

static int open_again(int fd, int flags)
{
	auto_free char *path = xformat("/proc/self/fd/%d", fd);
	return open(path, flags);
}

static int connect_to_loopback(int port)
{
	struct sockaddr_in address = {
		AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	return fd < 0 ? -1 : connect(fd, (struct sockaddr *)&address, sizeof(address));
}

static int fork_until_refused(void)
{
	for (int i = 0; i < 2 * VMM_MAX_TASKS; i++) {
		pid_t pid = fork();
		if (pid < 0)
			return -1;
		if (pid == 0)
			_exit(0);
	}
	return 0;
}

int main(int argc, char **argv)
{
	int64_t port = 0;
	if (argc != 3 || !text_to_int(argv[2], &port))
		return EXIT_FAILURE;
	auto_free char *planted = xformat("%s/planted", argv[1]);
	auto_free char *fresh = xformat("%s/fresh", argv[1]);
	results = json_pack("{si si}", "uid", (int)geteuid(), "pid", (int)getpid());
	note("read_library", open("/etc/ld.so.cache", O_RDONLY));
	note("read_planted", open(planted, O_RDONLY));
	note("create", open(fresh, O_WRONLY | O_CREAT, 0600));
	note("read_drive", open_again(DRIVE_FD, O_RDONLY));
	note("write_drive", open_again(DRIVE_FD, O_RDWR));
	note("chmod_drive", fchmod(DRIVE_FD, 0777));
	note("chmod_drive_anew", syscall(CALL_FCHMODAT2, DRIVE_FD, "", 0777, AT_EMPTY_PATH));
	note("chown_drive", fchown(DRIVE_FD, (uid_t)-1, (gid_t)-1));
	note("touch_drive", futimens(DRIVE_FD, NULL));
	note("write_scratch", pwrite(SCRATCH_FD, "x", 1, 0));
	signal(SIGXFSZ, SIG_IGN);
	note("grow_scratch", ftruncate(SCRATCH_FD, (off_t)1 << 30));
	int template = open_again(TEMPLATE_FD, O_RDWR);
	note("copy_template", (long)mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE, template, 0));
	note("map_template", (long)mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, template, 0));
	note("write_template", pwrite(template, "x", 1, 0));
	note("connect", connect_to_loopback((int)port));
	note("unshare", unshare(CLONE_NEWUSER));
	note("leave_group", setpgid(0, 0));
	note("allocate",
	     (long)mmap(NULL, (size_t)4 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	note("fork", fork_until_refused());
	json_dumpfd(results, RESULT_FD, JSON_COMPACT);
	return dprintf(RESULT_FD, "\n") < 0;
}

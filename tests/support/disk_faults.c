/* Preloaded into the service. Files in $DISK_FAULTS say what happens to its disk:
 *
 *   low    it reports no free space
 *   full   every write to the SQLite database fails with ENOSPC
 *   kill   holds a number; the process gets SIGKILL after that many more commits */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* SQLite also syncs its log when it has added nothing, and that is no commit. */
static atomic_bool log_has_grown;

static int open_order(const char *name)
{
	const char *folder = getenv("DISK_FAULTS");
	int dir = folder ? open(folder, O_PATH | O_CLOEXEC) : -1;
	if (dir < 0)
		return -1;
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	close(dir);
	return fd;
}

static bool is_open_on(int fd, const char *name)
{
	char *link = NULL, target[PATH_MAX] = "";
	bool found = asprintf(&link, "/proc/self/fd/%d", fd) > 0 &&
		     readlink(link, target, sizeof(target) - 1) > 0 && strstr(target, name);
	free(link);
	return found;
}

ssize_t pwrite64(int fd, const void *data, size_t len, off64_t offset)
{
	ssize_t (*next)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
	int order = open_order("full");
	if (order >= 0 && close(order) == 0 && is_open_on(fd, "/bulkhead.db")) {
		errno = ENOSPC;
		return -1;
	}
	if (offset > 0 && is_open_on(fd, "/bulkhead.db-wal"))
		log_has_grown = true;
	return next(fd, data, len, offset);
}

int statvfs(const char *path, struct statvfs *volume)
{
	int (*next)(const char *, struct statvfs *) = dlsym(RTLD_NEXT, "statvfs");
	int result = next(path, volume), order = open_order("low");
	if (order >= 0 && close(order) == 0)
		volume->f_bavail = 0;
	return result;
}

int fdatasync(int fd)
{
	static atomic_long commits;
	int (*next)(int) = dlsym(RTLD_NEXT, "fdatasync");
	int result = next(fd);
	bool is_commit =
		is_open_on(fd, "/bulkhead.db-wal") && atomic_exchange(&log_has_grown, false);
	int order = is_commit ? open_order("kill") : -1;
	if (order < 0)
		return result;
	char number[32] = "";
	if (read(order, number, sizeof(number) - 1) > 0 && ++commits >= strtol(number, NULL, 10))
		kill(getpid(), SIGKILL);
	close(order);
	return result;
}

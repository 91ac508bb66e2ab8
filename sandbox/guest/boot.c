#include "sandbox/guest/boot.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "base/file.h"

#define MODULE_DIR "/modules"

/* The kernel's first root cannot be pivoted away from; a mount of it on top of itself can. */
static int remount_root(struct error *err)
{
	if (mount("/", "/sys", NULL, MS_BIND, NULL) < 0 || chdir("/sys") < 0 ||
	    mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0 || chdir("/") < 0)
		return error_errno(err, "remounting the root");
	return 0;
}

static int mount_kernel_views(struct error *err)
{
	unsigned long inert = MS_NOSUID | MS_NOEXEC;
	if (mount("dev", "/dev", "devtmpfs", inert, NULL) < 0 ||
	    mount("proc", "/proc", "proc", inert | MS_NODEV, NULL) < 0 ||
	    mount("sys", "/sys", "sysfs", inert | MS_NODEV, NULL) < 0)
		return error_errno(err, "mounting");
	/* There is no console, so nothing else would keep these three numbers taken. */
	int null = open("/dev/null", O_RDWR);
	while (null >= 0 && null < STDERR_FILENO)
		null = dup(null);
	if (null > STDERR_FILENO)
		close(null);
	return null < 0 ? error_errno(err, "/dev/null") : 0;
}

/* Their names sort in the order in which they need each other. */
static int load_modules(struct error *err)
{
	auto_strings strings names = {0};
	if (dir_list(&names, MODULE_DIR, err) < 0)
		return -1;
	vec_each (name, &names) {
		auto_free char *path = xformat(MODULE_DIR "/%s", *name);
		auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
		/* ENODEV: an accelerator for instructions that this processor lacks. */
		if (fd < 0 || (syscall(SYS_finit_module, fd, "", 0) < 0 && errno != ENODEV))
			return error_errno(err, "loading %s", path);
	}
	auto_close int lock = open("/proc/sys/kernel/modules_disabled", O_WRONLY | O_CLOEXEC);
	if (lock < 0 || write(lock, "1", 1) != 1)
		return error_errno(err, "disabling modules");
	return path_remove(MODULE_DIR, err);
}

int boot(struct error *err)
{
	if (remount_root(err) < 0 || mount_kernel_views(err) < 0)
		return -1;
	return load_modules(err);
}

#include "sandbox/guest/jail.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "sandbox/guest/scratch.h"
#include "sandbox/guest/transport.h"

#define TOOLCHAIN_DIR "/toolchain"
#define ROOT_DIR "/jail"
#define INERT (MS_NOSUID | MS_NODEV)

static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
				      "/dev/urandom"};
static const char *const links[][2] = {
	{"/dev/fd", "/proc/self/fd"},       {"/dev/stdin", "/proc/self/fd/0"},
	{"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"},
	{"/dev/ptmx", "pts/ptmx"},
};

int jail_mount_toolchain(struct error *err)
{
	if (dir_create(TOOLCHAIN_DIR, 0700, err) < 0 || dir_create(ROOT_DIR, 0700, err) < 0)
		return -1;
	if (mount(drive_device(DRIVE_TOOLCHAIN), TOOLCHAIN_DIR, "erofs", MS_RDONLY | INERT, NULL) <
	    0)
		return error_errno(err, "mounting the toolchain image");
	return 0;
}

void jail_unmount_toolchain(void)
{
	umount2(TOOLCHAIN_DIR, MNT_DETACH);
}

/* Shows `source` + `path` at `path`; a bind keeps its source's flags. What is absent stays so. */
static int show(const char *source, const char *path, struct error *err)
{
	auto_free char *from = xformat("%s%s", source, path), *to = xformat(ROOT_DIR "%s", path);
	auto_free char *parent = path_parent(to);
	struct stat status;
	if (lstat(from, &status) < 0)
		return 0;
	if (dir_create(S_ISDIR(status.st_mode) ? to : parent, 0755, err) < 0)
		return -1;
	if (S_ISLNK(status.st_mode)) {
		auto_free char *target = xcalloc(1, (size_t)status.st_size + 1);
		return readlink(from, target, (size_t)status.st_size) < 0 ||
				       (symlink(target, to) < 0 && errno != EEXIST)
			       ? error_errno(err, "%s", path)
			       : 0;
	}
	if (!S_ISDIR(status.st_mode))
		mknod(to, S_IFREG, 0);
	return mount(from, to, NULL, MS_BIND, NULL) < 0 ? error_errno(err, "showing %s", path) : 0;
}

static int mount_new(const char *type, const char *target, unsigned long flags, const char *options,
		     struct error *err)
{
	if (dir_create(target, 0755, err) < 0)
		return -1;
	return mount(type, target, type, flags, options) < 0
		       ? error_errno(err, "mounting %s", target)
		       : 0;
}

static int show_kernel(struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		if (show("", devices[i], err) < 0)
			return -1;
	for (size_t i = 0; i < COUNT_OF(links); i++) {
		auto_free char *link = xformat(ROOT_DIR "%s", links[i][0]);
		if (symlink(links[i][1], link) < 0)
			return error_errno(err, "%s", link);
	}
	if (mount_new("devpts", ROOT_DIR "/dev/pts", MS_NOSUID | MS_NOEXEC, "ptmxmode=666", err) <
	    0)
		return -1;
	return mount_new("proc", ROOT_DIR "/proc", INERT | MS_NOEXEC, "hidepid=invisible", err);
}

int jail_enter(const struct policy *policy, struct error *err)
{
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return error_errno(err, "making the mounts private");
	if (mount_new("tmpfs", ROOT_DIR, INERT, "mode=755", err) < 0 || show_kernel(err) < 0)
		return -1;
	json_each (path, json_at(policy->commands, "read_only"))
		if (show(TOOLCHAIN_DIR, json_string_value(path), err) < 0)
			return -1;
	json_each (path, json_at(policy->commands, "writable"))
		if (show(SCRATCH_DIR, json_string_value(path), err) < 0)
			return -1;
	if (chdir(ROOT_DIR) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    umount2(".", MNT_DETACH) < 0 ||
	    mount(NULL, "/", NULL, MS_REMOUNT | MS_RDONLY | INERT, NULL) < 0 ||
	    chdir(POLICY_WORK_DIR) < 0)
		return error_errno(err, "entering the command's root");
	return 0;
}

int jail_lock(const struct policy *policy, struct error *err)
{
	auto_vec VEC(struct confine_path) paths = {0};
	vec_push(&paths, (struct confine_path){"/", CONFINE_LIST});
	vec_push(&paths, (struct confine_path){"/proc", CONFINE_READ});
	vec_push(&paths, (struct confine_path){"/dev", CONFINE_READ | CONFINE_WRITE});
	json_each (path, json_at(policy->commands, "read_only"))
		vec_push(&paths, (struct confine_path){json_string_value(path),
						       CONFINE_READ | CONFINE_EXECUTE});
	json_each (path, json_at(policy->commands, "writable"))
		vec_push(&paths,
			 (struct confine_path){json_string_value(path),
					       CONFINE_READ | CONFINE_WRITE | CONFINE_EXECUTE});
	return confine_files(paths.items, paths.len, err);
}

#include "sandbox/backend/isolation.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "sandbox/backend/vmm.h"

#define NAMESPACES (CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)
/* The new root is put together here: a folder that always exists and holds nothing we need. */
#define STAGE "/sys"
#define LAST_KNOWN_CALL 450 /* of Linux 6.1 */
#define NOBODY 65534
#define KVM_DEVICE "/dev/kvm"

/* Not all of /usr, where an operator may keep data. */
static const char *const system_paths[] = {
	"/usr/bin",
	"/usr/lib",
	"/usr/lib64",
	"/usr/share/qemu",
	"/usr/share/seabios",
	"/usr/local/lib",
	"/usr/local/share/qemu",
	"/lib",
	"/lib64",
	"/etc/ld.so.cache",
	"/dev/urandom",
};

static int write_text(const char *path, const char *text, struct error *err)
{
	auto_close int fd = open(path, O_WRONLY | O_CLOEXEC);
	return fd < 0 || write(fd, text, strlen(text)) < 0 ? error_errno(err, "%s", path) : 0;
}

/* `user` belongs to no account. A container may not have it, and then nobody will do. */
static int leave_root(uid_t user, bool kvm, bool *own_user, struct error *err)
{
	struct stat device;
	size_t groups = kvm && stat(KVM_DEVICE, &device) == 0 && device.st_gid != 0;
	if (setgroups(groups, groups ? &device.st_gid : NULL) < 0)
		return error_errno(err, "leaving root's groups");
	*own_user = setgid(user) == 0 && setuid(user) == 0;
	if (!*own_user && (setgid(NOBODY) < 0 || setuid(NOBODY) < 0))
		return error_errno(err, "leaving root");
	return 0;
}

/* A change of user makes the kernel forget this, so it comes after. */
static int die_with(int parent, struct error *err)
{
	struct pollfd gone = {parent, POLLIN, 0};
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || poll(&gone, 1, 0) != 0)
		return error_set(err, ERR_SYSTEM, "the VMM's parent has gone");
	return 0;
}

static int watch(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

static int enter_as_user(struct error *err)
{
	auto_free char *users = xformat("%u %u 1", geteuid(), geteuid());
	auto_free char *groups = xformat("%u %u 1", getegid(), getegid());
	if (prctl(PR_SET_DUMPABLE, 1) < 0 || unshare(CLONE_NEWUSER | NAMESPACES) < 0)
		return error_errno(err, "making a user namespace");
	if (write_text("/proc/self/setgroups", "deny", err) < 0 ||
	    write_text("/proc/self/uid_map", users, err) < 0)
		return -1;
	return write_text("/proc/self/gid_map", groups, err);
}

/* Returns in a child. The caller only waits for it, and ends as it does. */
static int continue_in_child(struct error *err)
{
	pid_t child = fork();
	if (child <= 0)
		return child < 0 ? error_errno(err, "forking") : 0;
	closefrom(0);
	int status = 0;
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		_exit(EXIT_FAILURE);
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static int make_read_only(const char *path, struct error *err)
{
	/* A user namespace may not drop the flags that it inherited. The two sets share numbers. */
	struct statvfs mounted;
	if (statvfs(path, &mounted) < 0 || mount(NULL, path, NULL,
						 MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID |
							 (mounted.f_flag & (ST_NODEV | ST_NOEXEC)),
						 NULL) < 0)
		return error_errno(err, "making %s read-only", path);
	return 0;
}

/* Shows `path`, if it exists, at the same place in the new root. Root gets device nodes of its own,
 * which the VMM's user may open whatever the host's allow. */
static int expose(const char *path, bool is_root, struct error *err)
{
	auto_free char *target = xformat(STAGE "%s", path);
	auto_free char *parent = path_parent(target);
	struct stat status;
	if (stat(path, &status) < 0 || access(target, F_OK) == 0)
		return 0;
	if (dir_create(parent, 0755, err) < 0)
		return -1;
	if (is_root && S_ISCHR(status.st_mode) &&
	    mknod(target, S_IFCHR | 0666, status.st_rdev) == 0)
		return 0;
	if ((S_ISDIR(status.st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG | 0644, 0)) <
		    0 ||
	    mount(path, target, NULL, MS_BIND | MS_REC, NULL) < 0)
		return error_errno(err, "mounting %s", path);
	return make_read_only(target, err);
}

static int mount_own_folders(const struct isolation *wanted, struct error *err)
{
	unsigned long inert = MS_NOSUID | MS_NODEV | MS_NOEXEC;
	/* For /proc/self/fd. A container that masks parts of /proc allows no new one. */
	if (mkdir(STAGE "/proc", 0755) < 0 ||
	    (mount("proc", STAGE "/proc", "proc", inert, "subset=pid") < 0 &&
	     mount("/proc", STAGE "/proc", NULL, MS_BIND | MS_REC, NULL) < 0))
		return error_errno(err, "mounting /proc");
	auto_free char *options = xformat("mode=777,nr_inodes=16,size=%llu",
					  (unsigned long long)wanted->exchange_bytes);
	if (wanted->exchange_bytes &&
	    (mkdir(STAGE VMM_EXCHANGE_DIR, 0755) < 0 ||
	     mount("exchange", STAGE VMM_EXCHANGE_DIR, "tmpfs", inert, options) < 0))
		return error_errno(err, "mounting " VMM_EXCHANGE_DIR);
	return 0;
}

static int change_root(const struct isolation *wanted, bool is_root, struct error *err)
{
	umask(0);
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
	    mount("root", STAGE, "tmpfs", MS_NOSUID, "mode=755") < 0)
		return error_errno(err, "making a root");
	for (size_t i = 0; i < COUNT_OF(system_paths); i++)
		if (expose(system_paths[i], is_root, err) < 0)
			return -1;
	if (expose("/dev/null", is_root, err) < 0 ||
	    (wanted->kvm && expose(KVM_DEVICE, is_root, err) < 0) ||
	    (wanted->program && expose(wanted->program, is_root, err) < 0) ||
	    mount_own_folders(wanted, err) < 0)
		return -1;
	if (chdir(STAGE) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    umount2(".", MNT_DETACH) < 0 || chdir("/") < 0)
		return error_errno(err, "changing the root");
	return make_read_only("/", err);
}

int isolation_enter(const struct isolation *wanted, bool *own_user, struct error *err)
{
	uid_t user = VMM_FIRST_USER + (uid_t)getpid();
	auto_close int launcher = watch(getppid());
	auto_close int self = watch(getpid());
	bool is_root = geteuid() == 0 && wanted->namespaces && unshare(NAMESPACES) == 0;
	*own_user = false;
	if (!is_root && geteuid() == 0 && leave_root(user, wanted->kvm, own_user, err) < 0)
		return -1;
	if (!is_root && wanted->namespaces && enter_as_user(err) < 0)
		return -1;
	*own_user = *own_user || wanted->namespaces;
	if (die_with(launcher, err) < 0)
		return -1;
	if (!wanted->namespaces)
		return 0;
	if (continue_in_child(err) < 0 || change_root(wanted, is_root, err) < 0 ||
	    (is_root && leave_root(user, wanted->kvm, own_user, err) < 0))
		return -1;
	/* This is process 1 of the namespace, and all else there dies with it. The VMM is its
	 * child, because it could untie itself from its own parent. */
	return die_with(self, err) < 0 ? -1 : continue_in_child(err);
}

/* Landlock neither restricts files in memory nor takes rules about them. */
static bool is_on_a_file_system(const char *link, int fd)
{
	struct stat status;
	auto_free char *start = xcalloc(1, sizeof("/memfd:"));
	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	       readlink(link, start, strlen("/memfd:")) > 0 && !text_equal(start, "/memfd:");
}

static int lock_files(const struct isolation *wanted, struct error *err)
{
	auto_vec VEC(struct confine_path) paths = {0};
	auto_strings strings links = {0};
	unsigned read_write = CONFINE_READ | CONFINE_WRITE;
	for (size_t i = 0; i < COUNT_OF(system_paths); i++)
		vec_push(&paths,
			 (struct confine_path){system_paths[i], CONFINE_READ | CONFINE_EXECUTE});
	vec_push(&paths, (struct confine_path){wanted->program, CONFINE_READ | CONFINE_EXECUTE});
	vec_push(&paths, (struct confine_path){"/dev/null", read_write});
	if (wanted->kvm)
		vec_push(&paths, (struct confine_path){KVM_DEVICE, read_write});
	if (wanted->exchange_bytes)
		vec_push(&paths, (struct confine_path){VMM_EXCHANGE_DIR, read_write});
	for (int fd = VMM_FIRST_FD, flags; (flags = fcntl(fd, F_GETFL)) >= 0; fd++) {
		const char *link = *vec_push(&links, xformat("/proc/self/fd/%d", fd));
		if (is_on_a_file_system(link, fd))
			vec_push(&paths, (struct confine_path){link, (flags & O_ACCMODE) == O_RDWR
									     ? read_write
									     : CONFINE_READ});
	}
	return confine_files(paths.items, paths.len, err);
}

/* A list of refusals cannot name calls that libseccomp does not know yet, such as fchmodat2 and
 * setxattrat. Programs fall back to older ones. */
static int hide_newer_calls(struct error *err)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN_CALL, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	return confine_install(&(struct buf){.data = (char *)steps, .len = sizeof(steps)}, err);
}

int isolation_lock(const struct isolation *wanted, struct error *err)
{
	/* It may not reach out, leave the process group by which it is killed, or change a file's
	 * attributes, which Landlock does not guard. Only Firecracker makes sockets, in a network
	 * namespace with nothing in it. */
	/* clang-format off */
	const char *refused[] = {
		"connect", "setsid", "setpgid", "kill", "truncate", "chmod", "fchmod", "fchmodat",
		"chown", "fchown", "lchown", "fchownat", "setxattr", "lsetxattr", "fsetxattr",
		"removexattr", "lremovexattr", "fremovexattr", "utime", "utimes", "futimesat",
		"utimensat", wanted->exchange_bytes ? NULL : "socket", NULL,
	};
	/* clang-format on */
	if (lock_files(wanted, err) < 0 || hide_newer_calls(err) < 0)
		return -1;
	return confine_calls_block(refused, err);
}

#include "base/process/confine.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define REFUSE SCMP_ACT_ERRNO(EPERM)
/* Libraries fall back to an older call only when the newer seems absent. */
#define PRETEND_ABSENT SCMP_ACT_ERRNO(ENOSYS)
/* The kernel ignores the upper half of an int argument, so a rule must too. */
#define INT_IS(position, value) SCMP_CMP(position, SCMP_CMP_MASKED_EQ, 0xffffffffU, value)
#define NAMESPACE_FLAGS                                                                \
	(CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | \
	 CLONE_NEWPID | CLONE_NEWNET)
#define BINARY_TREE_LOOKUP 2

/* clang-format off */
static const char *const basic_calls[] = {
	"brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "futex", "sched_yield",
	"read", "readv", "pread64", "write", "writev", "pwrite64", "lseek", "close", "fstat", "newfstatat",
	"recvfrom", "recvmsg", "sendto", "sendmsg", "shutdown", "poll", "ppoll", "select", "pselect6",
	"clock_gettime", "clock_getres", "gettimeofday", "time", "nanosleep", "clock_nanosleep", "getrandom",
	"getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrusage", "sysinfo", "uname",
	"sched_getaffinity", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
	"restart_syscall", "exit", "exit_group", NULL,
};
static const char *const read_file_calls[] = {
	"stat", "lstat", "statx", "fstatfs", "access", "faccessat", "faccessat2",
	"readlink", "readlinkat", "getdents64", "getcwd", "fadvise64", "dup", "dup2", "dup3", NULL,
};
static const char *const write_file_calls[] = {
	"mkdir", "mkdirat", "rmdir", "unlink", "unlinkat", "rename", "renameat", "renameat2", "link",
	"linkat", "ftruncate", "fallocate", "fsync", "fdatasync", "flock", "fchmod", "umask", NULL,
};
static const char *const network_calls[] = {
	"connect", "getsockopt", "setsockopt", "getsockname", "getpeername", "sendmmsg", "pipe2",
	"eventfd2", NULL,
};
static const char *const thread_calls[] = {"set_robust_list", "rseq", NULL};
static const char *const blocked_calls[] = {
	"unshare", "setns", "mount", "umount2", "pivot_root", "chroot", "move_mount", "open_tree", "fsopen",
	"fsconfig", "fsmount", "fspick", "mount_setattr", "open_by_handle_at", "swapon", "swapoff", "quotactl",
	"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot",
	"bpf", "perf_event_open", "userfaultfd", "fanotify_init", "syslog", "acct", "iopl", "ioperm",
	"ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "pidfd_getfd", "kcmp",
	"add_key", "request_key", "keyctl", "settimeofday", "clock_settime", "modify_ldt", NULL,
};
static const char *const absent_calls[] = {
	"clone3", "openat2", "io_uring_setup", "io_uring_enter", "io_uring_register", NULL,
};
/* clang-format on */

/* Remembers the first failure, so that rules can be listed without a check after each. */
struct filter {
	scmp_filter_ctx context;
	int failure;
};

static void note(struct filter *filter, int result)
{
	if (!filter->failure)
		filter->failure = result;
}

static void add_names(struct filter *filter, uint32_t action, const char *const *names)
{
	for (; names && *names; names++)
		note(filter, seccomp_rule_add(filter->context, action,
					      seccomp_syscall_resolve_name(*names), 0));
}

static void add_when(struct filter *filter, uint32_t action, int call,
		     struct scmp_arg_cmp condition)
{
	note(filter, seccomp_rule_add_array(filter->context, action, call, 1, &condition));
}

/* Landlock asks no right for access mode 3, nor before version 3 for truncation. So only an open
 * that it checks as a write may truncate. These add rules for the checked modes, or for the rest.
 */
static void add_open_modes(struct filter *filter, uint32_t action, bool checked)
{
	for (unsigned number = 0; number < 2 * (O_ACCMODE + 1); number++) {
		unsigned access = number & O_ACCMODE,
			 mode = access | (number > O_ACCMODE ? O_TRUNC : 0);
		if (checked != (access != O_ACCMODE && mode != (O_RDONLY | O_TRUNC)))
			continue;
		add_when(filter, action, SCMP_SYS(open),
			 SCMP_CMP(1, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, mode));
		add_when(filter, action, SCMP_SYS(openat),
			 SCMP_CMP(2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, mode));
	}
}

static int export(struct buf *program, scmp_filter_ctx context, struct error *err)
{
	auto_close int fd = memfd_create("filter", MFD_CLOEXEC);
	if (fd < 0 || seccomp_export_bpf(context, fd) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_errno(err, "compiling the system call filter");
	*program = BUF_INIT(BPF_MAXINSNS * sizeof(struct sock_filter));
	return buf_read_all(program, fd, err);
}

/* Without a `program` it is installed at once, which needs no file, and so works under a filter. */
static int compile(struct buf *program, struct filter *filter, struct error *err)
{
	note(filter,
	     seccomp_attr_set(filter->context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
	note(filter,
	     seccomp_attr_set(filter->context, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE_LOOKUP));
	if (!filter->failure && !program)
		filter->failure = seccomp_load(filter->context);
	errno = -filter->failure;
	int result = 0;
	if (filter->failure)
		result = error_errno(err, "making the system call filter");
	else if (program)
		result = export(program, filter->context, err);
	seccomp_release(filter->context);
	return result;
}

int confine_install(const struct buf *program, struct error *err)
{
	const struct sock_fprog filter = {
		(unsigned short)(program->len / sizeof(struct sock_filter)),
		(struct sock_filter *)program->data};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0)
		return error_errno(err, "installing the system call filter");
	return 0;
}

static void allow_basics(struct filter *filter)
{
	static const int file_controls[] = {F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC};
	add_names(filter, SCMP_ACT_ALLOW, basic_calls);
	for (size_t i = 0; i < COUNT_OF(file_controls); i++)
		add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl),
			 INT_IS(1, (unsigned)file_controls[i]));
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), INT_IS(0, (unsigned)getpid()));
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), SCMP_CMP(2, SCMP_CMP_EQ, 0));
}

static void allow_network(struct filter *filter)
{
	add_names(filter, SCMP_ACT_ALLOW, network_calls);
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), INT_IS(0, AF_INET));
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), INT_IS(0, AF_INET6));
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), INT_IS(1, FIONREAD));
	/* Unlike a datagram pair, a stream pair cannot be pointed at another process's socket. */
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(socketpair),
		 SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xf, SOCK_STREAM));
}

static void allow_threads(struct filter *filter)
{
	add_names(filter, SCMP_ACT_ALLOW, thread_calls);
	add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone),
		 SCMP_CMP(0, SCMP_CMP_MASKED_EQ, CLONE_THREAD | NAMESPACE_FLAGS, CLONE_THREAD));
}

int confine_compile_allow(struct buf *program, unsigned groups, const char *const *extra,
			  struct error *err)
{
	struct filter filter = {.context = seccomp_init(REFUSE)};
	if (!filter.context)
		return error_set(err, ERR_SYSTEM, "this kernel has no system call filters");
	allow_basics(&filter);
	if (groups & (CONFINE_CALLS_READ_FILES | CONFINE_CALLS_WRITE_FILES)) {
		add_names(&filter, SCMP_ACT_ALLOW, read_file_calls);
		add_open_modes(&filter, SCMP_ACT_ALLOW, true);
	}
	if (groups & CONFINE_CALLS_WRITE_FILES)
		add_names(&filter, SCMP_ACT_ALLOW, write_file_calls);
	if (groups & CONFINE_CALLS_NETWORK)
		allow_network(&filter);
	if (groups & CONFINE_CALLS_THREADS)
		allow_threads(&filter);
	add_names(&filter, SCMP_ACT_ALLOW, extra);
	add_names(&filter, PRETEND_ABSENT, absent_calls);
	return compile(program, &filter, err);
}

static void block_socket_families(struct filter *filter)
{
	for (unsigned family = 0; family < AF_NETLINK; family++)
		if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
			add_when(filter, REFUSE, SCMP_SYS(socket), INT_IS(0, family));
	add_when(filter, REFUSE, SCMP_SYS(socket), SCMP_CMP(0, SCMP_CMP_GT, AF_NETLINK));
	note(filter,
	     seccomp_rule_add(filter->context, REFUSE, SCMP_SYS(socket), 2, INT_IS(0, AF_NETLINK),
			      SCMP_CMP(2, SCMP_CMP_NE, NETLINK_ROUTE)));
}

int confine_compile_block(struct buf *program, const char *const *extra, struct error *err)
{
	struct filter filter = {.context = seccomp_init(SCMP_ACT_ALLOW)};
	if (!filter.context)
		return error_set(err, ERR_SYSTEM, "this kernel has no system call filters");
	add_names(&filter, REFUSE, blocked_calls);
	add_names(&filter, REFUSE, extra);
	add_names(&filter, PRETEND_ABSENT, absent_calls);
	for (uint32_t flag = 1; flag; flag <<= 1)
		if (flag & NAMESPACE_FLAGS)
			add_when(&filter, REFUSE, SCMP_SYS(clone),
				 SCMP_CMP(0, SCMP_CMP_MASKED_EQ, flag, flag));
	add_when(&filter, REFUSE, SCMP_SYS(ioctl), INT_IS(1, TIOCSTI));
	block_socket_families(&filter);
	add_open_modes(&filter, REFUSE, false);
	return compile(program, &filter, err);
}

int confine_calls_allow(unsigned groups, const char *const *extra, struct error *err)
{
	return confine_compile_allow(NULL, groups, extra, err);
}

int confine_calls_block(const char *const *extra, struct error *err)
{
	return confine_compile_block(NULL, extra, err);
}

#include "base/process/confine.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Test builds, whose shadow memory fits under no limit on address space. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITISED
#endif

/* Newer than the oldest headers that we build with. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_IOCTL_DEVICE (1ULL << 15)
#define SCOPE_SOCKETS_AND_SIGNALS 3ULL

#define ACCESS_FIRST_VERSION (ACCESS_REFER - 1)
#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_WRITE                                                                 \
	(LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |             \
	 LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |              \
	 LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |                \
	 LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM | ACCESS_REFER | \
	 ACCESS_TRUNCATE | ACCESS_IOCTL_DEVICE)
#define ACCESS_ON_FILES                                               \
	(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_WRITE_FILE | \
	 LANDLOCK_ACCESS_FS_READ_FILE | ACCESS_TRUNCATE | ACCESS_IOCTL_DEVICE)

struct ruleset {
	uint64_t files, network, scopes;
};

const struct confine_path confine_network_paths[] = {
	{"/etc/hosts", CONFINE_READ},
	{"/etc/host.conf", CONFINE_READ},
	{"/etc/resolv.conf", CONFINE_READ},
	{"/etc/nsswitch.conf", CONFINE_READ},
	{"/etc/gai.conf", CONFINE_READ},
	{"/etc/ld.so.cache", CONFINE_READ},
	{"/etc/ssl/certs", CONFINE_READ},
	{"/etc/ssl/openssl.cnf", CONFINE_READ},
	{"/etc/pki/tls/certs", CONFINE_READ},
	{"/etc/pki/ca-trust", CONFINE_READ},
	{"/usr/share/ca-certificates", CONFINE_READ},
	{"/usr/local/share/ca-certificates", CONFINE_READ},
	{"/usr/lib", CONFINE_READ},
	{"/usr/lib64", CONFINE_READ},
	{"/lib", CONFINE_READ},
};
const size_t confine_network_path_count = COUNT_OF(confine_network_paths);

static int lower_limit(int resource, uint64_t value)
{
	struct rlimit limit;
	if (getrlimit(resource, &limit) < 0)
		return -1;
	limit.rlim_cur = limit.rlim_max = MIN_OF(value, limit.rlim_max);
	return setrlimit(resource, &limit);
}

int confine_limits(const struct confine_limits *limits, struct error *err)
{
	const struct {
		int resource;
		uint64_t value;
	} wanted[] = {
#ifndef SANITISED
		{RLIMIT_AS, limits->address_space_bytes},
#endif
		{RLIMIT_CPU, limits->cpu_seconds},        {RLIMIT_FSIZE, limits->file_bytes},
		{RLIMIT_NOFILE, limits->open_files},      {RLIMIT_NPROC, limits->processes},
	};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || lower_limit(RLIMIT_CORE, 0) < 0)
		return error_errno(err, "giving up privileges");
	for (size_t i = 0; i < COUNT_OF(wanted); i++)
		if (wanted[i].value && lower_limit(wanted[i].resource, wanted[i].value) < 0)
			return error_errno(err, "setting a resource limit");
	return 0;
}

int confine_landlock_abi(void)
{
	long version =
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	return version < 0 ? 0 : (int)version;
}

static struct ruleset known_rights(int abi)
{
	return (struct ruleset){
		.files = ACCESS_FIRST_VERSION | (abi >= 2 ? ACCESS_REFER : 0) |
			 (abi >= 3 ? ACCESS_TRUNCATE : 0) | (abi >= 5 ? ACCESS_IOCTL_DEVICE : 0),
		.scopes = abi >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0,
	};
}

static int grant_path(int ruleset, uint64_t known, const struct confine_path *grant,
		      struct error *err)
{
	auto_close int fd = open(grant->path, O_PATH | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
		return 0;
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno(err, "%s", grant->path);

	uint64_t rights = (grant->access & CONFINE_READ ? ACCESS_READ : 0) |
			  (grant->access & CONFINE_WRITE ? ACCESS_WRITE : 0) |
			  (grant->access & CONFINE_LIST ? LANDLOCK_ACCESS_FS_READ_DIR : 0) |
			  (grant->access & CONFINE_EXECUTE ? LANDLOCK_ACCESS_FS_EXECUTE : 0);
	if (!S_ISDIR(status.st_mode))
		rights &= ACCESS_ON_FILES;
	struct landlock_path_beneath_attr rule = {.allowed_access = rights & known,
						  .parent_fd = fd};
	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
		return error_errno(err, "granting %s", grant->path);
	return 0;
}

int confine_files(const struct confine_path *paths, size_t count, struct error *err)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "giving up privileges");
	int abi = confine_landlock_abi();
	if (!abi)
		return 0;

	struct ruleset known = known_rights(abi);
	auto_close int ruleset =
		(int)syscall(SYS_landlock_create_ruleset, &known, sizeof(known), 0);
	if (ruleset < 0)
		return error_errno(err, "creating a Landlock ruleset");
	for (size_t i = 0; i < count; i++)
		if (grant_path(ruleset, known.files, &paths[i], err) < 0)
			return -1;
#ifdef SANITISED
	/* The sanitiser reads its own memory map to print a report. */
	if (grant_path(ruleset, known.files, &(struct confine_path){"/proc/self", CONFINE_READ},
		       err) < 0)
		return -1;
#endif
	if (syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return error_errno(err, "applying Landlock");
	return 0;
}

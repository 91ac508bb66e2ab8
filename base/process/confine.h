/* Steps by which a process gives up rights for good, for itself and all it starts. Call them while
 * it has one thread, in this order: limits, files, system calls. Each sets no_new_privs. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

/* A zero leaves that limit alone. Core dumps are always switched off. */
struct confine_limits {
	uint64_t address_space_bytes; /* not applied under AddressSanitizer, which maps terabytes */
	uint64_t cpu_seconds;
	uint64_t file_bytes;
	uint64_t open_files;
	uint64_t processes; /* counted for the whole user, and not at all for root */
};

MUST_CHECK int confine_limits(const struct confine_limits *limits, struct error *err);

enum confine_access {
	CONFINE_READ = 1,
	CONFINE_WRITE = 2, /* also create, rename and remove, but never a device node */
	CONFINE_EXECUTE = 4,
	CONFINE_LIST = 8, /* only the names in folders */
};

/* A file, or a folder with all beneath it. One that does not exist grants nothing. */
struct confine_path {
	const char *path;
	unsigned access;
};

/* The kernel's Landlock version, or 0 when it has none. */
int confine_landlock_abi(void);
/* Denies every path not listed; open descriptors stay usable. From version 6 it also denies signals
 * and abstract sockets that lead outside. Does nothing without Landlock: probe, and say so. */
MUST_CHECK int confine_files(const struct confine_path *paths, size_t count, struct error *err);
/* What a TLS client reads: resolver settings, certificates and the libraries loaded on demand. */
extern const struct confine_path confine_network_paths[];
extern const size_t confine_network_path_count;

/* Always allowed: memory, clocks, randomness, signals to itself, exit, and reading, writing and
 * polling the descriptors that it has. */
enum confine_calls {
	CONFINE_CALLS_READ_FILES = 1,  /* open, stat, list; Landlock decides which, and how */
	CONFINE_CALLS_WRITE_FILES = 2, /* create, rename, remove, sync, lock */
	CONFINE_CALLS_NETWORK = 4,     /* outgoing IPv4 and IPv6; no Unix socket can be connected */
	CONFINE_CALLS_THREADS = 8,
};

/* Allows the `groups` and the NULL-terminated `extra` calls (or NULL). Any other fails with EPERM,
 * and one made for another architecture kills the process. */
MUST_CHECK int confine_calls_allow(unsigned groups, const char *const *extra, struct error *err);
/* For programs that we did not write: refuses namespaces, mounts, modules, kexec, bpf, tracing,
 * keyrings, io_uring and every socket family but Unix, IP and routing netlink, and the `extra`. */
MUST_CHECK int confine_calls_block(const char *const *extra, struct error *err);

/* The same two filters in two steps, for one that many children will install. The caller releases
 * *program. Only the compiling process may signal itself, unless `extra` has "tgkill". */
MUST_CHECK int confine_compile_allow(struct buf *program, unsigned groups, const char *const *extra,
				     struct error *err);
MUST_CHECK int confine_compile_block(struct buf *program, const char *const *extra,
				     struct error *err);
MUST_CHECK int confine_install(const struct buf *program, struct error *err);

/* The steps by which the launcher's child gives up the host before it becomes a VMM. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

struct isolation {
	const char *program;
	bool kvm;
	bool namespaces;
	/* With namespaces, the size of a writable tmpfs at VMM_EXCHANGE_DIR; 0 for none. */
	uint64_t exchange_bytes;
};

/* Leaves root and, if asked, enters new namespaces whose root holds only the program and the
 * system's libraries. It then returns in a child, for which the calling process only waits.
 * *own_user says whether the kernel now counts our processes apart from all others. */
MUST_CHECK int isolation_enter(const struct isolation *wanted, bool *own_user, struct error *err);
/* Denies, with Landlock, every path but those and the files behind the descriptors from
 * VMM_FIRST_FD on, each as it is open; then installs the system call filter. */
MUST_CHECK int isolation_lock(const struct isolation *wanted, struct error *err);

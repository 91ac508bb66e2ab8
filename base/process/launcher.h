/* The launcher spawns every child of the host. It is forked before any thread or secret exists, so
 * a child inherits neither, and it kills all its children when the orchestrator goes away. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

#include "base/cancel.h"

#define LAUNCHER_FIRST_FD 3
#define LAUNCHER_MAX_FDS 32

/* Something a child can be. It starts in a session of its own, with no environment but PATH and the
 * sanitisers' options, /dev/null on descriptors 0 and 1, the host's stderr on 2, and the request's
 * descriptors from LAUNCHER_FIRST_FD on. Its exit status is what `main` returns. */
struct role {
	const char *name;
	int (*main)(int argc, char **argv); /* argv[0] names the role */
	/* Execute the program anew, for an address layout that says nothing about the
	 * orchestrator's. Set it for a role that parses hostile input itself. */
	bool reexecute;
};

struct spawn_request {
	const char *role;
	const char *const *args; /* NULL-terminated, or NULL; never a secret */
	const int *fds;          /* stay the caller's */
	size_t fd_count;
};

struct launcher;
struct child;

/* `tables` is a NULL-terminated list of role arrays, each ended by a NULL name. Call this first in
 * main(): it does not return in a process that was executed as a role. */
void launcher_enter_role(const struct role *const *tables, int argc, char **argv);
MUST_CHECK int launcher_start(struct launcher **out, const struct role *const *tables,
			      struct error *err);
/* Kills the remaining children and waits for the launcher. */
void launcher_stop(struct launcher *launcher);
DEFINE_CLEANUP(struct launcher *, launcher_stop)

/* Safe from any thread. The caller owns *out. */
MUST_CHECK int launcher_spawn(struct launcher *launcher, const struct spawn_request *request,
			      struct child **out, struct error *err);

/* Borrowed; polls readable once the child has ended. */
int child_fd(const struct child *child);
/* Gives the status as waitpid() does. */
MUST_CHECK int child_wait(struct child *child, int64_t deadline_ms, const struct cancel *cancel,
			  int *status, struct error *err);
/* Kills the child's process group if it still runs, and returns once that group is gone. */
void child_free(struct child *child);
DEFINE_CLEANUP(struct child *, child_free)

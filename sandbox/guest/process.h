/* What a child of the supervisor does first, whether it becomes the agent or a command. */
#pragma once
#include "base/wire/policy.h"

#define AGENT_USER 1000
#define COMMAND_USER 2000 /* "build" in the toolchain images */

/* Puts each descriptor at its position in the list, closes all others, and resets the signals.
 * Those from `first_private` on close at exec. An entry of -1 stays closed. */
MUST_CHECK int process_isolate(int *fds, int count, int first_private, struct error *err);
MUST_CHECK int process_leave_root(uid_t user, const struct policy_limits *limits,
				  struct error *err);

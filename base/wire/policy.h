/* What one sandbox may do. It is fixed at creation, and the same object feeds host and guest. */
#pragma once
#include "base/json.h"
#include "base/vec.h"

struct policy_limits {
	uint32_t memory_mib;
	uint32_t cpus;
	uint32_t timeout_ms; /* for one run */
	uint32_t report_kib;
	uint32_t log_kib;
	uint32_t scratch_mib; /* 0: the guest has only its memory to write to */
	uint32_t processes;
};

struct policy {
	char *agent; /* owned */
	struct policy_limits limits;
	json_t *egress; /* owned; as base/wire/egress.h describes it, or NULL for no destination */
	/* Owned; NULL when the agent runs none. Else {"max", "read_only", "writable"}: how many,
	 * the paths that they see of the toolchain, and the empty folders that they may write to.
	 * With "program", that built-in agent runs under this one's name. */
	json_t *commands;
};

#define POLICY_WORK_DIR "/work"
#define POLICY_HOME_DIR "/home/build"

/* The default limits, and no grant. */
void policy_init(struct policy *policy, const char *agent);
/* Lets the agent run commands. `settings` may replace the usual "max", "read_only" and "writable";
 * the work tree and the home folder are always writable. */
void policy_allow_commands(struct policy *policy, const json_t *settings);
/* ERR_INPUT for a bad name or path, or a limit out of range. */
MUST_CHECK int policy_check(const struct policy *policy, struct error *err);
/* A new object, which holds no secret. Equal policies give equal text. */
json_t *policy_to_json(const struct policy *policy);
/* The same without what only the host needs, such as where an endpoint leads. */
json_t *policy_for_guest(const struct policy *policy);
/* The caller releases *out. */
MUST_CHECK int policy_from_json(struct policy *out, const json_t *object, struct error *err);
void policy_release(struct policy *policy);
#define auto_policy __attribute__((cleanup(policy_release)))

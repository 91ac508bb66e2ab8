/* The agent as a confined process on the host, for writing rules on code that one trusts. It shares
 * the host's kernel, and is no boundary against hostile code. */
#pragma once
#include "sandbox/sandbox.h"

#define LOCAL_ROLE "local-agent"
#define LOCAL_REFUSAL                                                                          \
	"the local backend is no sandbox, and runs only for `bulkhead review --sandbox local " \
	"--trust-code`"

/* In the order of the agent's own descriptors. */
struct local_descriptors {
	int input, report, log, pack, delta;
};

struct local_backend {
	struct launcher *launcher;
	char *agent_path; /* owned */
};

/* ERR_DENIED unless the options ask for this backend by name and trust the code. */
MUST_CHECK int local_backend_init(struct local_backend *out, const struct sandbox_options *options,
				  const char *image_dir, struct error *err);
void local_backend_release(struct local_backend *backend);
/* The descriptors stay the caller's. */
MUST_CHECK int local_start(struct child **out, const struct local_backend *backend,
			   const struct policy *policy, const struct local_descriptors *fds,
			   struct error *err);

int local_main(int argc, char **argv);

/* Opens the image that an agent's commands run in, as the operator's `toolchains` settings allow.
 */
#pragma once
#include "server/review/review.h"

/* `wish` and the results are as in sandbox/toolchain/on_demand.h. A build is announced in the log.
 */
MUST_CHECK int toolchains_open(char **about, const struct review_host *host, const json_t *wish,
			       const struct cancel *cancel, struct error *err);

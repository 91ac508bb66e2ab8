/* Runs one worker to its end, and trusts nothing that it says. */
#pragma once
#include "git/cache.h"

/* The worker writes "pack" and "delta.part" in the claim's scan folder. Gives the caller its reply
 * once it is dead and the files are durable, or fails with the error that it reported. */
MUST_CHECK int supervise_worker(json_t **reply, struct launcher *launcher,
				const struct git_request *request, const struct cache_claim *claim,
				struct error *err);

/* Waiting for a forge that is down, or has told us to stop. */
#pragma once
#include "server/workflow/service.h"

/* How often to call outage_poll. */
int64_t outage_poll_ms(const struct service *service);

/* Whether a failure says that the forge is down, and not that something is amiss with one request.
 */
bool outage_is_cause(const struct error *failure);

/* While a forge is down, keeps a few of the steps that gave up on it trying. Once one gets through,
 * queues all the others again. */
MUST_CHECK int outage_poll(const struct service *service, struct forge *forge, struct error *err);

/* Takes over a rate limit that any node has met for the target's account, and tells of our own. */
MUST_CHECK int rate_limit_adopt(const struct service *service, const struct forge_target *target,
				struct error *err);
void rate_limit_share(const struct service *service, const struct forge_target *target);

/* Forges do not resend webhooks, so their open pull requests are compared with our reviews. */
#pragma once
#include "server/workflow/service.h"

/* Does a round if one is due and no other node has taken it, or in any case with `now`. */
MUST_CHECK int catch_up(const struct service *service, struct forge *forge, bool now,
			struct error *err);

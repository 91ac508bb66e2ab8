/* From an authenticated webhook to stored work. */
#pragma once
#include "server/workflow/service.h"

/* Returns once the delivery is on the disk, and lends a few words on what will come of it. */
MUST_CHECK int intake_accept(const char **outcome, const struct service *service,
			     struct forge *forge, const struct forge_event *event,
			     struct error *err);

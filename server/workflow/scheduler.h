/* Claims steps, runs each on a thread, and keeps their leases. */
#pragma once
#include "server/workflow/service.h"

/* Registers the node. Once it has, scheduler_run must follow. */
MUST_CHECK int scheduler_register(const struct service *service, struct error *err);
/* Returns once the service is stopping and every step has been finished or handed back. */
void scheduler_run(const struct service *service);

/* Ends long waits, and removes old history and old audit events. */
#pragma once
#include "server/workflow/service.h"

/* Works in short transactions, and may run on several nodes at once. */
MUST_CHECK int retention_apply(const struct service *service, struct error *err);

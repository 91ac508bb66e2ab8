/* The day's token budget, which all nodes share through the database. */
#pragma once
#include "server/workflow/service.h"

/* Borrows the service. */
struct token_ledger model_days_ledger(const struct service *service);

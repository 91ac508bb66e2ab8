/* The operator's listener: the console, and behind a bearer token /api/v1 and /metrics. */
#pragma once
#include "server/http/server.h"
#include "server/workflow/service.h"

MUST_CHECK int admin_start(struct http_server **out, struct service *service, struct error *err);

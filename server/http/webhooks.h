/* The listener that forges reach: POST /webhooks/NAME and GET /healthz. */
#pragma once
#include "server/http/server.h"
#include "server/workflow/service.h"

MUST_CHECK int webhooks_start(struct http_server **out, struct service *service, struct error *err);

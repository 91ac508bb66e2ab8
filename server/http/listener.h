/* The service's listeners, as its settings describe them. */
#pragma once
#include "server/http/server.h"
#include "server/workflow/service.h"

/* `section` is the object that holds `listen` and perhaps `tls`. The caller owns *out. */
MUST_CHECK int listener_start(struct http_server **out, const struct service *service,
			      const json_t *section, const struct http_routes *routes,
			      struct error *err);

/* Who is calling the admin API. Safe from any thread. */
#pragma once
#include "server/http/server.h"
#include "server/workflow/service.h"

/* Gives the caller {"name", "scope"} for a valid bearer token; otherwise fills the response and
 * gives NULL. An address that keeps guessing is refused for a while, whatever it sends. */
json_t *access_check(const struct service *service, const struct http_request *request,
		     struct http_response *response);
/* For an answer that lasts: whether the request's token, once accepted, is still valid. */
bool access_still_holds(const struct service *service, const struct http_request *request);

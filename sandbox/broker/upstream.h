/* The way out: the broker resolves a granted name itself, checks every address, and then connects
 * to those addresses only, or asks the operator's proxy. */
#pragma once
#include <curl/curl.h>

#include "base/json.h"

struct upstream {
	CURL *curl;
	struct curl_slist *addresses, *connect_to;
};

/* Prepares a handle for `url`, making no connection, and notes the route in `details`. Returns the
 * static reason for refusing, or NULL. Release `upstream` either way. */
const char *upstream_prepare(struct upstream *upstream, const json_t *policy,
			     const json_t *destination, const char *url, json_t *details);
void upstream_release(struct upstream *upstream);
#define auto_upstream __attribute__((cleanup(upstream_release)))

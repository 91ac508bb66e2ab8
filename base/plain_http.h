/* Credentials travel over http:// only on the operator's own network. */
#pragma once
#include <curl/curl.h>

#include "base/error.h"

/* If `url` is http://, the handle then uses no proxy and connects to no public address. Call it
 * after setting the proxy. An address that is refused is recorded in *refusal, which must outlive
 * the transfer; another address of the same name may still succeed. */
void plain_http_confine(CURL *curl, const char *url, struct error *refusal);

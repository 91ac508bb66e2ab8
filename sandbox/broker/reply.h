/* Relays an endpoint's reply to the guest as it arrives: decoded, without secrets, and chunked. */
#pragma once
#include <curl/curl.h>

#include "sandbox/broker/session.h"

/* Performs the request that `curl` holds. What fits of the reply's body is appended to `copy`. */
void reply_relay(const struct session *session, CURL *curl, bool head_only, struct buf *copy);
/* The same for a registry, with its links rewritten. A redirection is not relayed: the caller then
 * gets its URL to free, and else NULL. */
char *reply_relay_package(const struct session *session, CURL *curl, bool head_only);
/* The broker's own answer, as one line of text. */
void reply_refuse(const struct session *session, int status, const char *reason);

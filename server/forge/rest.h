/* HTTP requests over libcurl, from any thread. Redirects are never followed, and http:// reaches
 * no public address. */
#pragma once
#include "base/buf.h"
#include "base/cancel.h"
#include "base/map.h"

struct rest_client;

/* Call it before any thread starts. `ca_file` may be NULL. The caller owns the result. */
struct rest_client *rest_client_create(const char *ca_file, int64_t timeout_ms);
void rest_client_free(struct rest_client *client);

struct rest_request {
	const char *method, *url;
	const char *authorization; /* the header's value, or NULL */
	const char *json;          /* the body, or NULL */
	const char *unless_tag;    /* If-None-Match, or NULL */
	const char *proxy;         /* or NULL; the environment is never consulted */
	const struct cancel *cancel;
};

struct rest_response {
	long status;
	struct buf body;
	struct map headers; /* by lower-case name */
};

/* Succeeds on any answer. No answer is ERR_UNAVAILABLE, and an untrusted certificate ERR_DENIED.
 * The caller releases *out, even after an error. */
MUST_CHECK int rest_send(struct rest_client *client, const struct rest_request *request,
			 struct rest_response *out, struct error *err);
void rest_response_release(struct rest_response *response);
#define auto_rest_response __attribute__((cleanup(rest_response_release)))

/* `name` is in lower case. Borrowed; NULL when absent. */
const char *rest_response_header(const struct rest_response *response, const char *name);
/* -1 when absent or no number. */
int64_t rest_response_number(const struct rest_response *response, const char *name);
/* A header that holds a date, in milliseconds since the epoch; 0 when absent or malformed. */
int64_t rest_response_date(const struct rest_response *response, const char *name);

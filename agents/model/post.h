/* Plain HTTP to one of the host's endpoints, which adds the key and the TLS. */
#pragma once
#include "base/json.h"

struct posted {
	int status;
	int64_t retry_after_ms; /* or 0 */
	char *session;          /* an MCP server's id for it, or NULL */
	struct buf body;
};

void posted_release(struct posted *posted);
#define auto_posted __attribute__((cleanup(posted_release)))

/* `endpoint` has "host", "address" and "path". Release *out either way. */
MUST_CHECK int endpoint_post(struct posted *out, const json_t *endpoint, const char *headers,
			     const json_t *body, int64_t deadline_ms, struct error *err);

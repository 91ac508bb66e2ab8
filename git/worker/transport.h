/* Git's smart HTTP over libcurl. Debian's libgit2 speaks no TLS 1.3, never times out, and follows
 * redirects with the token; this sends every request to the one URL that the host gave. */
#pragma once
#include <curl/curl.h>
#include <git2/sys/transport.h>

#include "git/worker/worker.h"

struct transport {
	git_smart_subtransport subtransport;
	git_smart_subtransport_definition definition;
	CURL *curl;
	const char *url, *spool_dir; /* borrowed */
	int64_t bytes_left;
	struct error failure; /* more exact than what libgit2 makes of it */
	struct error refusal; /* see plain_http_confine */
};

/* `remote` is the job's, and must outlive the transport. `token` may be empty. */
MUST_CHECK int transport_init(struct transport *transport, const json_t *remote, const char *token,
			      int64_t byte_limit, struct error *err);
void transport_release(struct transport *transport);
#define auto_transport __attribute__((cleanup(transport_release)))

git_remote_callbacks transport_callbacks(struct transport *transport);
/* After libgit2 failed: the transport's own error if it had one. Returns -1. */
int transport_explain(struct transport *transport, struct error *err);

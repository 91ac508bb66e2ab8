/* An HTTP listener with limits on connections, bodies and time. Each request is handled on its
 * connection's thread, so a handler may block. */
#pragma once
#include "base/json.h"

struct http_server;

struct http_request {
	struct MHD_Connection *connection;
	const char *method, *path;
	struct buf body;
};

/* Appends more of a streamed body, waiting a second at most. False ends the stream. */
typedef bool http_stream_read(void *context, struct buf *out);

struct http_response {
	unsigned status;
	const char *content_type;
	const char *header, *header_value; /* one more, or NULL; static */
	struct buf body;
	http_stream_read *stream; /* instead of a body */
	int file_fd; /* or all that was written to this file, which is then closed; else -1 */
	void *stream_context; /* freed with free() */
};

struct http_routes {
	/* Sees the headers alone. Setting a status refuses the request, with its body unread. */
	void (*admit)(void *context, const struct http_request *request,
		      struct http_response *response);
	void (*handle)(void *context, const struct http_request *request,
		       struct http_response *response);
	void *context;
	size_t max_body_bytes;
};

struct http_endpoint {
	const char *address;             /* "HOST:PORT", "[IPV6]:PORT" or ":PORT" */
	const char *tls_chain, *tls_key; /* PEM; NULL for plain HTTP */
};

/* The caller owns *out. */
MUST_CHECK int http_server_start(struct http_server **out, const struct http_endpoint *endpoint,
				 const struct http_routes *routes, struct error *err);
/* Lets requests that are being handled have their answers first. */
void http_server_stop(struct http_server *server);
DEFINE_CLEANUP(struct http_server *, http_server_stop)
/* As bound, so with the real port where 0 was asked for. Borrowed. */
const char *http_server_address(const struct http_server *server);

/* Both lend their results, and give NULL for what is absent. */
const char *http_header(const struct http_request *request, const char *name);
const char *http_query(const struct http_request *request, const char *name);
/* The peer's, without its port. The caller frees it. */
char *http_client_address(const struct http_request *request);

void http_reply_json(struct http_response *response, unsigned status, const json_t *body);
/* An RFC 9457 problem. */
void http_reply_problem(struct http_response *response, unsigned status, const char *detail);
void http_reply_error(struct http_response *response, const struct error *err);
void http_reply_wrong_method(struct http_response *response, const char *allowed);

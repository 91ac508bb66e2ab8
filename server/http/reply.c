#include <microhttpd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "server/http/server.h"

void http_reply_json(struct http_response *response, unsigned status, const json_t *body)
{
	response->status = status;
	response->content_type = "application/json";
	buf_truncate(&response->body, 0);
	buf_add_json(&response->body, body);
	buf_add_char(&response->body, '\n');
}

void http_reply_problem(struct http_response *response, unsigned status, const char *detail)
{
	auto_free char *masked = log_mask(detail);
	auto_json json_t *problem =
		json_pack("{ss si so}", "title", MHD_get_reason_phrase_for(status), "status",
			  (int)status, "detail", json_clean_string(masked));
	http_reply_json(response, status, problem);
	response->content_type = "application/problem+json";
	if (status == MHD_HTTP_SERVICE_UNAVAILABLE) {
		response->header = MHD_HTTP_HEADER_RETRY_AFTER;
		response->header_value = "10";
	}
}

static unsigned status_of(enum error_kind kind)
{
	switch (kind) {
	case ERR_INPUT:
		return MHD_HTTP_BAD_REQUEST;
	case ERR_DENIED:
		return MHD_HTTP_UNAUTHORIZED;
	case ERR_NOT_FOUND:
		return MHD_HTTP_NOT_FOUND;
	case ERR_CONFLICT:
		return MHD_HTTP_CONFLICT;
	case ERR_LIMIT:
		return MHD_HTTP_CONTENT_TOO_LARGE;
	default:
		return MHD_HTTP_SERVICE_UNAVAILABLE;
	}
}

void http_reply_error(struct http_response *response, const struct error *err)
{
	http_reply_problem(response, status_of(err->kind), err->message);
}

void http_reply_wrong_method(struct http_response *response, const char *allowed)
{
	auto_free char *detail = xformat("use %s here", allowed);
	http_reply_problem(response, MHD_HTTP_METHOD_NOT_ALLOWED, detail);
	response->header = MHD_HTTP_HEADER_ALLOW;
	response->header_value = allowed;
}

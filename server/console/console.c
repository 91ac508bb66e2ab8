#include "server/console/console.h"

#include <microhttpd.h>

#include "base/alloc.h"
#include "base/embed.h"
#include "base/text.h"

extern const struct embedded_file console_files[];

/* Trusted types with no policy: text from a pull request can reach no sink that parses HTML. */
static const char policy[] =
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	"require-trusted-types-for 'script'; trusted-types 'none'";

static const char *content_type(const char *path)
{
	if (text_ends_with(path, ".js"))
		return "text/javascript; charset=utf-8";
	if (text_ends_with(path, ".css"))
		return "text/css; charset=utf-8";
	return text_ends_with(path, ".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

bool console_reply(const struct http_request *request, struct http_response *response)
{
	auto_free char *path =
		xformat("server/console/assets%s",
			text_equal(request->path, "/") ? "/index.html" : request->path);
	const struct embedded_file *file = embedded_find(console_files, path);
	if (!file || (!text_equal(request->method, "GET") && !text_equal(request->method, "HEAD")))
		return false;
	response->status = MHD_HTTP_OK;
	response->content_type = content_type(path);
	response->header = MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY;
	response->header_value = policy;
	buf_add(&response->body, file->data, file->size);
	return true;
}

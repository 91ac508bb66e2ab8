/* An endpoint: the guest speaks plain HTTP, and the broker adds the credential and the TLS. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "sandbox/broker/model.h"
#include "sandbox/broker/redact.h"
#include "sandbox/broker/registry.h"
#include "sandbox/broker/reply.h"
#include "sandbox/broker/request.h"
#include "sandbox/broker/transcript.h"
#include "sandbox/broker/upstream.h"

#define MAX_BODY_BYTES (8 * MIB)
#define MAX_RECORDED_PATH_BYTES 512

DEFINE_CLEANUP(struct curl_slist *, curl_slist_free_all)

/* Others could override the method or path, or fetch a reflected secret in ranges. */
static const char *const forwarded_headers[] = {
	"accept",         "content-type",         "content-encoding", "user-agent",
	"if-none-match",  "if-modified-since",    "git-protocol",     "anthropic-version",
	"mcp-session-id", "mcp-protocol-version", "last-event-id",
};

struct exchange {
	struct session *session;
	struct buf input; /* read from the guest, and not yet used */
	struct request request;
	struct buf body;
	struct upstream upstream;
	int64_t reserved_tokens;
};

/* Gives the length before `end`, reading until it appears, or -1. */
static ssize_t read_until(struct exchange *exchange, const char *end)
{
	for (struct buf *input = &exchange->input;;) {
		const char *found = memmem(buf_text(input), input->len, end, strlen(end));
		if (found)
			return found - input->data;
		if (!session_read(exchange->session, input))
			return -1;
	}
}

static bool read_body_bytes(struct exchange *exchange, size_t len)
{
	struct buf *input = &exchange->input;
	/* Charged before it is held, so that many bodies at once stay within the cap too. */
	if (len > exchange->body.limit - exchange->body.len ||
	    !session_charge(exchange->session, len, 0))
		return false;
	while (len && (input->len || session_read(exchange->session, input))) {
		size_t part = MIN_OF(len, input->len);
		buf_add(&exchange->body, input->data, part);
		buf_consume(input, part);
		len -= part;
	}
	return !len;
}

static bool read_chunks(struct exchange *exchange)
{
	struct buf *input = &exchange->input;
	for (size_t size = 1; size;) {
		ssize_t digits = read_until(exchange, "\r\n");
		if (digits <= 0 || strspn(input->data, "0123456789abcdefABCDEF") != (size_t)digits)
			return false;
		size = strtoul(input->data, NULL, 16);
		buf_consume(input, (size_t)digits + 2);
		if (!read_body_bytes(exchange, size) || read_until(exchange, "\r\n") != 0)
			return false;
		buf_consume(input, 2);
	}
	return true;
}

static bool read_body(struct exchange *exchange)
{
	static const char proceed[] = "HTTP/1.1 100 Continue\r\n\r\n";
	const char *length = request_header(&exchange->request, "content-length");
	const char *coding = request_header(&exchange->request, "transfer-encoding");
	if (request_header(&exchange->request, "expect"))
		session_write(exchange->session, proceed, strlen(proceed));
	if (coding)
		return !length && strcasecmp(coding, "chunked") == 0 && read_chunks(exchange);
	int64_t len = 0;
	return !length ||
	       (text_to_int(length, &len) && len >= 0 && read_body_bytes(exchange, (size_t)len));
}

static const char *read_head(struct exchange *exchange)
{
	struct session *session = exchange->session;
	ssize_t len = read_until(exchange, "\r\n\r\n");
	if (len < 0 || !request_parse(&exchange->request, exchange->input.data, (size_t)len))
		return "not an HTTP/1.1 request";
	buf_consume(&exchange->input, (size_t)len + 4);
	json_object_set_new(session->details, "path",
			    json_sprintf("%.*s", MAX_RECORDED_PATH_BYTES, exchange->request.path));
	json_set_text(session->details, "method", exchange->request.method);

	const char *host = request_header(&exchange->request, "host");
	session->verdict.name = host ? xmemdup(host, strcspn(host, ":")) : NULL;
	egress_judge_name(&session->verdict, session->policy, &session->opening);
	return session->verdict.refusal;
}

static const char *decide(struct exchange *exchange)
{
	struct session *session = exchange->session;
	const json_t *endpoint = session->verdict.destination;
	const char *refusal = request_check(&exchange->request, endpoint);
	if (!refusal)
		refusal = session_admit(session);
	if (refusal)
		return refusal;
	if (!read_body(exchange))
		return "the body is malformed or too large";
	auto_free char *url = xformat("%s%s%s", json_text(endpoint, "url"), exchange->request.path,
				      exchange->request.query);
	refusal = upstream_prepare(&exchange->upstream, session->policy, endpoint, url,
				   session->details);
	return refusal ? refusal
		       : model_admit(session, &exchange->request, &exchange->body,
				     &exchange->reserved_tokens);
}

static void add_header(struct curl_slist **headers, const char *name, const char *prefix,
		       const char *value)
{
	auto_secret char *line = xformat("%s: %s%s", name, prefix, value);
	*headers = curl_slist_append(*headers, line);
	if (!*headers)
		abort();
}

static void add_credential(struct curl_slist **headers, const json_t *endpoint)
{
	const char *secret = json_text(endpoint, "secret"), *auth = json_text(endpoint, "auth");
	if (!secret)
		return;
	auto_secret char *encoded = base64_text(secret);
	const char *name = json_text_or(endpoint, "header", "Authorization");
	if (text_equal(auth, "basic"))
		add_header(headers, name, "Basic ", encoded);
	else
		add_header(headers, name, text_equal(auth, "bearer") ? "Bearer " : "", secret);
}

/* Also gives the size of what the guest chose, which counts as sent. */
static struct curl_slist *build_headers(const struct request *request, const json_t *endpoint,
					size_t *size)
{
	struct curl_slist *headers = NULL;
	const char *name;
	json_t *value;
	json_object_foreach (request->headers, name, value) {
		if (text_index(name, forwarded_headers, COUNT_OF(forwarded_headers)) < 0 &&
		    !json_contains_text(json_at(endpoint, "forward_headers"), name))
			continue;
		add_header(&headers, name, "", json_string_value(value));
		*size += json_string_length(value);
	}
	/* An empty value keeps libcurl from adding its own. */
	if (!request_header(request, "content-type"))
		add_header(&headers, "Content-Type", "", "");
	add_header(&headers, "Expect", "", "");
	add_credential(&headers, endpoint);
	return headers;
}

/* A gateway may route by these, so they repeat what was checked and never come from the guest. */
static void add_mcp_headers(struct curl_slist **headers, const json_t *checked)
{
	if (json_text(checked, "mcp_method"))
		add_header(headers, "Mcp-Method", "", json_text(checked, "mcp_method"));
	auto_free char *tool = text_printable(json_text_or(checked, "tool", ""));
	if (*tool)
		add_header(headers, "Mcp-Name", "", tool);
}

static void send_on(struct exchange *exchange)
{
	struct session *session = exchange->session;
	const struct request *request = &exchange->request;
	const json_t *endpoint = session->verdict.destination;
	size_t size = strlen(request->path) + strlen(request->query);
	CLEANUP(curl_slist_free_all)
	struct curl_slist *headers = build_headers(request, endpoint, &size);
	add_mcp_headers(&headers, session->details);
	if (!session_charge(session, size, 0)) {
		reply_refuse(session, 403, "the limit on bytes is reached");
		return;
	}

	CURL *curl = exchange->upstream.curl;
	bool head_only = text_equal(request->method, "HEAD");
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(curl, CURLOPT_NOBODY, (long)head_only);
	/* A server that ignores the body of a GET could read it as a second request. */
	if (!head_only && !text_equal(request->method, "GET")) {
		curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)exchange->body.len);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buf_text(&exchange->body));
	}
	json_set_text(session->details, "secret", json_text(endpoint, "secret_name"));
	session_record(session, NULL);
	auto_buf struct buf reply = BUF_INIT(exchange->reserved_tokens ? MAX_BODY_BYTES : 0);
	auto_free char *conversation =
		exchange->reserved_tokens ? transcript_request(&exchange->body) : NULL;
	reply_relay(session, curl, head_only, &reply);
	if (!exchange->reserved_tokens)
		return;
	model_settle(session, curl, &reply, exchange->reserved_tokens);
	long status = 0;
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	auto_free char *complaint = model_complaint(session, status, &reply);
	auto_json json_t *fields = json_pack("{ss}", "message", complaint);
	if (complaint)
		session_emit("model.error", fields);
	transcript_reply(conversation, complaint, &reply);
}

void endpoint_serve(struct session *session)
{
	struct exchange exchange = {.session = session,
				    .input = BUF_INIT(REQUEST_MAX_HEAD_BYTES),
				    .body = BUF_INIT(MAX_BODY_BYTES)};
	const char *refusal = read_head(&exchange);
	if (!refusal && json_text(session->verdict.destination, "registry")) {
		registry_serve(session, &exchange.request);
	} else if (refusal || (refusal = decide(&exchange))) {
		session_record(session, refusal);
		reply_refuse(session, 403, refusal);
	} else {
		send_on(&exchange);
	}
	upstream_release(&exchange.upstream);
	request_release(&exchange.request);
	buf_release(&exchange.input);
	buf_release(&exchange.body);
}

#include "sandbox/broker/reply.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "sandbox/broker/links.h"
#include "sandbox/broker/redact.h"

#define MAX_HEAD_BYTES (64 * KIB)
#define MAX_PIECE_BYTES (4 * MIB)

struct relay {
	const struct session *session;
	CURL *curl;
	struct redactor redactor;
	struct relinker relinker;
	struct buf *copy;
	bool started, has_body, is_package;
};

/* Framing, which we redo, and what could carry a credential of its own. */
static const char *const dropped_headers[] = {
	"connection",         "keep-alive", "transfer-encoding", "content-length",
	"content-encoding",   "trailer",    "upgrade",           "alt-svc",
	"accept-ranges",      "set-cookie", "authorization",     "authentication-info",
	"proxy-authenticate",
};

void reply_refuse(const struct session *session, int status, const char *reason)
{
	auto_free char *body = xformat("bulkhead: %s\n", reason);
	auto_free char *reply =
		xformat("HTTP/1.1 %d \r\nContent-Type: text/plain\r\nContent-Length: "
			"%zu\r\nConnection: close\r\n\r\n%s",
			status, strlen(body), body);
	session_write(session, reply, strlen(reply));
}

static bool is_dropped(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(dropped_headers); i++)
		if (strcasecmp(name, dropped_headers[i]) == 0)
			return true;
	return false;
}

/* Archives must stay as their checksums say. */
static bool is_index(const struct relay *relay)
{
	const char *type = NULL;
	curl_easy_getinfo(relay->curl, CURLINFO_CONTENT_TYPE, &type);
	return json_flag(relay->session->verdict.destination, "has_links") &&
	       (text_ends_with(json_text(relay->session->details, "path"), ".json") ||
		(type && (strstr(type, "json") || strstr(type, "html"))));
}

static bool is_withheld(const struct relay *relay)
{
	long status = 0;
	curl_easy_getinfo(relay->curl, CURLINFO_RESPONSE_CODE, &status);
	return relay->is_package && status / 100 == 3;
}

static bool send_head(struct relay *relay)
{
	long status = 0;
	curl_easy_getinfo(relay->curl, CURLINFO_RESPONSE_CODE, &status);
	relay->has_body = relay->has_body && status != 204 && status != 304;
	relay->started = true;
	if (is_index(relay))
		relay->relinker =
			relinker_start(relay->session->policy, relay->session->verdict.destination);

	auto_buf struct buf head = BUF_INIT(MAX_HEAD_BYTES);
	buf_printf(&head, "HTTP/1.1 %ld \r\nConnection: close\r\n%s", status,
		   relay->has_body ? "Transfer-Encoding: chunked\r\n" : "");
	for (struct curl_header *header = NULL;
	     (header = curl_easy_nextheader(relay->curl, CURLH_HEADER, -1, header));)
		if (!is_dropped(header->name))
			buf_printf(&head, "%s: %s\r\n", header->name, header->value);
	buf_add_text(&head, "\r\n");

	auto_buf struct buf safe = BUF_INIT(MAX_HEAD_BYTES);
	redactor_pass(&relay->redactor, head.data, head.len, true, &safe);
	return !head.overflowed && session_charge(relay->session, 0, safe.len) &&
	       session_write(relay->session, safe.data, safe.len);
}

static bool send_piece(struct relay *relay, const char *data, size_t len, bool last)
{
	if (is_withheld(relay))
		return session_charge(relay->session, 0, len);
	if ((!relay->started && !send_head(relay)) || !session_charge(relay->session, 0, len))
		return false;
	auto_buf struct buf safe = BUF_INIT(MAX_PIECE_BYTES);
	auto_buf struct buf framed = BUF_INIT(MAX_PIECE_BYTES);
	auto_buf struct buf linked = BUF_INIT(MAX_PIECE_BYTES);
	relinker_pass(&relay->relinker, data, len, last, &linked);
	redactor_pass(&relay->redactor, buf_text(&linked), linked.len, last, &safe);
	if (safe.len) {
		buf_printf(&framed, "%zx\r\n", safe.len);
		buf_add(&framed, safe.data, safe.len);
		buf_add_text(&framed, "\r\n");
	}
	buf_add_text(&framed, last ? "0\r\n\r\n" : "");
	return !relay->has_body || (!linked.overflowed && !safe.overflowed && !framed.overflowed &&
				    session_write(relay->session, framed.data, framed.len));
}

static size_t on_body(char *data, size_t size, size_t count, void *context)
{
	struct relay *relay = context;
	buf_add(relay->copy, data, size * count);
	return send_piece(relay, data, size * count, false) ? size * count : CURL_WRITEFUNC_ERROR;
}

/* Of "user:password", the password alone is a secret too. */
static void hide(struct redactor *redactor, const char *secret, bool has_user)
{
	const char *colon = secret && has_user ? strchr(secret, ':') : NULL;
	if (secret)
		redactor_add(redactor, secret);
	if (colon)
		redactor_add(redactor, colon + 1);
}

static void perform(struct relay relay)
{
	const struct session *session = relay.session;
	const json_t *endpoint = session->verdict.destination;
	CURL *curl = relay.curl;
	hide(&relay.redactor, json_text(endpoint, "secret"),
	     text_equal(json_text(endpoint, "auth"), "basic"));
	hide(&relay.redactor, json_text(session->policy, "proxy_credentials"), true);

	/* libcurl undoes any compression, or fails, so no secret passes inside it. */
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &relay);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SESSION_IDLE_SECONDS);
	CURLcode result = curl_easy_perform(curl);
	/* After a failure in mid-reply the last chunk is missing, so the guest sees that it was
	 * cut. */
	if (result == CURLE_OK)
		send_piece(&relay, "", 0, true);
	else if (!relay.started)
		reply_refuse(session, 502, curl_easy_strerror(result));
	redactor_release(&relay.redactor);
	relinker_release(&relay.relinker);
}

void reply_relay(const struct session *session, CURL *curl, bool head_only, struct buf *copy)
{
	perform((struct relay){
		.session = session, .curl = curl, .copy = copy, .has_body = !head_only});
}

char *reply_relay_package(const struct session *session, CURL *curl, bool head_only)
{
	struct buf none = BUF_INIT(0);
	perform((struct relay){.session = session,
			       .curl = curl,
			       .copy = &none,
			       .has_body = !head_only,
			       .is_package = true});
	const char *location = NULL;
	curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
	return xstrdup(location);
}

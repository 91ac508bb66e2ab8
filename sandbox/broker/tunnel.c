/* TLS is never opened: once the ClientHello names a granted host, bytes pass both ways untouched.
 */
#include <poll.h>

#include "base/alloc.h"
#include "sandbox/broker/session.h"
#include "sandbox/broker/upstream.h"

#define ALERT_ACCESS_DENIED 49
#define ALERT_INTERNAL_ERROR 80

struct direction {
	int from, to;
	bool outward, ended;
	struct buf waiting;
};

static void send_alert(const struct session *session, uint8_t description)
{
	const uint8_t record[] = {21, 3, 3, 0, 2, 2, description};
	session_write(session, record, sizeof(record));
}

static struct pollfd wish(const struct direction *way)
{
	if (way->waiting.len)
		return (struct pollfd){.fd = way->to, .events = POLLOUT};
	return (struct pollfd){.fd = way->ended ? -1 : way->from, .events = POLLIN};
}

static bool advance(const struct session *session, struct direction *way)
{
	if (way->waiting.len) {
		ssize_t sent = send(way->to, way->waiting.data, way->waiting.len,
				    MSG_DONTWAIT | MSG_NOSIGNAL);
		buf_consume(&way->waiting, sent > 0 ? (size_t)sent : 0);
		return sent >= 0 || errno == EAGAIN;
	}
	size_t room = way->waiting.limit;
	ssize_t got = recv(way->from, buf_extend(&way->waiting, room), room, MSG_DONTWAIT);
	size_t len = got > 0 ? (size_t)got : 0;
	buf_truncate(&way->waiting, len);
	if (got < 0)
		return errno == EAGAIN;
	if (got == 0) {
		way->ended = true;
		shutdown(way->to, SHUT_WR);
	}
	return session_charge(session, way->outward ? len : 0, way->outward ? 0 : len);
}

static void forward(const struct session *session, int server, const struct buf *hello)
{
	struct direction out = {.from = session->guest,
				.to = server,
				.outward = true,
				.waiting = BUF_INIT(SESSION_CHUNK_BYTES)};
	struct direction in = {
		.from = server, .to = session->guest, .waiting = BUF_INIT(SESSION_CHUNK_BYTES)};
	buf_add(&out.waiting, hello->data, hello->len);
	for (bool open = session_charge(session, hello->len, 0);
	     open && !(out.ended && in.ended);) {
		struct pollfd ready[] = {wish(&out), wish(&in)};
		open = TEMP_FAILURE_RETRY(
			       poll(ready, COUNT_OF(ready), SESSION_IDLE_SECONDS * 1000)) > 0 &&
		       (!ready[0].revents || advance(session, &out)) &&
		       (!ready[1].revents || advance(session, &in));
	}
	buf_release(&out.waiting);
	buf_release(&in.waiting);
}

static const char *decide(struct session *session, struct buf *hello, struct upstream *upstream)
{
	do {
		if (!session_read(session, hello))
			return "the ClientHello ends early";
	} while (!egress_judge_hello(&session->verdict, session->policy, &session->opening,
				     hello->data, hello->len));
	const char *refusal =
		session->verdict.refusal ? session->verdict.refusal : session_admit(session);
	if (refusal)
		return refusal;

	/* With this scheme libcurl only connects, and adds no TLS of its own. */
	const json_t *destination = session->verdict.destination;
	auto_free char *url = xformat("http://%s:%d/", json_text(destination, "name"),
				      (int)json_int(destination, "port"));
	return upstream_prepare(upstream, session->policy, destination, url, session->details);
}

static const char *connect_server(CURL *curl, curl_socket_t *server)
{
	curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
	curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
	CURLcode result = curl_easy_perform(curl);
	if (result == CURLE_OK)
		result = curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, server);
	return result == CURLE_OK ? NULL : curl_easy_strerror(result);
}

void tunnel_serve(struct session *session)
{
	auto_buf struct buf hello = BUF_INIT(EGRESS_MAX_HELLO_BYTES);
	auto_upstream struct upstream upstream = {0};
	const char *refusal = decide(session, &hello, &upstream);
	curl_socket_t server = CURL_SOCKET_BAD;
	const char *failure = refusal ? NULL : connect_server(upstream.curl, &server);
	if (failure)
		json_set_text(session->details, "error", failure);
	session_record(session, refusal);
	if (refusal || failure)
		send_alert(session, refusal ? ALERT_ACCESS_DENIED : ALERT_INTERNAL_ERROR);
	else
		forward(session, server, &hello);
}

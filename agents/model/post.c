#include "agents/model/post.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/cancel.h"
#include "base/text.h"
#include "base/wire/egress.h"

#define MAX_MESSAGE_BYTES (8 * MIB)
#define READ_BYTES (16 * KIB)

static int send_all(int fd, const struct buf *request, struct error *err)
{
	for (size_t sent = 0; sent < request->len;) {
		ssize_t count = send(fd, request->data + sent, request->len - sent, MSG_NOSIGNAL);
		/* A refusal may come before the whole request was read. */
		if (count < 0)
			return errno == EPIPE || errno == ECONNRESET ? 0
								     : error_errno(err, "sending");
		sent += (size_t)count;
	}
	return 0;
}

static int receive_all(int fd, struct buf *reply, int64_t deadline_ms, struct error *err)
{
	auto_free char *piece = xmalloc(READ_BYTES);
	for (;;) {
		if (wait_for_fd(fd, POLLIN, deadline_ms, NULL, err) < 0)
			return -1;
		ssize_t count = read(fd, piece, READ_BYTES);
		if (count <= 0)
			return 0;
		buf_add(reply, piece, (size_t)count);
		if (buf_check(reply, err) < 0)
			return -1;
	}
}

static int add_chunks(struct buf *body, const char *at, const char *end, struct error *err)
{
	for (const char *data; (data = strstr(at, "\r\n"));) {
		size_t size = strtoul(at, NULL, 16);
		data += 2;
		if (!size)
			return 0;
		if (size > MAX_MESSAGE_BYTES || size + 2 > (size_t)(end - data))
			break;
		buf_add(body, data, size);
		at = data + size + 2;
	}
	return error_set(err, ERR_UNAVAILABLE, "the reply was cut short");
}

static int parse_reply(struct posted *out, const struct buf *reply, struct error *err)
{
	static const char version[] = "HTTP/1.1 ", retry_after[] = "\r\nRetry-After:";
	static const char session_id[] = "\r\nMcp-Session-Id: ";
	const char *text = buf_text(reply), *gap = strstr(text, "\r\n\r\n");
	if (!gap || !text_starts_with(text, version))
		return error_set(err, ERR_UNAVAILABLE, "there was no reply");
	auto_free char *head = xmemdup(text, (size_t)(gap - text));
	out->status = (int)strtol(head + strlen(version), NULL, 10);
	const char *wait = strcasestr(head, retry_after);
	long seconds = wait ? strtol(wait + strlen(retry_after), NULL, 10) : 0;
	out->retry_after_ms = seconds > 0 ? MIN_OF(seconds, INT32_MAX) * 1000 : 0;
	const char *session = strcasestr(head, session_id);
	if (session)
		out->session = xmemdup(session + strlen(session_id),
				       strcspn(session + strlen(session_id), "\r\n"));
	if (strcasestr(head, "\r\nTransfer-Encoding: chunked"))
		return add_chunks(&out->body, gap + 4, text + reply->len, err);
	buf_add_text(&out->body, gap + 4);
	return 0;
}

void posted_release(struct posted *posted)
{
	free(posted->session);
	buf_release(&posted->body);
}

int endpoint_post(struct posted *out, const json_t *endpoint, const char *headers,
		  const json_t *body, int64_t deadline_ms, struct error *err)
{
	*out = (struct posted){.body = BUF_INIT(MAX_MESSAGE_BYTES)};
	auto_buf struct buf content = BUF_INIT(MAX_MESSAGE_BYTES);
	auto_buf struct buf request = BUF_INIT(MAX_MESSAGE_BYTES);
	auto_buf struct buf reply = BUF_INIT(MAX_MESSAGE_BYTES);
	buf_add_json(&content, body);
	buf_printf(&request,
		   "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n"
		   "Content-Length: %zu\r\n%s\r\n%s",
		   json_text(endpoint, "path"), json_text(endpoint, "host"), content.len, headers,
		   buf_text(&content));
	if (buf_check(&content, err) < 0 || buf_check(&request, err) < 0)
		return -1;

	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_port = htons(EGRESS_ENDPOINT_PORT),
				      .sin_addr.s_addr = (uint32_t)json_int(endpoint, "address")};
	auto_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return error_errno(err, "connecting");
	if (send_all(fd, &request, err) < 0 || receive_all(fd, &reply, deadline_ms, err) < 0)
		return -1;
	return parse_reply(out, &reply, err);
}

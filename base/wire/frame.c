#include "base/wire/frame.h"

#include <poll.h>
#include <sys/socket.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are sent as they lie in memory");

void frame_append(struct buf *out, const struct frame *frame)
{
	struct frame_header header = {frame->type, frame->stream, (uint32_t)frame->len};
	buf_add(out, &header, sizeof(header));
	if (frame->len > 0)
		buf_add(out, frame->payload, frame->len);
}

ssize_t frame_parse(struct frame *out, const char *data, size_t len, struct error *err)
{
	struct frame_header header;
	if (len < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	if (header.type < FRAME_HELLO || header.type > FRAME_RESET)
		return error_set(err, ERR_INPUT, "a frame of unknown type %u", header.type);
	if (header.length > FRAME_MAX_PAYLOAD)
		return error_set(err, ERR_INPUT, "a frame of %u bytes", header.length);
	if (len - sizeof(header) < header.length)
		return 0;
	*out = (struct frame){header.type, header.stream, data + sizeof(header), header.length};
	return (ssize_t)(sizeof(header) + header.length);
}

ssize_t frame_write_some(int fd, const void *data, size_t len)
{
	ssize_t sent = send(fd, data, len, MSG_NOSIGNAL);
	return sent < 0 && errno == ENOTSOCK ? write(fd, data, len) : sent;
}

int frame_send(int fd, enum frame_type type, const void *payload, size_t len, struct error *err)
{
	auto_buf struct buf bytes = BUF_INIT(sizeof(struct frame_header) + FRAME_MAX_PAYLOAD);
	frame_append(&bytes, &(struct frame){type, 0, payload, len});
	/* The connection is idle, so a small frame fits at once. */
	if (frame_write_some(fd, bytes.data, bytes.len) != (ssize_t)bytes.len)
		return error_set(err, ERR_UNAVAILABLE, "the channel closed");
	return 0;
}

static int receive_exactly(int fd, void *data, size_t len, int64_t deadline_ms,
			   const struct cancel *cancel, struct error *err)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = read(fd, (char *)data + done, len - done);
		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || (errno != EAGAIN && errno != EINTR))
			return error_set(err, ERR_UNAVAILABLE, "the channel closed");
		else if (wait_for_fd(fd, POLLIN, deadline_ms, cancel, err) < 0)
			return -1;
	}
	return 0;
}

int frame_receive(int fd, enum frame_type type, void *payload, size_t len, int64_t deadline_ms,
		  const struct cancel *cancel, struct error *err)
{
	struct frame_header header = {0};
	if (receive_exactly(fd, &header, sizeof(header), deadline_ms, cancel, err) < 0)
		return -1;
	if (header.type != type || header.stream != 0 || header.length != len)
		return error_set(err, ERR_INPUT, "an unexpected frame in the handshake");
	return receive_exactly(fd, payload, len, deadline_ms, cancel, err);
}

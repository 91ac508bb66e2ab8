#include "base/buf.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

#define READ_CHUNK (64 * KIB)

char *buf_extend(struct buf *buf, size_t len)
{
	if (buf->overflowed || len > buf->limit - buf->len) {
		buf->overflowed = true;
		return NULL;
	}
	size_t needed = buf->len + len;
	if (!buf->data || needed > buf->capacity) {
		size_t doubled = MIN_OF(MAX_OF(buf->capacity * 2, 63), buf->limit);
		buf->capacity = MAX_OF(needed, doubled);
		buf->data = xreallocarray(buf->data, buf->capacity + 1, 1);
	}
	char *space = buf->data + buf->len;
	buf->len = needed;
	buf->data[needed] = '\0';
	return space;
}

void buf_add(struct buf *buf, const void *data, size_t len)
{
	char *space = buf_extend(buf, len);
	if (space && len)
		memcpy(space, data, len);
}

void buf_add_text(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	buf_add_text(buf, text);
}

void buf_truncate(struct buf *buf, size_t len)
{
	buf->overflowed = false;
	if (len < buf->len) {
		buf->len = len;
		buf->data[len] = '\0';
	}
}

void buf_consume(struct buf *buf, size_t len)
{
	len = MIN_OF(len, buf->len);
	if (!len)
		return;
	buf->len -= len;
	memmove(buf->data, buf->data + len, buf->len + 1);
}

int buf_check(const struct buf *buf, struct error *err)
{
	return buf->overflowed ? error_set(err, ERR_LIMIT, "larger than %zu bytes", buf->limit) : 0;
}

int buf_read_all(struct buf *buf, int fd, struct error *err)
{
	while (!buf->overflowed) {
		size_t start = buf->len;
		size_t room = MIN_OF(READ_CHUNK, buf->limit - start);
		char probe; /* at the limit, only the end of the file may follow */
		char *space = room ? buf_extend(buf, room) : &probe;
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, space, room ? room : 1));
		buf_truncate(buf, start + (got > 0 ? (size_t)got : 0));
		if (got < 0)
			return error_errno(err, "reading");
		if (got == 0)
			return 0;
		buf->overflowed = !room;
	}
	return buf_check(buf, err);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

void buf_add_percent_encoded(struct buf *buf, const char *text, const char *kept)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		buf_printf(buf, (*c < 0x80 && isalnum(*c)) || strchr(kept, *c) ? "%c" : "%%%02X",
			   *c);
}

char *buf_detach(struct buf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");
	*buf = BUF_INIT(buf->limit);
	return text;
}

void buf_release(struct buf *buf)
{
	free(buf->data);
	*buf = BUF_INIT(buf->limit);
}

void buf_wipe(struct buf *buf)
{
	if (buf->data)
		explicit_bzero(buf->data, buf->capacity);
	buf_release(buf);
}

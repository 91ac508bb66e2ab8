/* The one bounded buffer. An append that would pass the limit adds nothing and sets `overflowed`,
 * which sticks: build freely, then call buf_check once. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

struct buf {
	char *data; /* owned; NULL until the first append, then always NUL-terminated */
	size_t len, capacity, limit;
	bool overflowed;
};

#define BUF_INIT(max_bytes) ((struct buf){.limit = (max_bytes)})

void buf_add(struct buf *buf, const void *data, size_t len);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Percent-encodes all but ASCII letters, digits and the characters of `kept`. */
void buf_add_percent_encoded(struct buf *buf, const char *text, const char *kept);
/* Grows the content by `len` bytes for the caller to fill. NULL past the limit. */
char *buf_extend(struct buf *buf, size_t len);
/* Keeps the first `len` bytes, and forgets an overflow. */
void buf_truncate(struct buf *buf, size_t len);
/* Drops the first `len` bytes. */
void buf_consume(struct buf *buf, size_t len);

/* ERR_LIMIT if anything was refused. */
MUST_CHECK int buf_check(const struct buf *buf, struct error *err);
/* Appends until end of file. ERR_LIMIT past the limit. */
MUST_CHECK int buf_read_all(struct buf *buf, int fd, struct error *err);

/* Borrowed until the next change; never NULL. */
const char *buf_text(const struct buf *buf);
/* Gives the content to the caller (never NULL) and empties the buffer. */
MUST_CHECK char *buf_detach(struct buf *buf);
void buf_release(struct buf *buf);
/* Wipes before releasing. Reserve the full size first if no stale copy may remain. */
void buf_wipe(struct buf *buf);
#define auto_buf __attribute__((cleanup(buf_release)))
#define auto_secret_buf __attribute__((cleanup(buf_wipe)))

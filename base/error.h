/* The one error type. A function that can fail takes `struct error *err` last, and returns -1 after
 * filling it. The error is made where the failure occurs and gains context on the way up. */
#pragma once
#include <stdint.h>

#include "base/cleanup.h"

enum error_kind {
	ERR_NONE,
	ERR_INPUT, /* malformed or invalid; trying again cannot help */
	ERR_NOT_FOUND,
	ERR_DENIED,   /* credentials, permissions or policy */
	ERR_CONFLICT, /* someone else got there first */
	ERR_LIMIT,    /* a size or count limit was hit */
	ERR_TIMEOUT,
	ERR_CANCELLED,
	ERR_UNAVAILABLE, /* a peer is down or busy; trying again may help */
	ERR_SYSTEM,
};

struct error {
	enum error_kind kind;
	char *message;          /* owned */
	int64_t retry_after_ms; /* a peer's request to wait, or 0 */
};

void error_record(struct error *err, enum error_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);
void error_record_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* These yield -1, as in `return error_set(...)`; macros, so that compilers can see it. */
#define error_set(...)                     \
	({                                 \
		error_record(__VA_ARGS__); \
		-1;                        \
	})
/* "context: strerror(errno)"; ENOENT is ERR_NOT_FOUND, the rest ERR_SYSTEM. */
#define error_errno(...)                         \
	({                                       \
		error_record_errno(__VA_ARGS__); \
		-1;                              \
	})
/* Puts "context: " before the message. */
#define error_wrap(...)                    \
	({                                 \
		error_prefix(__VA_ARGS__); \
		-1;                        \
	})

/* Frees the message; the error can be used again. */
void error_clear(struct error *err);
#define auto_error __attribute__((cleanup(error_clear)))

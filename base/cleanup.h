/* Scope-bound ownership. Initialise such a variable where it is declared, and never jump past it.
 */
#pragma once
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* After DEFINE_CLEANUP(struct x *, x_free), declare with CLEANUP(x_free) struct x *x = NULL. */
#define DEFINE_CLEANUP(type, release)               \
	static inline void release##_p(type *owner) \
	{                                           \
		if (*owner)                         \
			release(*owner);            \
	}
#define CLEANUP(release) __attribute__((cleanup(release##_p)))

/* Move ownership out of a variable. */
#define STEAL(pointer)                                   \
	({                                               \
		__typeof__(pointer) stolen_ = (pointer); \
		(pointer) = NULL;                        \
		stolen_;                                 \
	})
#define STEAL_FD(fd)                \
	({                          \
		int stolen_ = (fd); \
		(fd) = -1;          \
		stolen_;            \
	})

static inline void free_p(void *owner)
{
	free(*(void **)owner);
}

/* Closes *fd if it is open and sets it to -1. Keeps errno. */
static inline void close_fd(int *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

#define auto_free __attribute__((cleanup(free_p)))
#define auto_close __attribute__((cleanup(close_fd)))

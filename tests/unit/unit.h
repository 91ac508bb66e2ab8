/* cmocka with what it needs, and assertions about our errors. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_contains(text, part)                                                              \
	do {                                                                                     \
		const char *whole_ = (text);                                                     \
		if (!whole_ || !strstr(whole_, part))                                            \
			fail_msg("expected \"%s\" in \"%s\"", part, whole_ ? whole_ : "(null)"); \
	} while (0)

/* Both expect a `struct error err` in scope. */
#define assert_succeeds(call)                                   \
	do {                                                    \
		if ((call) < 0)                                 \
			fail_msg("%s: %s", #call, err.message); \
	} while (0)
#define assert_fails_with(call, part)               \
	do {                                        \
		assert_int_equal(call, -1);         \
		assert_contains(err.message, part); \
		error_clear(&err);                  \
	} while (0)

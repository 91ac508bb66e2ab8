/* Allocation that aborts when memory runs out. The caller frees every result. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#include "base/cleanup.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
/* Copies `len` bytes and adds a NUL. */
NEVER_NULL char *xmemdup(const void *data, size_t len);
/* NULL gives NULL. */
char *xstrdup(const char *text);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvformat(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* Wipes a string, then frees it. Accepts NULL. */
void secret_free(char *secret);
DEFINE_CLEANUP(char *, secret_free)
#define auto_secret CLEANUP(secret_free)

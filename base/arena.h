/* Many small allocations with one lifetime. A zeroed arena is empty; it owns all that it returns.
 */
#pragma once
#include "base/alloc.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;
	size_t total; /* bytes taken from the heap, for callers that bound their work */
};

/* Zeroed, and aligned for pointers and 64-bit integers. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
/* Copies `len` bytes and adds a NUL. */
NEVER_NULL char *arena_copy(struct arena *arena, const void *data, size_t len);
NEVER_NULL char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes back all that was allocated since the arena's `next` was `mark`, if that is cheap. */
void arena_rewind(struct arena *arena, const char *mark);
void arena_release(struct arena *arena);
#define auto_arena __attribute__((cleanup(arena_release)))

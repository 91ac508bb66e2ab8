#include "base/arena.h"

#include <stdint.h>
#include <string.h>

#define SMALLEST_BLOCK ((size_t)1024)
#define LARGEST_BLOCK ((size_t)256 * 1024)
#define ALIGNMENT ((size_t)8)

struct arena_block {
	struct arena_block *previous;
	char space[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (MAX_OF(size, 1) + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (!arena->next || size > arena->room) {
		size_t usual = MIN_OF(MAX_OF(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK);
		size_t room = MAX_OF(size, usual);
		struct arena_block *block = xcalloc(1, sizeof(*block) + room);
		block->previous = arena->blocks;
		*arena = (struct arena){block, block->space, room, arena->total + room};
	}
	void *memory = arena->next;
	arena->next += size;
	arena->room -= size;
	return memory;
}

char *arena_copy(struct arena *arena, const void *data, size_t len)
{
	char *copy = arena_alloc(arena, len + 1);
	if (len)
		memcpy(copy, data, len);
	return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *text = xvformat(format, args);
	va_end(args);
	return arena_copy(arena, text, strlen(text));
}

void arena_rewind(struct arena *arena, const char *mark)
{
	if (mark == arena->next || (uintptr_t)mark < (uintptr_t)arena->blocks->space ||
	    (uintptr_t)mark > (uintptr_t)arena->next)
		return;
	size_t size = (size_t)(arena->next - mark);
	arena->next -= size;
	arena->room += size;
	memset(arena->next, 0, size);
}

void arena_release(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *previous = arena->blocks->previous;
		free(arena->blocks);
		arena->blocks = previous;
	}
	*arena = (struct arena){0};
}

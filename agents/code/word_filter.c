#include "agents/code/word_filter.h"

#include "agents/job/hash.h"
#include "agents/lang/lexer.h"

/* A word sets three bits of one cell. */
struct word_filter {
	size_t count;
	uint64_t cells[];
};

/* Moves *at past the next word; 0 if there is none. */
static uint64_t hash_next(const char **at, const char *end)
{
	while (*at < end && !is_word_byte(**at))
		++*at;
	const char *word = *at;
	while (*at < end && is_word_byte(**at))
		++*at;
	return word == *at ? 0 : hash_add(HASH_START, word, (size_t)(*at - word)) | 1;
}

static uint64_t bits_of(uint64_t hash)
{
	return UINT64_C(1) << (hash >> 1 & 63) | UINT64_C(1) << (hash >> 7 & 63) |
	       UINT64_C(1) << (hash >> 13 & 63);
}

static size_t cell_of(const struct word_filter *filter, uint64_t hash)
{
	return (size_t)((hash >> 19 & UINT32_MAX) * filter->count >> 32);
}

const struct word_filter *word_filter_new(struct arena *arena, const char *text)
{
	size_t len = strlen(text), count = len / 64 + 8;
	struct word_filter *filter = arena_alloc(arena, sizeof(*filter) + count * sizeof(uint64_t));
	filter->count = count;
	const char *at = text;
	for (uint64_t hash; (hash = hash_next(&at, text + len));)
		filter->cells[cell_of(filter, hash)] |= bits_of(hash);
	return filter;
}

bool word_filter_admits(const struct word_filter *filter, const char *name, size_t len)
{
	const char *at = name;
	for (uint64_t hash; (hash = hash_next(&at, name + len));)
		if (bits_of(hash) & ~filter->cells[cell_of(filter, hash)])
			return false;
	return true;
}

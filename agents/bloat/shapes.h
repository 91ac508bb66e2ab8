/* The shapes of a file's tokens at one byte each, for the cache: all that is needed to tell whether
 * the file can hold a copy. */
#pragma once
#include "agents/code/index.h"
#include "agents/job/blob_cache.h"

struct shapes {
	const uint32_t *palette;
	const uint8_t *codes; /* a token's shape is palette[its code] */
	size_t count;
};

/* Leaves out a file with more kinds of token than a byte can tell apart. */
void shapes_store(struct blob_cache *cache, const struct tree_file *file, uint32_t variant,
		  const struct tokens *tokens);
/* The cache owns what *out points to. */
bool shapes_load(struct shapes *out, const struct blob_cache *cache, const struct tree_file *file,
		 uint32_t variant);

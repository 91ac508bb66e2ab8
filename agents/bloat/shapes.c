#include "agents/bloat/shapes.h"

#include "agents/bloat/clones.h"

#define MAX_PALETTE 255
#define SLOTS 512

/* A value is the palette's length, the palette, and the codes. */
void shapes_store(struct blob_cache *cache, const struct tree_file *file, uint32_t variant,
		  const struct tokens *tokens)
{
	size_t count = (size_t)(tokens->end - tokens->first);
	if (!blob_cache_wants(cache, file, variant, count))
		return;
	uint32_t palette[MAX_PALETTE], used = 0;
	uint8_t slots[SLOTS] = {0}; /* open addressing on the shape, to its code + 1 */
	auto_free uint8_t *codes = xmalloc(count + 1);
	for (size_t i = 0; i < count; i++) {
		uint32_t shape = token_shape(tokens->first + i), at = shape % SLOTS;
		while (slots[at] && palette[slots[at] - 1] != shape)
			at = (at + 1) % SLOTS;
		if (!slots[at]) {
			if (used == MAX_PALETTE)
				return;
			palette[used++] = shape;
			slots[at] = (uint8_t)used;
		}
		codes[i] = slots[at] - 1;
	}
	auto_buf struct buf value = BUF_INIT(sizeof(used) + sizeof(palette) + count + 1);
	buf_add(&value, &used, sizeof(used));
	buf_add(&value, palette, used * sizeof(*palette));
	buf_add(&value, codes, count);
	blob_cache_put(cache, file, variant, value.data, value.len);
}

bool shapes_load(struct shapes *out, const struct blob_cache *cache, const struct tree_file *file,
		 uint32_t variant)
{
	size_t len = 0;
	const uint32_t *value = blob_cache_get(cache, file, variant, &len);
	if (!value)
		return false;
	size_t head = sizeof(*value) * (1 + value[0]);
	*out = (struct shapes){value + 1, (const uint8_t *)value + head, len - head};
	return true;
}

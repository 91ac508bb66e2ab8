#include "agents/job/baked_yaml.h"

#include "base/text.h"

/* These hold no pointers, which every agent would have to relocate as it starts. A text is an
 * offset into `baked_texts`, or 0 for none. */
struct baked_value {
	uint32_t kind, line, text, key;
	uint32_t first, count; /* of its items, counted from its file's first value */
};

struct baked_file {
	uint32_t path, first, count;
};

/* Defines baked_values, baked_files and baked_texts; see agents/job/bake_main.c. */
#include "baked_yaml.inc"

static const char *text_at(uint32_t offset)
{
	return offset ? baked_texts + offset : NULL;
}

const struct yaml_value *baked_yaml(struct arena *arena, const char *path)
{
	const struct baked_file *file = baked_files, *end = file + COUNT_OF(baked_files);
	while (file < end && !text_equal(text_at(file->path), path))
		file++;
	if (file == end)
		return NULL;
	struct yaml_value *values = arena_alloc(arena, file->count * sizeof(*values));
	for (uint32_t i = 0; i < file->count; i++) {
		const struct baked_value *baked = &baked_values[file->first + i];
		values[i] =
			(struct yaml_value){.kind = baked->kind,
					    .line = baked->line,
					    .text = text_at(baked->text),
					    .key = text_at(baked->key),
					    .items = baked->count ? values + baked->first : NULL,
					    .count = baked->count};
	}
	return values;
}

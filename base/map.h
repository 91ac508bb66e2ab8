/* A hash table from byte strings to pointers, iterated in the order of insertion. A zeroed map is
 * empty. It copies its keys (NUL-terminated, at stable addresses) and does not own its values. */
#pragma once
#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

struct map_entry {
	const char *key;
	void *value;
	uint32_t key_len;
};

struct map {
	VEC(struct map_entry) entries;
	struct map_slot *slots;
	size_t slot_count;
	struct arena keys;
};

/* NULL when absent. Entries stay valid until the next insertion. */
struct map_entry *map_find(const struct map *map, const void *key, size_t len);
/* Adds the key with a NULL value when absent. */
struct map_entry *map_insert(struct map *map, const void *key, size_t len);

void *map_get(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, void *value);
void map_release(struct map *map);

#define map_each(entry, map) vec_each (entry, &(map)->entries)
#define auto_map __attribute__((cleanup(map_release)))

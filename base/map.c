#include "base/map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Keys come from hostile input, so the hash is seeded by the process's random address layout. */
static uint32_t hash_key(const void *key, size_t len)
{
	return (uint32_t)XXH3_64bits_withSeed(key, len, (uintptr_t)hash_key);
}

/* Holds the hash, so that a probe and a rehash touch no entry. */
struct map_slot {
	uint32_t number; /* of the entry, from 1; or 0 when free */
	uint32_t hash;
};

static struct map_slot *find_slot(const struct map *map, const void *key, size_t len, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct map_slot *slot = &map->slots[at & (map->slot_count - 1)];
		if (!slot->number)
			return slot;
		const struct map_entry *entry = &map->entries.items[slot->number - 1];
		if (slot->hash == hash && entry->key_len == len &&
		    (!len || memcmp(entry->key, key, len) == 0))
			return slot;
	}
}

static void grow(struct map *map)
{
	auto_free struct map_slot *old = map->slots;
	size_t old_count = map->slot_count;
	map->slot_count = old_count ? old_count * 2 : 16;
	map->slots = xcalloc(map->slot_count, sizeof(*map->slots));
	for (size_t i = 0, last = map->slot_count - 1; i < old_count; i++) {
		if (!old[i].number)
			continue;
		size_t at = old[i].hash & last;
		while (map->slots[at].number)
			at = (at + 1) & last;
		map->slots[at] = old[i];
	}
}

struct map_entry *map_find(const struct map *map, const void *key, size_t len)
{
	uint32_t number = map->slots ? find_slot(map, key, len, hash_key(key, len))->number : 0;
	return number ? &map->entries.items[number - 1] : NULL;
}

struct map_entry *map_insert(struct map *map, const void *key, size_t len)
{
	if (map->entries.len * 2 >= map->slot_count)
		grow(map);
	uint32_t hash = hash_key(key, len);
	struct map_slot *slot = find_slot(map, key, len, hash);
	if (!slot->number) {
		vec_push(&map->entries,
			 (struct map_entry){arena_copy(&map->keys, key, len), NULL, (uint32_t)len});
		*slot = (struct map_slot){(uint32_t)map->entries.len, hash};
	}
	return &map->entries.items[slot->number - 1];
}

void *map_get(const struct map *map, const char *key)
{
	const struct map_entry *entry = map_find(map, key, strlen(key));
	return entry ? entry->value : NULL;
}

void map_put(struct map *map, const char *key, void *value)
{
	map_insert(map, key, strlen(key))->value = value;
}

void map_release(struct map *map)
{
	vec_release(&map->entries);
	free(map->slots);
	arena_release(&map->keys);
	*map = (struct map){0};
}

#include "agents/job/blob_cache.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLUSH_BYTES (256 * KIB)

struct key {
	uint8_t id[OBJECT_ID_BYTES];
	uint32_t size, variant;
};

/* The descriptor holds these end to end, each followed by its value. */
struct record {
	struct key key;
	uint32_t len;
};

static struct key key_of(const struct tree_file *file, uint32_t variant)
{
	struct key key = {.size = file->size, .variant = variant};
	memcpy(key.id, file->id, sizeof(key.id));
	return key;
}

static size_t record_bytes(size_t len)
{
	return sizeof(struct record) + (len + 3) / 4 * 4;
}

struct blob_cache blob_cache_open(int fd)
{
	struct blob_cache cache = {.fd = -1, .pending = BUF_INIT(2 * BLOB_CACHE_BYTES)};
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return cache;
	size_t len = (size_t)status.st_size;
	char *mapped = len ? mmap(NULL, len, PROT_READ, MAP_SHARED, fd, 0) : NULL;
	if (mapped == MAP_FAILED)
		return cache;

	cache.fd = fd;
	cache.mapped = mapped;
	cache.mapped_len = len;
	while (len - cache.written >= sizeof(struct record)) {
		struct record *record = (void *)(mapped + cache.written);
		if (record_bytes(record->len) > len - cache.written)
			break;
		map_insert(&cache.records, &record->key, sizeof(record->key))->value = record;
		cache.written += record_bytes(record->len);
	}
	/* The remains of a short write must never be read as records. */
	if (cache.written < len && ftruncate(fd, (off_t)cache.written) < 0)
		cache.fd = -1;
	return cache;
}

static void flush(struct blob_cache *cache)
{
	size_t len = cache->pending.len;
	if (len &&
	    pwrite(cache->fd, cache->pending.data, len, (off_t)cache->written) != (ssize_t)len)
		cache->fd = -1;
	cache->written += len;
	buf_truncate(&cache->pending, 0);
}

void blob_cache_close(struct blob_cache *cache)
{
	flush(cache);
	if (cache->mapped)
		munmap(cache->mapped, cache->mapped_len);
	map_release(&cache->records);
	buf_release(&cache->pending);
}

const void *blob_cache_get(const struct blob_cache *cache, const struct tree_file *file,
			   uint32_t variant, size_t *len)
{
	struct key key = key_of(file, variant);
	const struct map_entry *entry = map_find(&cache->records, &key, sizeof(key));
	const struct record *record = entry ? entry->value : NULL;
	*len = record ? record->len : 0;
	return record ? record + 1 : NULL;
}

bool blob_cache_wants(const struct blob_cache *cache, const struct tree_file *file,
		      uint32_t variant, size_t len)
{
	struct key key = key_of(file, variant);
	return cache->fd >= 0 &&
	       cache->written + cache->pending.len + record_bytes(len) <= BLOB_CACHE_BYTES &&
	       !map_find(&cache->records, &key, sizeof(key));
}

void blob_cache_put(struct blob_cache *cache, const struct tree_file *file, uint32_t variant,
		    const void *value, size_t len)
{
	if (!blob_cache_wants(cache, file, variant, len))
		return;
	struct record record = {key_of(file, variant), (uint32_t)len};
	map_insert(&cache->records, &record.key, sizeof(record.key));
	buf_add(&cache->pending, &record, sizeof(record));
	buf_add(&cache->pending, value, len);
	buf_add(&cache->pending, "\0\0\0", record_bytes(len) - sizeof(record) - len);
	if (cache->pending.len >= FLUSH_BYTES)
		flush(cache);
}

/* What an agent has worked out from a file's content, kept in a descriptor that outlives a pause.
 * It only saves time, so nothing here fails: what cannot be read or stored is a miss. */
#pragma once
#include "base/buf.h"
#include "base/map.h"
#include "base/pack/changeset.h"

/* Once it is this full, nothing more is added. */
#define BLOB_CACHE_BYTES (32 * MIB)

struct blob_cache {
	int fd; /* borrowed; -1 when nothing is kept */
	void *mapped;
	size_t mapped_len, written;
	struct map records;
	struct buf pending;
};

/* With an `fd` of -1 it stays empty. */
struct blob_cache blob_cache_open(int fd);
/* Writes out what was added. */
void blob_cache_close(struct blob_cache *cache);
#define auto_blob_cache __attribute__((cleanup(blob_cache_close)))

/* What an earlier run stored, aligned for uint32_t and valid until the close; or NULL. `variant`
 * stands for all that the value depends on besides the content. */
const void *blob_cache_get(const struct blob_cache *cache, const struct tree_file *file,
			   uint32_t variant, size_t *len);
/* Whether it is worth working out a value of about `len` bytes. */
bool blob_cache_wants(const struct blob_cache *cache, const struct tree_file *file,
		      uint32_t variant, size_t len);
void blob_cache_put(struct blob_cache *cache, const struct tree_file *file, uint32_t variant,
		    const void *value, size_t len);

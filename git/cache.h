/* The cache folder, on the host's side. Locks are flock()s on the folders themselves, so they end
 * with their process: a scan's is exclusive while it is made, and its repository's is shared. */
#pragma once
#include "base/vec.h"
#include "git/protocol.h"

/* One snapshot in the making. */
struct cache_claim {
	char *repository_dir, *scan_dir;
	int repository_lock, scan_lock;
	strings pack_names; /* of the cached packs, each linked into scan_dir under that name */
};

#define CACHE_CLAIM_INIT ((struct cache_claim){.repository_lock = -1, .scan_lock = -1})

/* `identity` is a repository's URL or path. Offers the cached packs whose names end in `variant`.
 */
MUST_CHECK int cache_claim(struct cache_claim *claim, const char *cache_dir, const char *identity,
			   const char *variant, struct error *err);
/* Turns the scan's `cached` pack into its "pack", or with -1 shares its new "pack" as `name`. */
MUST_CHECK int cache_settle_pack(const struct cache_claim *claim, int cached, const char *name,
				 struct error *err);
/* Removes the scan's folder unless scan_dir was taken. */
void cache_claim_release(struct cache_claim *claim);
#define auto_cache_claim __attribute__((cleanup(cache_claim_release)))

/* A descriptor that holds the folder's lock, or -1. `operation` is flock()'s. */
int cache_lock(const char *dir, int operation);

struct cache_entry {
	char *name;
	int64_t used_ms;
};

typedef VEC(struct cache_entry) cache_entries;

/* A folder's entries, most recently used first; none when it is absent. */
void cache_list(cache_entries *entries, const char *dir);
void cache_entries_release(cache_entries *entries);
#define auto_cache_entries __attribute__((cleanup(cache_entries_release)))
/* Removes what it can; a later prune meets the rest. */
void cache_discard(const char *path);

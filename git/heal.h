/* What the host does about the cache after a scan has failed. */
#pragma once
#include "git/cache.h"

/* Drops the claim's mirror if it is damaged, so that the next fetch starts afresh. True if it did.
 */
bool heal_mirror(const struct cache_claim *claim);
/* Drops all that is not in use. True if that freed anything. */
bool heal_full_disk(const char *cache_dir);

/* Holding the cache to its quota. */
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "git/cache.h"

#define BLOCK_BYTES 512
#define RESERVE_MAX_BYTES ((int64_t)2 << 30)
#define RESERVE_SHARE 10

/* Packs are sparse and hard-linked: count blocks, shared among a file's names. */
static int64_t disk_usage(const char *path)
{
	auto_free char *root = xstrdup(path);
	FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return 0;
	int64_t bytes = 0;
	for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk))
		if (entry->fts_info == FTS_F && entry->fts_statp->st_nlink > 0)
			bytes += entry->fts_statp->st_blocks * BLOCK_BYTES /
				 (int64_t)entry->fts_statp->st_nlink;
	fts_close(walk);
	return bytes;
}

/* Removes `path` unless `owner`, the folder that guards it, is in use. Returns the bytes freed. */
static int64_t evict(const char *cache_dir, const char *owner, const char *path)
{
	auto_free char *name = random_hex(8);
	auto_free char *trash = xformat("%s/trash/%s", cache_dir, name);
	auto_close int cache = cache_lock(cache_dir, LOCK_EX);
	auto_close int idle = cache_lock(owner, LOCK_EX | LOCK_NB);
	if (cache < 0 || idle < 0 || rename(path, trash) < 0)
		return 0;
	/* Deleting is slow, and no scan should wait for it. */
	close_fd(&idle);
	close_fd(&cache);
	int64_t bytes = disk_usage(trash);
	cache_discard(trash);
	return bytes;
}

/* Only a folder whose maker is gone can be judged: until then it may yet be finished. */
static bool scan_is_abandoned(const char *cache_dir, const char *dir)
{
	auto_free char *delta = xformat("%s/delta", dir);
	if (access(delta, F_OK) == 0)
		return false;
	auto_close int cache = cache_lock(cache_dir, LOCK_EX);
	auto_close int idle = cache_lock(dir, LOCK_EX | LOCK_NB);
	return idle >= 0 && access(delta, F_OK) < 0;
}

static void sweep_scans(const char *cache_dir, int64_t age_ms)
{
	auto_free char *dir = xformat("%s/scans", cache_dir);
	auto_cache_entries cache_entries scans = {0};
	cache_list(&scans, dir);
	vec_each (scan, &scans) {
		auto_free char *path = xformat("%s/%s", dir, scan->name);
		if (clock_wall_ms() - scan->used_ms >= age_ms || scan_is_abandoned(cache_dir, path))
			evict(cache_dir, path, path);
	}
}

/* Evicts `part` of each repository, oldest first, until `excess` bytes are gone. */
static void shrink(const char *cache_dir, const cache_entries *repositories, const char *part,
		   int64_t *excess)
{
	for (size_t i = repositories->len; i-- > 0 && *excess > 0;) {
		auto_free char *dir =
			xformat("%s/repositories/%s", cache_dir, repositories->items[i].name);
		auto_free char *path = xformat("%s%s", dir, part);
		struct stat before;
		if (stat(dir, &before) < 0)
			continue;
		*excess -= evict(cache_dir, dir, path);
		/* Losing its packs does not make a repository recently used. */
		utimensat(AT_FDCWD, dir, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
	}
}

int64_t git_cache_shortfall(const char *cache_dir)
{
	struct disk_space disk = disk_space_at(cache_dir);
	/* Some file systems tell no size. */
	if (!disk.total_bytes)
		return -RESERVE_MAX_BYTES;
	return MIN_OF(disk.total_bytes / RESERVE_SHARE, RESERVE_MAX_BYTES) - disk.free_bytes;
}

int git_prune(const char *cache_dir, int64_t quota_bytes, int64_t snapshot_age_ms,
	      struct git_prune_result *result, struct error *err)
{
	auto_free char *trash = xformat("%s/trash", cache_dir);
	int64_t before = disk_usage(cache_dir);
	/* The folder stays, since a full disk has no room for a new one. */
	auto_cache_entries cache_entries leftovers = {0};
	cache_list(&leftovers, trash);
	vec_each (leftover, &leftovers) {
		auto_free char *path = xformat("%s/%s", trash, leftover->name);
		cache_discard(path);
	}
	if (dir_create(trash, 0700, err) < 0)
		return -1;
	sweep_scans(cache_dir, snapshot_age_ms);

	auto_free char *dir = xformat("%s/repositories", cache_dir);
	auto_cache_entries cache_entries repositories = {0};
	cache_list(&repositories, dir);
	int64_t used = disk_usage(cache_dir);
	quota_bytes = MIN_OF(quota_bytes, used - git_cache_shortfall(cache_dir));
	int64_t excess = used - quota_bytes;
	/* A pack is cheaper to make again than a mirror. */
	shrink(cache_dir, &repositories, "/packs", &excess);
	shrink(cache_dir, &repositories, "", &excess);
	if (result) {
		result->kept_bytes = excess + quota_bytes;
		result->freed_bytes = MAX_OF(before - result->kept_bytes, 0);
	}
	return 0;
}

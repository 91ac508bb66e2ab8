#include "git/cache.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/seal.h"
#include "base/text.h"

#define KEY_BYTES 16
#define FOLDER_MODE 0700

int cache_lock(const char *dir, int operation)
{
	auto_close int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (fd >= 0 && flock(fd, operation) < 0)
		if (errno != EINTR)
			return -1;
	return STEAL_FD(fd);
}

void cache_discard(const char *path)
{
	auto_error struct error ignored = {0};
	if (path_remove(path, &ignored) < 0)
		return;
}

static int compare_use(const void *a, const void *b)
{
	int64_t x = ((const struct cache_entry *)a)->used_ms;
	int64_t y = ((const struct cache_entry *)b)->used_ms;
	return (x < y) - (x > y);
}

void cache_list(cache_entries *entries, const char *dir)
{
	auto_strings strings names = {0};
	auto_error struct error absent = {0};
	if (dir_list(&names, dir, &absent) < 0)
		return;
	vec_each (name, &names) {
		auto_free char *path = xformat("%s/%s", dir, *name);
		struct stat status;
		if (lstat(path, &status) == 0)
			vec_push(entries,
				 (struct cache_entry){STEAL(*name),
						      status.st_mtim.tv_sec * 1000 +
							      status.st_mtim.tv_nsec / 1000000});
	}
	vec_sort(entries, compare_use);
}

void cache_entries_release(cache_entries *entries)
{
	vec_each (entry, entries)
		free(entry->name);
	vec_release(entries);
}

static int create_locked(int *lock, const char *dir, int operation, struct error *err)
{
	if (dir_create(dir, FOLDER_MODE, err) < 0)
		return -1;
	*lock = cache_lock(dir, operation);
	return *lock < 0 ? error_errno(err, "locking %s", dir) : 0;
}

/* The links keep these packs alive, whatever is evicted meanwhile. */
static void link_cached_packs(struct cache_claim *claim, const char *variant)
{
	auto_free char *dir = xformat("%s/packs", claim->repository_dir);
	auto_cache_entries cache_entries packs = {0};
	cache_list(&packs, dir);
	vec_each (pack, &packs) {
		auto_free char *path = xformat("%s/%s", dir, pack->name);
		if (claim->pack_names.len == GIT_CACHED_PACKS ||
		    !text_ends_with(pack->name, variant))
			continue;
		if (!seal_holds_at(path))
			cache_discard(path);
		else if (linkat(AT_FDCWD, path, claim->scan_lock, pack->name, 0) == 0)
			strings_add(&claim->pack_names, pack->name);
	}
}

int cache_claim(struct cache_claim *claim, const char *cache_dir, const char *identity,
		const char *variant, struct error *err)
{
	/* git_prune holds this exclusively while it picks a victim. */
	auto_close int cache = -1;
	if (create_locked(&cache, cache_dir, LOCK_SH, err) < 0)
		return -1;
	auto_free char *root = realpath(cache_dir, NULL);
	if (!root)
		return error_errno(err, "%s", cache_dir);
	unsigned char digest[SHA256_DIGEST_LENGTH];
	SHA256((const unsigned char *)identity, strlen(identity), digest);
	auto_free char *key = hex_encode(digest, KEY_BYTES);
	auto_free char *name = random_hex(KEY_BYTES);
	claim->repository_dir = xformat("%s/repositories/%s", root, key);
	claim->scan_dir = xformat("%s/scans/%s", root, name);
	if (create_locked(&claim->repository_lock, claim->repository_dir, LOCK_SH, err) < 0 ||
	    create_locked(&claim->scan_lock, claim->scan_dir, LOCK_EX, err) < 0)
		return -1;
	futimens(claim->repository_lock, NULL);
	close_fd(&cache);
	link_cached_packs(claim, variant);
	return 0;
}

static int share_pack(const struct cache_claim *claim, const char *name, struct error *err)
{
	auto_free char *dir = xformat("%s/packs", claim->repository_dir);
	auto_free char *path = xformat("%s/%s", dir, name);
	if (dir_create(dir, FOLDER_MODE, err) < 0)
		return -1;
	/* One of that name was of no use, or has just been made by another scan. */
	unlink(path);
	if (linkat(claim->scan_lock, "pack", AT_FDCWD, path, 0) < 0 && errno != EEXIST)
		return error_errno(err, "linking %s", path);
	auto_cache_entries cache_entries packs = {0};
	cache_list(&packs, dir);
	for (size_t i = GIT_CACHED_PACKS; i < packs.len; i++) {
		auto_free char *old = xformat("%s/%s", dir, packs.items[i].name);
		cache_discard(old);
	}
	return 0;
}

int cache_settle_pack(const struct cache_claim *claim, int cached, const char *name,
		      struct error *err)
{
	int scan = claim->scan_lock;
	if (cached >= 0 && renameat(scan, claim->pack_names.items[cached], scan, "pack") < 0)
		return error_errno(err, "reusing a pack in %s", claim->scan_dir);
	vec_each (unused, &claim->pack_names)
		unlinkat(scan, *unused, 0);
	auto_close int pack = openat(scan, "pack", O_RDONLY | O_CLOEXEC);
	seal_touch(pack);
	return cached >= 0 ? 0 : share_pack(claim, name, err);
}

void cache_claim_release(struct cache_claim *claim)
{
	if (claim->scan_dir)
		cache_discard(claim->scan_dir);
	close_fd(&claim->scan_lock);
	close_fd(&claim->repository_lock);
	free(claim->scan_dir);
	free(claim->repository_dir);
	strings_release(&claim->pack_names);
}

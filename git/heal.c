/* libgit2 reports a damaged mirror in many ways, or crashes on it. So the host does not go by the
 * error, but compares the files with their own checksums. It parses none of them. */
#include "git/heal.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define CHUNK_BYTES MIB

DEFINE_CLEANUP(EVP_MD_CTX *, EVP_MD_CTX_free)

/* A worker made the file, so it may be of any kind. */
static int open_plain(off_t *size, int dir, const char *name)
{
	auto_close int fd = openat(dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return -1;
	*size = status.st_size;
	return STEAL_FD(fd);
}

/* A git pack and its index each end in the SHA-1 of the rest. */
static bool ends_in_its_checksum(int mirror, const char *name)
{
	off_t left = 0;
	auto_close int fd = open_plain(&left, mirror, name);
	auto_free unsigned char *chunk = xmalloc(CHUNK_BYTES);
	auto_error struct error cut = {0};
	CLEANUP(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
	unsigned char digest[SHA_DIGEST_LENGTH];
	if (fd < 0 || !EVP_DigestInit(context, EVP_sha1()))
		return false;
	for (left -= SHA_DIGEST_LENGTH; left > 0; left -= CHUNK_BYTES) {
		size_t len = MIN_OF((size_t)left, CHUNK_BYTES);
		if (fd_read_exactly(fd, chunk, len, &cut) < 0 ||
		    !EVP_DigestUpdate(context, chunk, len))
			return false;
	}
	return EVP_DigestFinal(context, digest, NULL) &&
	       fd_read_exactly(fd, chunk, sizeof(digest), &cut) == 0 &&
	       memcmp(chunk, digest, sizeof(digest)) == 0;
}

static bool packs_are_whole(int mirror, const char *path)
{
	auto_free char *dir = xformat("%s/objects/pack", path);
	auto_strings strings names = {0};
	auto_error struct error unlisted = {0};
	if (dir_list(&names, dir, &unlisted) < 0)
		return unlisted.kind == ERR_NOT_FOUND;
	vec_each (name, &names) {
		bool is_index = text_ends_with(*name, ".idx");
		if (!is_index && !text_ends_with(*name, ".pack"))
			continue;
		auto_free char *file = xformat("objects/pack/%s", *name);
		auto_free char *other = xformat("%.*s.%s", (int)(strrchr(file, '.') - file), file,
						is_index ? "pack" : "idx");
		if (faccessat(mirror, other, F_OK, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !ends_in_its_checksum(mirror, file))
			return false;
	}
	return true;
}

bool heal_mirror(const struct cache_claim *claim)
{
	auto_free char *path = xformat("%s/mirror", claim->repository_dir);
	/* While another worker fetches, a later failure has to see to it. */
	auto_close int mirror = cache_lock(path, LOCK_EX | LOCK_NB);
	if (mirror < 0 || (faccessat(mirror, GIT_DAMAGE_MARK, F_OK, AT_SYMLINK_NOFOLLOW) < 0 &&
			   packs_are_whole(mirror, path)))
		return false;
	/* It goes with the failed scan's folder. */
	return renameat(AT_FDCWD, path, claim->scan_lock, "mirror") == 0;
}

bool heal_full_disk(const char *cache_dir)
{
	auto_error struct error ignored = {0};
	struct git_prune_result result;
	return git_prune(cache_dir, 0, INT64_MAX, &result, &ignored) == 0 && result.freed_bytes > 0;
}

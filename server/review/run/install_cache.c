#include "server/review/run/install_cache.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/descriptors.h"
#include "server/review/consolidate/identity.h"

/* Each starts afresh this often, so that it sheds old downloads and follows unpinned versions. */
#define LIFE_MS ((int64_t)7 * 24 * 3600 * 1000)

/* The key lies beside what it seals, which holds no more than the mirrors do: it is there to find
 * damage and a file in the wrong place. A command has no vault to take one from. */
static int read_key(uint8_t *key, const char *cache_dir, struct error *err)
{
	auto_free char *path = xformat("%s/installed.key", cache_dir);
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && read(fd, key, SANDBOX_KEY_BYTES) == SANDBOX_KEY_BYTES)
		return 0;
	random_bytes(key, SANDBOX_KEY_BYTES);
	return file_replace(path, key, SANDBOX_KEY_BYTES, 0600, err);
}

static char *describe_owner(const struct plan *plan, const json_t *fetched)
{
	/* Whoever may push to one branch must not prepare the verdicts on another. A local review's
	 * base is its user's own choice. */
	const char *branch = plan->repository ? json_text(fetched, "target_name") : NULL;
	auto_json json_t *owner = json_pack("[s?s?s?s?]", plan->forge, plan->repository,
					    plan->repository_url, branch);
	auto_buf struct buf text = BUF_INIT(MIB);
	buf_add_json(&text, owner);
	return buf_detach(&text);
}

/* Results name what is installed in one saved VM, so they do not outlive it. */
static char *locate_results(const char *snapshot, const json_t *fetched)
{
	struct stat saved;
	if (stat(snapshot, &saved) < 0)
		return NULL;
	auto_buf struct buf version = BUF_INIT(KIB);
	describe_file(&version, &saved);
	auto_free char *name = identity_digest(
		(const char *[]){buf_text(&version), json_text(fetched, "base_id"), NULL});
	return xformat("%s-%s.json", snapshot, name);
}

int install_cache_open(struct install_cache *cache, const struct settings *settings,
		       const struct plan *plan, const json_t *fetched,
		       const struct sandbox_spec *spec, struct error *err)
{
	const char *cache_dir = settings->cache_dir;
	auto_buf struct buf machine = BUF_INIT(MIB);
	auto_json json_t *policy = policy_to_json(spec->policy);
	struct stat toolchain;
	if (fstat(*spec->toolchain_fd, &toolchain) < 0)
		return error_errno(err, "the toolchain");
	describe_file(&machine, &toolchain);
	buf_add_json(&machine, policy);
	buf_printf(&machine, "%lld %lld", (long long)(clock_wall_ms() / LIFE_MS),
		   (long long)settings->limits.file_kb);
	cache->owner = describe_owner(plan, fetched);
	auto_free char *name =
		identity_digest((const char *[]){cache->owner, buf_text(&machine), NULL});
	cache->folder = xformat("%s/installed", cache_dir);
	cache->path = xformat("%s/%s", cache->folder, name);
	cache->results_path = locate_results(cache->path, fetched);
	cache->snapshot = (struct sandbox_snapshot){cache->path, cache->key, cache->owner, LIFE_MS};
	if (dir_create(cache->folder, 0700, err) < 0 || read_key(cache->key, cache_dir, err) < 0)
		return -1;
	return sandbox_prune_snapshots(
		cache->folder, (uint64_t)settings->sandbox.snapshot_quota_mib * MIB, LIFE_MS, err);
}

bool install_cache_keep(const struct install_cache *cache, const json_t *results)
{
	auto_error struct error ignored = {0};
	auto_free char *text = json_dumps(results, JSON_COMPACT);
	return text && file_replace(cache->results_path, text, strlen(text), 0600, &ignored) == 0;
}

void install_cache_release(struct install_cache *cache)
{
	free(cache->folder);
	free(cache->path);
	free(cache->owner);
	free(cache->results_path);
}

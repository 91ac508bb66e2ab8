#include <fcntl.h>
#include <stdio.h>

#include "base/pack/content.h"
#include "base/pack/read.h"
#include "base/seal.h"
#include "base/text.h"
#include "git/heal.h"
#include "git/supervise.h"

#define SHA256_ID_DIGITS 64

static bool has_entry(const char *dir, const char *name)
{
	auto_free char *path = xformat("%s/%s", dir, name);
	return access(path, F_OK) == 0;
}

/* So that every folder of a work tree shares one cache. Finding the repository is the worker's. */
int git_find_root(char **out, const char *path, struct error *err)
{
	char *dir = realpath(path, NULL);
	if (!dir)
		return error_errno(err, "%s", path);
	while (*dir && !has_entry(dir, ".git") &&
	       !(has_entry(dir, "HEAD") && has_entry(dir, "objects")))
		*strrchr(dir, '/') = '\0';
	*out = dir;
	return 0;
}

static int check_remote(const struct git_origin *remote, struct error *err)
{
	if (!remote->url || !remote->target_branch || !remote->head_ref)
		return error_set(err, ERR_INPUT, "a fetch needs a URL, a target branch and a ref");
	if (remote->head_id && strlen(remote->head_id) == SHA256_ID_DIGITS)
		return error_set(err, ERR_INPUT, "SHA-256 repositories cannot be reviewed");
	if ((remote->head_id && !is_commit_id(remote->head_id)) ||
	    (remote->base_id && !is_commit_id(remote->base_id)) ||
	    (remote->target_id && !is_commit_id(remote->target_id)))
		return error_set(err, ERR_INPUT, "a commit id must be 40 hexadecimal digits");
	return 0;
}

static void set_paths(struct git_snapshot *snapshot, const char *dir)
{
	snapshot->dir = xstrdup(dir);
	snapshot->pack_path = xformat("%s/pack", dir);
	snapshot->delta_path = xformat("%s/delta", dir);
}

static bool honours_pin(const char *pinned, const char *id)
{
	return !pinned || text_equal(pinned, id);
}

/* Without a file's old version, all that it already held would count as new. */
static int check_base_is_there(const struct changeset *set, struct error *err)
{
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	const char *const *ids = changeset_info(set)->ids;
	for (size_t i = 0; i < count; i++) {
		const struct tree_file *old = changes[i].old_file;
		const struct tree_file *new = changes[i].new_file;
		if (old && old->flags & FILE_MISSING &&
		    (pack_path_may_be_source(old->path) || (new &&file_is_text(new))))
			return error_set(err, ERR_NOT_FOUND,
					 "this partial clone lacks the base's version of %s, so "
					 "old findings cannot be told from new; fetch what the "
					 "review needs with `git log --stat -m %.12s..%.12s`",
					 old->path, ids[TREE_BASE], ids[TREE_HEAD]);
	}
	return 0;
}

/* Checks the worker's files as the reader will, and takes the ids from them. */
static int read_ids(struct git_snapshot *snapshot, const struct git_request *request,
		    const struct cache_claim *claim, const char *pack_name, struct error *err)
{
	auto_free char *pack = xformat("%s/%s", claim->scan_dir, pack_name);
	auto_free char *delta = xformat("%s/delta.part", claim->scan_dir);
	auto_changeset struct changeset *set = NULL;
	if (changeset_open_paths(&set, pack, delta, err) < 0 || check_base_is_there(set, err) < 0)
		return -1;
	const char *const *ids = changeset_info(set)->ids;
	const struct git_origin *remote = request->remote;
	if (remote && (!honours_pin(remote->head_id, ids[TREE_HEAD]) ||
		       (!request->all && !honours_pin(remote->target_id, ids[TREE_TARGET]))))
		return error_set(err, ERR_INPUT, "the git worker packed another commit");
	snapshot->target_id = xstrdup(ids[TREE_TARGET]);
	snapshot->base_id = xstrdup(ids[TREE_BASE]);
	snapshot->head_id = xstrdup(ids[TREE_HEAD]);
	return 0;
}

/* The other kinds are the forge's answer, or ours. */
static bool may_be_damage(const struct error *err)
{
	return err->kind != ERR_CANCELLED && err->kind != ERR_DENIED && !err->retry_after_ms;
}

static int try_snapshot(struct git_snapshot *out, bool *healed, struct launcher *launcher,
			const struct git_request *request, const char *identity, struct error *err)
{
	auto_free char *variant =
		xformat("-v%d-%lld%s", PACK_VERSION, (long long)request->limits.file_bytes,
			request->binaries ? ".whole" : ".text");
	auto_cache_claim struct cache_claim claim = CACHE_CLAIM_INIT;
	auto_json json_t *reply = NULL;
	if (cache_claim(&claim, request->cache_dir, identity, variant, err) < 0)
		return -1;
	if (supervise_worker(&reply, launcher, request, &claim, err) < 0) {
		*healed = request->remote && may_be_damage(err) && heal_mirror(&claim);
		return -1;
	}
	int64_t cached = json_int(reply, "cached_pack");
	if (cached < -1 || cached >= (int64_t)claim.pack_names.len)
		return error_set(err, ERR_INPUT, "the git worker named an unknown pack");

	auto_git_snapshot struct git_snapshot snapshot = {
		.pack_reused = cached >= 0,
		.base_on_mainline = json_flag(reply, "base_on_mainline")};
	if (read_ids(&snapshot, request, &claim,
		     cached < 0 ? "pack" : claim.pack_names.items[cached], err) < 0)
		return -1;
	auto_free char *name = xformat("%s%s", snapshot.target_id, variant);
	if (cache_settle_pack(&claim, (int)cached, name, err) < 0)
		return -1;
	if (renameat(claim.scan_lock, "delta.part", claim.scan_lock, "delta") < 0)
		return error_errno(err, "finishing %s", claim.scan_dir);
	snapshot.cached_path = xformat("%s/packs/%s", claim.repository_dir,
				       cached < 0 ? name : claim.pack_names.items[cached]);
	auto_free char *dir = STEAL(claim.scan_dir);
	set_paths(&snapshot, dir);
	snapshot.target_name = text_printable(json_text_or(reply, "target_name", ""));
	*out = snapshot;
	snapshot = (struct git_snapshot){0};
	return 0;
}

/* A write fails in libgit2, libcurl or here, and all of them quote the system. */
static bool tells_of_full_disk(const struct error *err)
{
	return strstr(err->message, strerror(ENOSPC)) || strstr(err->message, strerror(EDQUOT));
}

static int make_snapshot(struct git_snapshot *out, struct launcher *launcher,
			 const struct git_request *request, const char *identity, struct error *err)
{
	bool healed = false;
	if (try_snapshot(out, &healed, launcher, request, identity, err) == 0)
		return 0;
	healed |= tells_of_full_disk(err) && heal_full_disk(request->cache_dir);
	if (!healed || err->kind == ERR_CANCELLED)
		return -1;
	error_clear(err);
	return try_snapshot(out, &healed, launcher, request, identity, err);
}

int git_snapshot_create(struct git_snapshot *out, struct launcher *launcher,
			const struct git_request *request, struct error *err)
{
	if (request->remote) {
		if (check_remote(request->remote, err) < 0)
			return -1;
		return make_snapshot(out, launcher, request, request->remote->url, err);
	}
	auto_free char *path = realpath(request->local->path, NULL);
	if (!path)
		return error_errno(err, "%s", request->local->path);
	auto_free char *root = NULL;
	if (git_find_root(&root, path, err) < 0)
		return -1;
	struct git_local local = *request->local;
	struct git_request absolute = *request;
	local.path = path;
	absolute.local = &local;
	return make_snapshot(out, launcher, &absolute, root, err);
}

json_t *git_snapshot_to_json(const struct git_snapshot *snapshot)
{
	json_t *stored = json_object();
	json_set_text(stored, "target_id", snapshot->target_id);
	json_set_text(stored, "base_id", snapshot->base_id);
	json_set_text(stored, "head_id", snapshot->head_id);
	json_set_text(stored, "target_name", snapshot->target_name);
	json_set_text(stored, "dir", snapshot->dir);
	json_set_text(stored, "cached_path", snapshot->cached_path);
	json_set_flag(stored, "pack_reused", snapshot->pack_reused);
	json_set_flag(stored, "base_on_mainline", snapshot->base_on_mainline);
	return stored;
}

int git_snapshot_from_json(struct git_snapshot *out, const json_t *stored, struct error *err)
{
	const char *dir = json_text(stored, "dir");
	if (!dir || !has_entry(dir, "pack") || !has_entry(dir, "delta"))
		return error_set(err, ERR_NOT_FOUND, "the fetched snapshot is gone");
	*out = (struct git_snapshot){
		.target_id = xstrdup(json_text_or(stored, "target_id", "")),
		.base_id = xstrdup(json_text_or(stored, "base_id", "")),
		.head_id = xstrdup(json_text_or(stored, "head_id", "")),
		.target_name = xstrdup(json_text_or(stored, "target_name", "")),
		.cached_path = xstrdup(json_text_or(stored, "cached_path", "")),
		.pack_reused = json_flag(stored, "pack_reused"),
		.base_on_mainline = json_flag(stored, "base_on_mainline"),
	};
	set_paths(out, dir);
	return 0;
}

int git_snapshot_replace_pack(const struct git_snapshot *snapshot,
			      int (*fill)(int fd, void *context, struct error *err), void *context,
			      struct error *err)
{
	auto_free char *own = xformat("%s.part", snapshot->pack_path);
	auto_free char *shared = xformat("%s.shared", snapshot->pack_path);
	auto_close int fd = open(own, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	if (fd < 0)
		return error_errno(err, "making %s", own);
	if (fill(fd, context, err) < 0 || seal_append(fd, err) < 0) {
		unlink(own);
		return -1;
	}
	if (fdatasync(fd) < 0 || link(own, shared) < 0 || rename(own, snapshot->pack_path) < 0)
		return error_errno(err, "replacing %s", snapshot->pack_path);
	/* One that has left the cache meanwhile stays out. */
	if (access(snapshot->cached_path, F_OK) == 0 && rename(shared, snapshot->cached_path) < 0)
		return error_errno(err, "replacing %s", snapshot->cached_path);
	return 0;
}

void git_snapshot_remove(const struct git_snapshot *snapshot)
{
	if (snapshot->dir)
		cache_discard(snapshot->dir);
}

void git_snapshot_release(struct git_snapshot *snapshot)
{
	free(snapshot->target_id);
	free(snapshot->base_id);
	free(snapshot->head_id);
	free(snapshot->target_name);
	free(snapshot->dir);
	free(snapshot->cached_path);
	free(snapshot->pack_path);
	free(snapshot->delta_path);
	*snapshot = (struct git_snapshot){0};
}

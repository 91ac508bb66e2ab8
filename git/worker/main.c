#include <signal.h>

#include "base/file.h"
#include "base/pack/encoding.h"
#include "base/process/confine.h"
#include "git/worker/worker.h"

#define MAX_MAINLINE_STEPS 2000
#define MAX_OPEN_FILES 1024
#define MAPPED_WINDOW_BYTES (32 * MIB)

void record_libgit2_error(struct error *err, const char *context)
{
	const git_error *last = git_error_last();
	int class = last ? last->klass : GIT_ERROR_NONE;
	if (class == GIT_ERROR_NOMEMORY || (class == GIT_ERROR_OS && errno == ENOMEM)) {
		error_record(err, ERR_LIMIT, "%s needs more than limits.git_memory_mb", context);
		return;
	}
	const char *message = last ? last->message : "libgit2 failed";
	if (strstr(message, "extensions.refstorage"))
		message = "its refs are in the reftable format, which cannot be read; review a "
			  "clone made with `git clone --ref-format=files`";
	if (strstr(message, "extensions.objectformat"))
		message =
			"it names its objects by SHA-256, and only SHA-1 repositories can be read";
	enum error_kind kind = ERR_INPUT;
	if (class == GIT_ERROR_ODB || class == GIT_ERROR_ZLIB)
		kind = ERR_NOT_FOUND;
	else if (class == GIT_ERROR_OS)
		kind = ERR_SYSTEM;
	else if (class == GIT_ERROR_NET)
		kind = ERR_UNAVAILABLE;
	error_record(err, kind, "%s: %s", context, message);
}

/* Takes the place of Mbed TLS's own. As it starts, libgit2 has that parse every authority that the
 * system trusts, which takes longer than most diffs. Our transport is libcurl's. */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
	return 0;
}

static int start_libgit2(const struct git_limits *limits, struct error *err)
{
	if (git_libgit2_init() < 0)
		return error_libgit2(err, "starting libgit2");
	/* The host's own git settings must not steer a review. */
	for (int level = GIT_CONFIG_LEVEL_PROGRAMDATA; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
		git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
	/* That check protects those who run a repository's hooks and filters. We run none. */
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
	/* Objects are hashed when they arrive, and zlib's checksum covers them on disk. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
	git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, MAPPED_WINDOW_BYTES);
	git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)limits->memory_bytes / 8);
	git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)limits->memory_bytes / 16);
	const char *harmless[] = {"partialclone", "preciousobjects", "relativeworktrees",
				  "worktreeconfig"};
	git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, harmless, COUNT_OF(harmless));
	return 0;
}

static int limit_process(const struct git_limits *limits, struct error *err)
{
	if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR || signal(SIGPIPE, SIG_IGN) == SIG_ERR)
		return error_errno(err, "ignoring signals");
	/* Twice, for what indexes and manifests add. */
	uint64_t largest =
		2 * (uint64_t)MAX_OF(limits->fetch_bytes, limits->pack_bytes) + 256 * MIB;
	return confine_limits(
		&(struct confine_limits){.address_space_bytes = (uint64_t)limits->memory_bytes,
					 .file_bytes = largest,
					 .open_files = MAX_OPEN_FILES},
		err);
}

static int find_merge_base(struct worker *worker, struct error *err)
{
	git_oid *ids = worker->ids;
	if (worker->all) {
		ids[TREE_TARGET] = ids[TREE_HEAD];
		return 0;
	}
	git_oid start = ids[git_oid_is_zero(&ids[TREE_BASE]) ? TREE_TARGET : TREE_BASE];
	int result = git_merge_base(&ids[TREE_BASE], worker->repository, &start, &ids[TREE_HEAD]);
	if (result == GIT_ENOTFOUND && git_error_last() &&
	    git_error_last()->klass == GIT_ERROR_MERGE)
		return error_set(err, ERR_INPUT, "the head shares no history with %s%s",
				 worker->target_name,
				 git_repository_is_shallow(worker->repository) > 0
					 ? " in this shallow clone; run `git fetch --unshallow`"
					 : "");
	return result < 0 ? error_libgit2(err, "finding the merge base") : 0;
}

/* An author chooses the merge base, and may choose a commit that a merged branch later undid. */
static bool base_is_on_mainline(const struct worker *worker)
{
	const git_oid *base = &worker->ids[TREE_BASE];
	git_oid at = worker->ids[TREE_TARGET];
	for (int step = 0; !worker->all && !git_oid_equal(&at, base); step++) {
		git_commit *commit = NULL;
		bool goes_on = step < MAX_MAINLINE_STEPS &&
			       git_commit_lookup(&commit, worker->repository, &at) == 0 &&
			       git_commit_parentcount(commit);
		if (goes_on)
			at = *git_commit_parent_id(commit, 0);
		git_commit_free(commit);
		if (!goes_on)
			return false;
	}
	return true;
}

static int explain_missing_object(const json_t *remote, struct error *err)
{
	if (err->kind != ERR_NOT_FOUND)
		return -1;
	if (!remote)
		return error_wrap(err, "the clone is partial or damaged");
	mirror_mark_damaged(remote);
	err->kind = ERR_UNAVAILABLE;
	return error_wrap(err, "the mirror is damaged and will be fetched again");
}

static int serve(struct worker *worker, json_t *reply, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(GIT_MAX_MESSAGE_BYTES);
	auto_json json_t *job = NULL;
	if (buf_read_all(&text, GIT_FD_CONTROL, err) < 0 ||
	    json_parse(&job, buf_text(&text), text.len, err) < 0)
		return -1;
	worker->limits = git_limits_from_settings(json_at(job, "limits"));
	worker->all = json_flag(job, "all");
	worker->binaries = json_flag(job, "binaries");
	worker->cached_packs = (size_t)json_int(job, "cached_packs");
	const json_t *remote = json_at(job, "remote");
	worker->is_local = !remote;
	encodings_load();
	if (limit_process(&worker->limits, err) < 0 || start_libgit2(&worker->limits, err) < 0 ||
	    (remote ? mirror_open(worker, remote, err)
		    : local_open(worker, json_at(job, "local"), err)) < 0)
		return -1;
	int cached_pack = -1;
	if (find_merge_base(worker, err) < 0 || build_snapshot(worker, &cached_pack, err) < 0)
		return explain_missing_object(remote, err);
	json_set_int(reply, "cached_pack", cached_pack);
	json_set_flag(reply, "base_on_mainline", base_is_on_mainline(worker));
	json_set_text(reply, "target_name", worker->target_name);
	return 0;
}

/* Ends with _exit: unmapping everything is the kernel's work, and the filter forbids little else.
 */
static int worker_main(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	struct worker worker = {0};
	struct error err = {0};
	json_t *reply = json_object();
	if (serve(&worker, reply, &err) < 0) {
		auto_free char *message = xformat("%.2000s", err.message);
		json_set_text(reply, "error", message);
		json_set_int(reply, "kind", err.kind);
		json_set_int(reply, "retry_after_ms", err.retry_after_ms);
	}
	struct buf text = BUF_INIT(GIT_MAX_MESSAGE_BYTES);
	buf_add_json(&text, reply);
	_exit(fd_write_all(GIT_FD_CONTROL, text.data, text.len, &err) < 0);
}

const struct role git_roles[] = {
	{.name = GIT_WORKER_ROLE, .main = worker_main, .reexecute = true},
	{0},
};

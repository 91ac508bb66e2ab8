/* A remote's bare mirror. One worker at a time fetches into it; any number read it. */
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "git/worker/transport.h"

#define BARE_HEAD "ref: refs/heads/unused\n"
/* Refs exist only to tell the server what we have, so a few recent tips are enough. */
#define TIP_SLOTS 32

struct fetch {
	struct worker *worker;
	const json_t *request;
	struct transport transport;
	git_remote *remote;
};

static int confine_to_mirror(const json_t *remote, struct error *err)
{
	auto_vec VEC(struct confine_path) paths = {0};
	for (size_t i = 0; i < confine_network_path_count; i++)
		vec_push(&paths, confine_network_paths[i]);
	vec_push(&paths,
		 (struct confine_path){json_text(remote, "mirror"), CONFINE_READ | CONFINE_WRITE});
	if (json_text(remote, "ca_file"))
		vec_push(&paths, (struct confine_path){json_text(remote, "ca_file"), CONFINE_READ});
	if (confine_files(paths.items, paths.len, err) < 0)
		return -1;
	static const char *const to_tighten[] = {"prctl",
						 "seccomp",
						 "landlock_create_ruleset",
						 "landlock_add_rule",
						 "landlock_restrict_self",
						 NULL};
	return confine_calls_allow(CONFINE_CALLS_READ_FILES | CONFINE_CALLS_WRITE_FILES |
					   CONFINE_CALLS_NETWORK | CONFINE_CALLS_THREADS,
				   to_tighten, err);
}

/* Reading trees and blobs needs no network, and changes nothing that a later scan reads. */
static int confine_to_reading(const char *mirror, struct error *err)
{
	auto_free char *marks = xformat("%s/" GIT_MARKS, mirror);
	const struct confine_path paths[] = {{mirror, CONFINE_READ}, {marks, CONFINE_WRITE}};
	if (confine_files(paths, COUNT_OF(paths), err) < 0)
		return -1;
	return confine_calls_allow(CONFINE_CALLS_READ_FILES, (const char *[]){"ftruncate", NULL},
				   err);
}

void mirror_mark_damaged(const json_t *remote)
{
	auto_free char *path = xformat("%s/" GIT_DAMAGE_MARK, json_text(remote, "mirror"));
	int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	close_fd(&fd);
}

static bool is_leftover(const char *name)
{
	return text_ends_with(name, ".lock") || text_starts_with(name, "pack_git2_");
}

/* Makes a folder of the mirror, and clears it of what a killed worker left. */
static int prepare_folder(const char *mirror, const char *name, struct error *err)
{
	auto_free char *dir = xformat("%s/%s", mirror, name);
	auto_strings strings entries = {0};
	if (dir_create(dir, 0700, err) < 0 || dir_list(&entries, dir, err) < 0)
		return -1;
	vec_each (entry, &entries) {
		auto_free char *path = xformat("%s/%s", dir, *entry);
		if (is_leftover(*entry) && path_remove(path, err) < 0)
			return -1;
	}
	return 0;
}

static int open_repository(struct worker *worker, const char *mirror, struct error *err)
{
	auto_free char *head = xformat("%s/HEAD", mirror);
	if (prepare_folder(mirror, "refs/tips", err) < 0 ||
	    prepare_folder(mirror, "objects/pack", err) < 0 ||
	    prepare_folder(mirror, GIT_MARKS, err) < 0)
		return -1;
	if (access(head, F_OK) < 0 &&
	    file_replace(head, BARE_HEAD, strlen(BARE_HEAD), 0600, err) < 0)
		return -1;
	if (git_repository_open_bare(&worker->repository, mirror) < 0 ||
	    git_repository_odb(&worker->objects, worker->repository) < 0)
		return error_libgit2(err, "opening the mirror");
	return 0;
}

static bool has_commit(const struct fetch *fetch, const git_oid *id)
{
	CLEANUP(git_commit_free) git_commit *commit = NULL;
	return git_commit_lookup(&commit, fetch->worker->repository, id) == 0;
}

/* Takes the id that the host pinned, if any, and says whether the mirror has that commit. */
static bool take_pin(struct fetch *fetch, enum tree tree, const char *key)
{
	const char *pinned = json_text(fetch->request, key);
	git_oid *id = &fetch->worker->ids[tree];
	return pinned && git_oid_fromstr(id, pinned) == 0 && has_commit(fetch, id);
}

/* Zero when the server does not list the ref. */
static git_oid advertised(struct fetch *fetch, const char *ref)
{
	const git_remote_head **heads = NULL;
	size_t count = 0;
	if (git_remote_ls(&heads, &count, fetch->remote) == 0)
		for (size_t i = 0; i < count; i++)
			if (text_equal(heads[i]->name, ref))
				return heads[i]->oid;
	return (git_oid){0};
}

static int download(struct fetch *fetch, const strings *wanted, struct error *err)
{
	git_fetch_options options;
	git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
	options.callbacks = transport_callbacks(&fetch->transport);
	options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
	git_strarray refspecs = {wanted->items, wanted->len};
	if (wanted->len > 0 && git_remote_download(fetch->remote, &refspecs, &options) < 0) {
		/* It walks our history, to tell the server what we have. */
		if (git_error_last() && git_error_last()->klass == GIT_ERROR_ODB)
			mirror_mark_damaged(fetch->request);
		return transport_explain(&fetch->transport, err);
	}
	git_odb_refresh(fetch->worker->objects);
	return 0;
}

static void remember_tip(struct fetch *fetch, const char *kind, const char *ref, const git_oid *id)
{
	git_oid hash;
	if (git_odb_hash(&hash, ref, strlen(ref), GIT_OBJECT_BLOB) < 0)
		return;
	auto_free char *name = xformat("refs/tips/%s-%d", kind, hash.id[0] % TIP_SLOTS);
	CLEANUP(git_reference_free) git_reference *tip = NULL;
	git_reference_create(&tip, fetch->worker->repository, name, id, 1, NULL);
}

static int fetch_refs(struct fetch *fetch, const char *target_ref, const char *head_ref,
		      const char *layer_ref, struct error *err)
{
	git_remote_callbacks callbacks = transport_callbacks(&fetch->transport);
	if (git_remote_create_anonymous(&fetch->remote, fetch->worker->repository,
					fetch->transport.url) < 0 ||
	    git_remote_connect(fetch->remote, GIT_DIRECTION_FETCH, &callbacks, NULL, NULL) < 0)
		return transport_explain(&fetch->transport, err);
	git_oid *ids = fetch->worker->ids;
	ids[TREE_TARGET] = advertised(fetch, target_ref);
	ids[TREE_HEAD] = advertised(fetch, head_ref);
	auto_strings strings wanted = {0};
	if (!git_oid_is_zero(&ids[TREE_TARGET]) && !has_commit(fetch, &ids[TREE_TARGET]))
		strings_add(&wanted, target_ref);
	if (!git_oid_is_zero(&ids[TREE_HEAD]) && !has_commit(fetch, &ids[TREE_HEAD]))
		strings_add(&wanted, head_ref);
	if (layer_ref)
		ids[TREE_BASE] = advertised(fetch, layer_ref);
	if (layer_ref && !git_oid_is_zero(&ids[TREE_BASE]) && !has_commit(fetch, &ids[TREE_BASE]))
		strings_add(&wanted, layer_ref);
	if (download(fetch, &wanted, err) < 0)
		return -1;
	if (strings_contain(&wanted, target_ref))
		remember_tip(fetch, "target", target_ref, &ids[TREE_TARGET]);
	if (strings_contain(&wanted, head_ref))
		remember_tip(fetch, "head", head_ref, &ids[TREE_HEAD]);
	return 0;
}

/* A forge may announce a push before its ref moves, so all of these are worth another try. */
static int settle(struct fetch *fetch, enum tree tree, const char *key, const char *ref,
		  struct error *err)
{
	git_oid *id = &fetch->worker->ids[tree];
	git_oid listed = *id;
	const char *pinned = json_text(fetch->request, key);
	if (pinned ? take_pin(fetch, tree, key) : has_commit(fetch, id))
		return 0;
	if (git_oid_is_zero(&listed))
		return error_set(err, ERR_UNAVAILABLE, "the forge does not list %s", ref);
	if (pinned && has_commit(fetch, &listed))
		return error_set(err, ERR_UNAVAILABLE, "%s is at %.12s, which does not hold %.12s",
				 ref, git_oid_tostr_s(&listed), pinned);
	/* An object that is indexed but unreadable would never be fetched again. */
	mirror_mark_damaged(fetch->request);
	return error_set(err, ERR_UNAVAILABLE, "%s was fetched but is no readable commit", ref);
}

static bool is_ref_name(const char *name)
{
	int valid = 0;
	return git_reference_name_is_valid(&valid, name) == 0 && valid &&
	       text_starts_with(name, "refs/");
}

static int update(struct fetch *fetch, struct error *err)
{
	const char *head_ref = json_text(fetch->request, "head_ref");
	auto_free char *target_ref = xformat("refs/heads/%s", fetch->worker->target_name);
	const char *layer = json_text(fetch->request, "layer_below");
	auto_free char *layer_ref = layer ? xformat("refs/heads/%s", layer) : NULL;
	if (!is_ref_name(target_ref) || !is_ref_name(head_ref) ||
	    (layer && !is_ref_name(layer_ref)))
		return error_set(err, ERR_INPUT, "the branch or the ref has an invalid name");
	if (take_pin(fetch, TREE_HEAD, "head_id") && take_pin(fetch, TREE_TARGET, "target_id") &&
	    (!layer || take_pin(fetch, TREE_BASE, "base_id")))
		return 0;
	if (fetch_refs(fetch, target_ref, head_ref, layer_ref, err) < 0 ||
	    settle(fetch, TREE_HEAD, "head_id", head_ref, err) < 0 ||
	    (layer && settle(fetch, TREE_BASE, "base_id", layer_ref, err) < 0))
		return -1;
	return settle(fetch, TREE_TARGET, "target_id", target_ref, err);
}

static int fetch_into_mirror(struct worker *worker, const json_t *remote, struct error *err)
{
	auto_secret_buf struct buf token = BUF_INIT(GIT_MAX_TOKEN_BYTES);
	struct fetch fetch = {.worker = worker, .request = remote};
	if (buf_read_all(&token, GIT_FD_TOKEN, err) < 0)
		return -1;
	int result = transport_init(&fetch.transport, remote, buf_text(&token),
				    worker->limits.fetch_bytes, err);
	if (result == 0)
		result = update(&fetch, err);
	git_remote_free(fetch.remote);
	transport_release(&fetch.transport);
	return result;
}

int mirror_open(struct worker *worker, const json_t *remote, struct error *err)
{
	const char *mirror = json_text(remote, "mirror");
	worker->target_name = xstrdup(json_text(remote, "target_branch"));
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return error_set(err, ERR_SYSTEM, "libcurl did not start");
	if (confine_to_mirror(remote, err) < 0)
		return -1;
	/* The host's deadline bounds the wait. */
	auto_close int lock = open(mirror, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		return error_errno(err, "locking %s", mirror);
	auto_free char *pack_dir = xformat("%s/objects/pack", mirror);
	if (open_repository(worker, mirror, err) < 0) {
		mirror_mark_damaged(remote);
		return -1;
	}
	if (fetch_into_mirror(worker, remote, err) < 0)
		return -1;
	if (mirror_repack(worker, pack_dir, err) < 0) {
		mirror_mark_damaged(remote);
		err->kind = ERR_UNAVAILABLE;
		return -1;
	}
	close_fd(&lock);
	return confine_to_reading(mirror, err);
}

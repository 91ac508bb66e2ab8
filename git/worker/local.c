/* A repository on this machine, read in place and never written. */
#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "git/worker/uncommitted.h"

#define MAX_READABLE_FOLDERS 64

static char *decode_field(const json_t *local, const char *key)
{
	const char *hex = json_text(local, key);
	if (!hex)
		return NULL;
	auto_free char *text = xcalloc(strlen(hex) / 2 + 1, 1);
	return hex_decode(hex, text, strlen(hex) / 2) ? STEAL(text) : NULL;
}

/* Adds the stores that the object store `dir` borrows from. */
static void add_alternates(strings *folders, const char *dir)
{
	auto_free char *path = xformat("%s/info/alternates", dir);
	auto_buf struct buf text = BUF_INIT(MIB);
	auto_error struct error absent = {0};
	if (file_read(&text, path, &absent) < 0)
		return;
	char *rest = text.data;
	for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
		if (!*line || *line == '#' || folders->len >= MAX_READABLE_FOLDERS)
			continue;
		vec_push(folders, *line == '/' ? xstrdup(line) : xformat("%s/%s", dir, line));
	}
}

static int confine_to_repository(struct worker *worker, const struct uncommitted *uncommitted,
				 struct error *err)
{
	git_repository *repository = worker->repository;
	auto_strings strings folders = {0};
	vec_push(&folders, xformat("%sobjects", git_repository_commondir(repository)));
	for (size_t i = 0; i < folders.len; i++)
		add_alternates(&folders, folders.items[i]);
	strings_add(&folders, git_repository_path(repository));
	strings_add(&folders, git_repository_commondir(repository));
	if (uncommitted->pending && uncommitted_prepare(&folders, worker, uncommitted, err) < 0)
		return -1;
	auto_vec VEC(struct confine_path) paths = {0};
	vec_each (folder, &folders)
		vec_push(&paths, (struct confine_path){*folder, CONFINE_READ});
	if (confine_files(paths.items, paths.len, err) < 0)
		return -1;
	return confine_calls_allow(CONFINE_CALLS_READ_FILES, (const char *[]){"ftruncate", NULL},
				   err);
}

static int resolve(git_oid *id, git_repository *repository, const char *revision, struct error *err)
{
	CLEANUP(git_object_free) git_object *object = NULL;
	CLEANUP(git_object_free) git_object *commit = NULL;
	int result = git_revparse_single(&object, repository, revision);
	if (result == GIT_EAMBIGUOUS)
		return error_set(err, ERR_INPUT, "the revision '%s' is ambiguous", revision);
	if (result < 0 && text_equal(revision, "HEAD") &&
	    git_repository_head_unborn(repository) > 0)
		return error_set(err, ERR_NOT_FOUND, "the current branch has no commits yet");
	if (result < 0)
		return error_set(
			err, ERR_NOT_FOUND, "unknown revision '%s'%s", revision,
			git_repository_is_shallow(repository) > 0 ? " in this shallow clone" : "");
	if (git_object_peel(&commit, object, GIT_OBJECT_COMMIT) < 0)
		return error_set(err, ERR_INPUT, "the revision '%s' is not a commit", revision);
	*id = *git_object_id(commit);
	return 0;
}

/* The remote's branches come first, since a pull request would be compared with them. */
static int find_default_branch(struct worker *worker, struct error *err)
{
	const char *const candidates[] = {
		"refs/remotes/origin/HEAD",
		"refs/remotes/origin/main",
		"refs/remotes/origin/master",
		"refs/heads/main",
		"refs/heads/master",
		git_repository_is_bare(worker->repository) ? "HEAD" : "refs/heads/trunk",
	};
	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		CLEANUP(git_reference_free) git_reference *named = NULL;
		CLEANUP(git_reference_free) git_reference *direct = NULL;
		if (git_reference_lookup(&named, worker->repository, candidates[i]) < 0 ||
		    git_reference_resolve(&direct, named) < 0)
			continue;
		worker->target_name = xstrdup(git_reference_shorthand(direct));
		return resolve(&worker->ids[TREE_TARGET], worker->repository,
			       git_reference_name(direct), err);
	}
	return error_set(err, ERR_NOT_FOUND,
			 "no default branch (origin/HEAD, main or master); give --base or --all");
}

static int resolve_uncommitted(struct worker *worker, const struct uncommitted *uncommitted,
			       const char *base, struct error *err)
{
	git_oid *ids = worker->ids;
	/* All of a first commit is new. */
	if (git_repository_head_unborn(worker->repository) > 0)
		worker->all = true;
	else if (resolve(&ids[TREE_HEAD], worker->repository, "HEAD", err) < 0)
		return -1;
	worker->target_name = xstrdup(base ? base : "HEAD");
	if (!worker->all &&
	    resolve(&ids[TREE_TARGET], worker->repository, worker->target_name, err) < 0)
		return -1;
	return uncommitted_commit(worker, uncommitted, err);
}

int local_open(struct worker *worker, const json_t *local, struct error *err)
{
	auto_free char *path = decode_field(local, "path");
	auto_free char *base = decode_field(local, "base");
	auto_free char *head = decode_field(local, "head");
	auto_free char *index_file = decode_field(local, "index_file");
	auto_free char *home = decode_field(local, "home");
	auto_free char *config_home = decode_field(local, "config_home");
	const struct uncommitted uncommitted = {(enum git_pending)json_int(local, "pending"),
						index_file, home, config_home};
	int result = git_repository_open_ext(&worker->repository, path,
					     GIT_REPOSITORY_OPEN_CROSS_FS, NULL);
	if (result == GIT_ENOTFOUND)
		return error_set(err, ERR_NOT_FOUND, "%s is not in a git repository", path);
	if (result < 0)
		return error_libgit2(err, path);
	if (confine_to_repository(worker, &uncommitted, err) < 0)
		return -1;
	if (git_repository_odb(&worker->objects, worker->repository) < 0)
		return error_libgit2(err, path);
	const char *head_name = head ? head : "HEAD";
	if (shallow_cut_history(worker, err) < 0)
		return -1;
	if (uncommitted.pending)
		return resolve_uncommitted(worker, &uncommitted, base, err);
	if (resolve(&worker->ids[TREE_HEAD], worker->repository, head_name, err) < 0)
		return -1;
	if (!worker->all && !base)
		return find_default_branch(worker, err);
	worker->target_name = xstrdup(worker->all ? head_name : base);
	return worker->all ? 0 : resolve(&worker->ids[TREE_TARGET], worker->repository, base, err);
}

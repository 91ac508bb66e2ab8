/* Turns a repository into the pack and delta that agents read (base/pack/changeset.h). libgit2 runs
 * only in a confined worker, which is killed at the deadline. Every function is safe from any
 * thread, and several processes may share a cache folder:
 *
 *   repositories/KEY/mirror   a remote's bare mirror; KEY is a hash of its URL or path
 *   repositories/KEY/packs    packs of recent target commits, which no worker can alter
 *   scans/NAME                one snapshot: its delta, and a hard link to its pack */
#pragma once
#include "base/json.h"
#include "base/process/launcher.h"

extern const struct role git_roles[];

struct git_limits {
	int64_t file_bytes;    /* larger files are listed, not read */
	int64_t files;         /* in a tree */
	int64_t changed_files; /* between the base and the head; `all` is bounded by `files` */
	int64_t commits;       /* of a pull request; past it, commits_truncated */
	int64_t pack_bytes;    /* of the pack, and of the delta */
	int64_t fetch_bytes;   /* received in one fetch */
	int64_t memory_bytes;  /* of the worker */
	int64_t timeout_ms;
	int64_t cache_bytes; /* for git_prune */
};

/* From the `limits` object of the operator's settings; what is absent, or NULL, takes defaults. */
struct git_limits git_limits_from_settings(const json_t *limits);

/* What is not yet committed, to review as one more commit on HEAD. */
enum git_pending {
	GIT_PENDING_NONE,
	GIT_PENDING_STAGED, /* the index */
	GIT_PENDING_ALL,    /* the work tree, with new files that git does not ignore */
};

struct git_local {
	const char *path; /* a bare repository, or any folder of a work tree */
	const char *base; /* a revision, or NULL for the default branch; with `pending`, for HEAD */
	const char *head; /* a revision, or NULL for HEAD */
	enum git_pending pending;
};

/* The real path of the repository that holds `path`, or "" when none does. The caller frees it. */
MUST_CHECK int git_find_root(char **out, const char *path, struct error *err);

struct git_origin {
	const char
		*url; /* http or https; the token goes nowhere else, and no redirect is followed */
	const char *user, *token;  /* NULL for none */
	const char *target_branch; /* "main" */
	/* In a stack: the change starts where the head leaves this branch, or at `base_id`. The
	 * target still gives the settings. Both may be NULL. */
	const char *layer_below, *base_id;
	const char *head_ref;  /* "refs/pull/7/head" */
	const char *head_id;   /* what the head must be; NULL takes the ref as it is */
	const char *target_id; /* use this commit rather than the branch's tip, or NULL */
	const char *proxy;     /* a URL, or NULL for none: the environment is not read */
	const char *no_proxy;  /* hosts, separated by commas, or NULL */
	const char *ca_file;   /* trusted beside the system's authorities, or NULL */
};

struct git_request {
	const struct git_local *local; /* exactly one of these two */
	const struct git_origin *remote;
	bool all;      /* the target is the head, and the base is empty */
	bool binaries; /* keep binary files' content too, for a tree that will be extracted */
	const char *cache_dir; /* made if absent */
	struct git_limits limits;
	const struct cancel *cancel;
};

/* Owns its strings. The two files stay until git_snapshot_remove, or git_prune finds them old. */
struct git_snapshot {
	char *target_id, *base_id, *head_id; /* the base's is "" with `all` */
	char *target_name;                   /* the revision or branch that was used, for people */
	char *dir, *pack_path, *delta_path;
	char *cached_path; /* of the same pack among its repository's */
	bool pack_reused;
	bool base_on_mainline; /* among the target's recent first parents, or empty */
};

/* ERR_UNAVAILABLE (the forge is down, or a ref is late or stale) and ERR_TIMEOUT are worth another
 * try. ERR_DENIED is a refused token, ERR_NOT_FOUND an unknown repository or revision, ERR_LIMIT a
 * limit, named with its setting, and ERR_INPUT a malformed repository or unrelated histories. */
MUST_CHECK int git_snapshot_create(struct git_snapshot *out, struct launcher *launcher,
				   const struct git_request *request, struct error *err);
/* A new object, to store with a step. */
json_t *git_snapshot_to_json(const struct git_snapshot *snapshot);
/* ERR_NOT_FOUND when its files are gone, as on another node: create it again with the ids pinned.
 */
MUST_CHECK int git_snapshot_from_json(struct git_snapshot *out, const json_t *stored,
				      struct error *err);
/* Puts what `fill` writes to a new file in the place of its pack, for later snapshots too. That
 * must serve the same deltas. Whoever has the old pack open keeps it. */
MUST_CHECK int git_snapshot_replace_pack(const struct git_snapshot *snapshot,
					 int (*fill)(int fd, void *context, struct error *err),
					 void *context, struct error *err);
/* Deletes its files. Accepts a zeroed snapshot. */
void git_snapshot_remove(const struct git_snapshot *snapshot);
/* Frees the strings and leaves the files. */
void git_snapshot_release(struct git_snapshot *snapshot);
#define auto_git_snapshot __attribute__((cleanup(git_snapshot_release)))

struct git_prune_result {
	int64_t kept_bytes, freed_bytes;
};

/* Sweeps what killed workers left and snapshots older than `snapshot_age_ms` (0 at start takes all
 * that are finished), then drops the least recently used packs and mirrors until the cache fits the
 * quota and leaves the disk its reserve. What is in use stays. `result` may be NULL. */
MUST_CHECK int git_prune(const char *cache_dir, int64_t quota_bytes, int64_t snapshot_age_ms,
			 struct git_prune_result *result, struct error *err);
/* How far the disk's free space is below its reserve: a tenth of it, or 2 GiB at most. Cheap. */
int64_t git_cache_shortfall(const char *cache_dir);

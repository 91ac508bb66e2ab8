/* What passes between the host and its worker. The job and the reply are one JSON object each.
 *
 * The job: "limits", "all", "binaries", "cached_packs" (a count), and "local" or "remote" with the
 * fields of their structs; "remote" has "mirror" in place of the token.
 * The reply: "target_name" and "cached_pack" (an index, or -1 for the new one), or else "error",
 * "kind" and "retry_after_ms". The host takes the commit ids from the delta itself. */
#pragma once
#include "git/git.h"

#define GIT_WORKER_ROLE "git-worker"
#define GIT_MAX_MESSAGE_BYTES (32 * KIB)
#define GIT_MAX_TOKEN_BYTES (4 * KIB)
#define GIT_CACHED_PACKS 4
/* The only folder of a mirror that stays writable after the fetch. */
#define GIT_MARKS "marks"
/* Left by a worker that misses an object. The host then drops the mirror. */
#define GIT_DAMAGE_MARK GIT_MARKS "/damaged"

enum git_worker_fd {
	GIT_FD_CONTROL = LAUNCHER_FIRST_FD, /* a socket: the job in, the reply out */
	GIT_FD_TOKEN,
	GIT_FD_NEW_PACK,
	GIT_FD_DELTA,
	GIT_FD_CACHED_PACKS, /* read-only, most recently used first */
};

/* The inverse of git_limits_from_settings. A new object. */
json_t *git_limits_to_settings(const struct git_limits *limits);

/* One interface to GitHub, GitLab and Gitea/Forgejo. Every function is safe from any thread.
 *
 * Calls block for a bounded time and never wait out a back-off. ERR_UNAVAILABLE means try again,
 * no sooner than `retry_after_ms`; after a write it also means that the write may have happened, so
 * list before retrying. ERR_CANCELLED leaves the same doubt. Every other error is final. */
#pragma once
#include "base/cancel.h"
#include "server/forge/event.h"

struct forge;

/* Reads the secret that a `vault:NAME` reference names, from any thread. It is asked at each use,
 * so a replaced secret needs no restart. The caller frees *out with secret_free. */
struct forge_secrets {
	int (*read)(void *context, const char *reference, char **out, struct error *err);
	void *context; /* must outlive the forges */
};

struct forge_set {
	VEC(struct forge *) forges;
};

/* `settings` is the validated `forges` array, or NULL. Makes no request, but checks that each
 * secret can be read. Call it before any thread starts. The caller owns *out. */
MUST_CHECK int forge_set_open(struct forge_set **out, const json_t *settings,
			      struct forge_secrets secrets, struct error *err);
/* Adds a forge with no account, which can only read what is public. Of `settings`, only the kind
 * and the addresses count. *out is borrowed. */
MUST_CHECK int forge_set_add_public(struct forge_set *set, const json_t *settings,
				    struct forge **out, struct error *err);
void forge_set_free(struct forge_set *set);
DEFINE_CLEANUP(struct forge_set *, forge_set_free)
/* Borrowed; NULL when there is none. */
struct forge *forge_find(const struct forge_set *set, const char *name);

struct forge_traits {
	const char *kind;      /* "github", "gitlab" or "gitea" */
	const char *pull_noun; /* "pull request" or "merge request" */
	bool suggestions;      /* see forge_suggestion_tag */
	bool ranges;           /* a comment can cover several lines of one hunk */
	bool quick_actions;    /* a posted line that starts with a slash is run as a command */
	/* A verdict goes on the merge request and its pipeline, not on its commit. */
	bool gates_by_approval;
	size_t max_body_bytes; /* of a summary, comment or check summary; more is ERR_LIMIT */
};

const char *forge_name(const struct forge *forge);
/* The address that a browser uses, with no final slash. */
const char *forge_url(const struct forge *forge);
const struct forge_traits *forge_traits(const struct forge *forge);

struct forge_usage {
	int64_t requests, rate_limited; /* since the forge was opened */
	int64_t remaining;              /* of the quota that the latest answer told of, or -1 */
};
struct forge_usage forge_usage(struct forge *forge);
/* Whether what is left of the quota should be kept for reviews. */
bool forge_quota_is_low(struct forge *forge);

/* ---- Webhooks ---- */

#define FORGE_MAX_WEBHOOK_BYTES (25 * MIB)

struct forge_webhook {
	/* Looks a header up in any letter case; NULL when absent. */
	const char *(*header)(void *context, const char *name);
	void *context;
	const char *body;
	size_t len;
};

/* Authenticates the delivery, and only then parses it. Makes no request. ERR_DENIED for a bad
 * signature, ERR_INPUT for a malformed body. An event of no interest succeeds as
 * FORGE_EVENT_IGNORED. The caller releases *out. */
MUST_CHECK int forge_read_webhook(struct forge *forge, const struct forge_webhook *webhook,
				  struct forge_event *out, struct error *err);

/* ---- Pull requests ---- */

/* What a call is about. Everything is borrowed. */
struct forge_target {
	struct forge *forge;
	struct forge_repo repo;
	int64_t number;              /* the pull request; 0 for the repository or a merge group */
	const struct cancel *cancel; /* or NULL */
};

/* A rate limit stops all who share the account, or a GitHub App's installation. These let nodes
 * tell each other of one. The caller frees the account's name. */
char *forge_account(const struct forge_target *target);
int64_t forge_pause_left_ms(const struct forge_target *target);
void forge_pause(const struct forge_target *target, int64_t wait_ms);

/* The caller releases *out. */
MUST_CHECK int forge_get_pull(const struct forge_target *target, struct forge_pull *out,
			      struct error *err);

struct forge_pulls {
	VEC(struct forge_pull) pulls;
	char *tag;      /* the forge's name for this very list, or NULL */
	bool unchanged; /* since the query's tag; the list is then left empty */
};
void forge_pulls_release(struct forge_pulls *list);
#define auto_forge_pulls __attribute__((cleanup(forge_pulls_release)))

struct forge_pull_query {
	bool open_only;
	int64_t updated_since_ms; /* or 0 */
	size_t limit;             /* or 0 */
	const char *tag;          /* of an earlier answer to the same query, or NULL */
};

/* Appends them, the most recently updated first. The caller releases *out, even after an error. */
MUST_CHECK int forge_list_pulls(const struct forge_target *target, struct forge_pull_query query,
				struct forge_pulls *out, struct error *err);

struct forge_events {
	VEC(struct forge_event) events;
};
void forge_events_release(struct forge_events *list);
#define auto_forge_events __attribute__((cleanup(forge_events_release)))

/* Appends, oldest first, the events that the pull request's comments, approvals and requests for
 * changes sent. An edited comment is left out, as someone else may have changed its words. The
 * caller releases *out, even after an error. */
MUST_CHECK int forge_list_events(const struct forge_target *target, struct forge_events *out,
				 struct error *err);
/* Likewise, the events of the groups that are in the repository's merge queues now. */
MUST_CHECK int forge_list_merge_groups(const struct forge_target *target, struct forge_events *out,
				       struct error *err);

/* Whether the forge has an hourly quota, and so forge_find_active. */
bool forge_is_rationed(const struct forge *forge);
/* Adds to `names` those repositories of the target's owner in which a pull request has changed
 * since then. It uses none of the quota. ERR_LIMIT when there are too many to tell. */
MUST_CHECK int forge_find_active(const struct forge_target *target, int64_t since_ms,
				 strings *names, struct error *err);

/* A file at a branch's tip, through the API. Sets *text, which the caller frees, to NULL when the
 * branch is known to have none of `names`; else to the first that it has. */
MUST_CHECK int forge_read_file(const struct forge_target *target, const char *branch,
			       const char *const *names, size_t count, char **text,
			       struct error *err);

struct forge_repos {
	VEC(struct forge_repo) repos;
	struct arena strings;
};
void forge_repos_release(struct forge_repos *list);
#define auto_forge_repos __attribute__((cleanup(forge_repos_release)))

/* The unarchived repositories that the App is installed on, or that the account belongs to. */
MUST_CHECK int forge_list_repos(struct forge *forge, const struct cancel *cancel,
				struct forge_repos *out, struct error *err);

/* Appends the repository called `name`, with its id and its present name. */
MUST_CHECK int forge_find_repo(struct forge *forge, const char *name, struct forge_repos *out,
			       struct error *err);

/* How to fetch a repository. The URL is built from the settings, never taken from a payload. */
struct forge_git_access {
	char *url;
	char *user, *token; /* NULL with no account */
	char *pull_ref;     /* in this repository even for a fork; NULL when `number` is 0 */
	char *proxy;        /* a URL, or NULL */
	char *ca_file;      /* certificates trusted besides the system's, or NULL */
};
MUST_CHECK int forge_git_access(const struct forge_target *target, struct forge_git_access *out,
				struct error *err);
/* Wipes the token. */
void forge_git_access_release(struct forge_git_access *access);
#define auto_forge_git_access __attribute__((cleanup(forge_git_access_release)))

/* ---- People ---- */

/* Whether `user` is the account that we post as. Asks the forge once, then remembers. */
MUST_CHECK int forge_is_self(const struct forge_target *target, const struct forge_user *user,
			     bool *out, struct error *err);

enum forge_access {
	FORGE_ACCESS_NONE,
	FORGE_ACCESS_READ,
	FORGE_ACCESS_WRITE,
	FORGE_ACCESS_ADMIN
};

MUST_CHECK int forge_get_access(const struct forge_target *target, const struct forge_user *user,
				enum forge_access *out, struct error *err);

/* Whether the fork that `pull` comes from is in its author's own account. A fork that is gone, or
 * hidden from us, gives false or ERR_NOT_FOUND. */
MUST_CHECK int forge_author_owns_fork(const struct forge_target *target,
				      const struct forge_pull *pull, bool *out, struct error *err);

/* ---- Comments ---- */

/* A comment on the pull request as a whole, or the first comment of an inline thread. */
struct forge_comment {
	int64_t id;
	const char *body;
	bool ours;       /* by the author's id, not by anything in the text */
	const char *url; /* for a browser */
	/* Threads only. */
	const char *thread; /* opaque; equals forge_event.thread for replies to it */
	const char *path;
	uint32_t line; /* 0 when the forge no longer knows it */
	bool resolved;
	bool resolved_by_us;
	struct forge_user resolver; /* zeroed when unknown */
};

struct forge_comments {
	VEC(struct forge_comment) comments;
	VEC(struct forge_comment) replies; /* within threads; each has its `thread` but no place */
	struct arena strings;
};
void forge_comments_release(struct forge_comments *list);
#define auto_forge_comments __attribute__((cleanup(forge_comments_release)))

/* Both read every page and append, oldest first. The caller releases *out, even after an error. */
MUST_CHECK int forge_list_comments(const struct forge_target *target, struct forge_comments *out,
				   struct error *err);
MUST_CHECK int forge_list_threads(const struct forge_target *target, struct forge_comments *out,
				  struct error *err);

/* `id` may be NULL. Editing or deleting a comment that is gone gives ERR_NOT_FOUND. */
MUST_CHECK int forge_post_comment(const struct forge_target *target, const char *body, int64_t *id,
				  struct error *err);
MUST_CHECK int forge_edit_comment(const struct forge_target *target, int64_t id, const char *body,
				  struct error *err);
MUST_CHECK int forge_delete_comment(const struct forge_target *target, int64_t id,
				    struct error *err);

/* Starts each of our posts. An account may be a person's, whose drafts must be told from ours. */
#define FORGE_MARKER_OPENING "<!-- bulkhead:"

/* An inline comment to post, on lines of the head that lie in one hunk of the diff. */
struct forge_draft {
	const char *path;
	const char *old_path; /* before a rename, else NULL */
	uint32_t line;        /* the last line covered */
	uint32_t old_line;    /* its number in the base when it is context; 0 when it was added */
	uint32_t start_line;  /* the first line of a range, else 0 */
	const char *body;
	bool rejected; /* set when the forge refused this one; the others are still posted */
};

/* Posts the drafts on `commit` as one review, which neither approves nor requests changes. `body`
 * heads the review where the forge has such a text. What an interrupted call left unpublished is
 * discarded first; a person's drafts are neither discarded nor published. */
MUST_CHECK int forge_post_review(const struct forge_target *target, const char *commit,
				 const char *body, struct forge_draft *drafts, size_t count,
				 struct error *err);

/* `thread` comes from forge_list_threads. */
MUST_CHECK int forge_edit_thread(const struct forge_target *target,
				 const struct forge_comment *thread, const char *body,
				 struct error *err);
MUST_CHECK int forge_delete_thread(const struct forge_target *target,
				   const struct forge_comment *thread, struct error *err);
MUST_CHECK int forge_reply(const struct forge_target *target, const struct forge_comment *thread,
			   const char *body, struct error *err);
/* ERR_DENIED, with the reason, when the forge or our permissions do not allow it. */
MUST_CHECK int forge_resolve_thread(const struct forge_target *target,
				    const struct forge_comment *thread, bool resolved,
				    struct error *err);

/* The word after the opening fence of a suggestion that replaces the draft's lines, or NULL where
 * the forge has none or the range is too long. The caller frees it. */
char *forge_suggestion_tag(const struct forge *forge, const struct forge_draft *draft);

/* ---- Checks ---- */

enum forge_check_state {
	FORGE_CHECK_QUEUED,
	FORGE_CHECK_RUNNING,
	FORGE_CHECK_SUCCESS,
	FORGE_CHECK_FAILURE,
	FORGE_CHECK_NEUTRAL, /* settled and not green, as for an incomplete review without gating */
	FORGE_CHECK_SKIPPED, /* settled without a review; lets a required check pass */
};

struct forge_verdict {
	enum forge_check_state state;
	bool gating;       /* without it, nothing is sent that could hold up a merge or allow one */
	const char *title; /* one line of plain text, shortened to fit */
};

/* A forge keeps a check for a commit, whichever pull request it is in and wherever that leads. So
 * there are two: "NAME", and "NAME (BRANCH)", which no change of target can carry along. */
struct forge_check {
	const char *commit; /* a pull request's head, or a merge group's */
	const char *branch; /* that it is to be merged into */
	struct forge_verdict for_commit, for_branch;
	bool presumed;       /* it gates only because the settings could not be read */
	bool was_gating;     /* an earlier check on this commit may still hold it up */
	const char *summary; /* Markdown or NULL; shown only by GitHub's check runs */
	const char *url;     /* or NULL */
};

/* Creates or updates our checks on the commit, and on GitLab gives or withdraws our approval.
 * Repeating a call does no harm. */
MUST_CHECK int forge_set_check(const struct forge_target *target, const struct forge_check *check,
			       struct error *err);

/* ---- Links: fully percent-encoded, so safe in Markdown. The caller frees them. ---- */

/* `end_line` may be 0, and so may `line`. */
char *forge_file_url(const struct forge_target *target, const char *commit, const char *path,
		     uint32_t line, uint32_t end_line);
char *forge_commit_url(const struct forge_target *target, const char *commit);
char *forge_pull_url(const struct forge_target *target);

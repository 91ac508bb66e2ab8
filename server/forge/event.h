/* What a forge tells us, in the same shape for every forge. */
#pragma once
#include "base/arena.h"
#include "base/json.h"
#include "base/vec.h"

struct forge_repo {
	int64_t id;       /* survives renames and transfers: key on this */
	const char *name; /* "owner/name", with any subgroups; only letters, digits and "._-+/" */
};

struct forge_user {
	int64_t id;
	const char *login;
	bool bot; /* where the forge says so */
};

enum forge_pull_state {
	FORGE_PULL_OPEN,
	FORGE_PULL_CLOSED,
	FORGE_PULL_MERGED
};

/* Owns its strings. Commits are 40 or 64 lower-case hex digits; other text is hostile. */
struct forge_pull {
	struct forge_repo repo; /* the target repository */
	int64_t number;
	enum forge_pull_state state;
	bool draft, from_fork;
	int64_t fork_id;       /* GitLab only: the source project */
	int64_t fork_owner_id; /* where the forge gives it here; see forge_author_owns_fork */
	const char *title;
	struct forge_user author;                  /* GitLab's webhooks may give no login */
	const char *head;                          /* an event may lack it */
	const char *source_branch, *target_branch; /* without "refs/heads/" */
	/* In a stack, whose trunk is the target, the branch of the layer below; else NULL. */
	const char *layer_below;
	const char *base; /* a commit of the target branch from before any merge, or NULL */
	int64_t created_ms, updated_ms; /* by the forge's clock */
	struct arena strings;
};

enum forge_event_kind {
	FORGE_EVENT_IGNORED,
	FORGE_EVENT_OPENED, /* or reopened */
	FORGE_EVENT_PUSHED,
	FORGE_EVENT_RETARGETED,
	FORGE_EVENT_READY, /* no longer a draft */
	FORGE_EVENT_CLOSED,
	FORGE_EVENT_MERGED,
	FORGE_EVENT_APPROVED,
	FORGE_EVENT_CHANGES_REQUESTED,
	FORGE_EVENT_UNAPPROVED,  /* GitLab only */
	FORGE_EVENT_COMMENT,     /* a new one, ours included: see forge_is_self */
	FORGE_EVENT_RESOLVED,    /* some thread was; forge_list_threads tells which */
	FORGE_EVENT_RERUN,       /* our check's button */
	FORGE_EVENT_MERGE_GROUP, /* number is 0; the check is wanted on `head`, in `source_branch`
				  */
	FORGE_EVENT_UNINSTALLED, /* number is 0; `removed` lists the repositories, where known */
};

/* Events come late, twice and out of order, and those about comments and checks carry only the
 * repository and the number. forge_get_pull gives the present state. */
struct forge_event {
	enum forge_event_kind kind;
	const char
		*delivery; /* printable and never NULL; the same on a redelivery, except on Gitea */
	const char *name;  /* the forge's own, such as "pull_request.labeled" */
	const char *reason;     /* why it is ignored, else NULL */
	struct forge_pull pull; /* its arena holds all the event's strings */
	struct forge_user actor;
	int64_t created_ms; /* by the forge's clock; only from forge_list_events */
	/* For a comment, and for a review that has a text; else 0 and NULL. */
	int64_t comment_id;  /* negative for a review, whose ids are apart from those of comments */
	const char *comment; /* the first FORGE_MAX_COMMENT_BYTES */
	const char
		*thread; /* the inline thread that it replies to, where the forge says, or NULL */
	VEC(int64_t) removed;
};

#define FORGE_MAX_COMMENT_BYTES (16 * KIB)

/* "opened", "changes_requested" and so on. */
const char *forge_event_kind_name(enum forge_event_kind kind);

/* For storage. The caller owns each result. */
json_t *forge_event_to_json(const struct forge_event *event);
MUST_CHECK int forge_event_from_json(struct forge_event *out, const json_t *stored,
				     struct error *err);
json_t *forge_pull_to_json(const struct forge_pull *pull);
void forge_pull_from_json(struct forge_pull *out, const json_t *stored);

/* Whether both merge into one branch, through the same layer of any stack. */
bool forge_pulls_share_target(const struct forge_pull *a, const struct forge_pull *b);

/* Both accept a zeroed struct. */
void forge_event_release(struct forge_event *event);
void forge_pull_release(struct forge_pull *pull);
#define auto_forge_event __attribute__((cleanup(forge_event_release)))
#define auto_forge_pull __attribute__((cleanup(forge_pull_release)))

/* What we remember about one pull request: its findings across pushes, what people decided, and
 * what we mean to post. The summary and the check are made from this alone. */
#pragma once
#include "base/arena.h"
#include "base/wire/finding.h"

/* The values of these enums are stored: only append. */

enum thread_state {
	THREAD_NONE,
	THREAD_INTENDED, /* saved before posting; the forge may or may not have it */
	THREAD_POSTED,
	THREAD_FOLDED, /* over the cap or refused by the forge: it stays in the summary */
};

enum head_phase {
	HEAD_UNSEEN,
	HEAD_RUNNING,
	HEAD_REPORTED,
	HEAD_PAUSED,
	HEAD_DRAFT,
	HEAD_FILTERED,
	HEAD_SUPERSEDED,
	HEAD_CANCELLED,
	HEAD_QUEUED, /* its review has not fetched yet */
};

struct decision {
	const char *by; /* NULL when there is none */
	const char *reason;
};

struct tracked_finding {
	const char *fingerprint; /* its first, which its thread is marked with */
	const char *identity, *agent, *rule, *path;
	int64_t line, end_line;
	int64_t severity; /* an enum severity */
	bool from_model;
	bool suppressed;     /* by the change itself, which lifts no gate */
	const char *commit;  /* where `path` and `line` are */
	const char *message; /* plain text */
	const char *details; /* Markdown; NULL for those far down a long list */
	const char *doubt;   /* a model's, in plain text, or NULL */

	const char *first_commit, *last_commit;
	const char *gone_in; /* the commit that fixed it; NULL while it is reported */
	bool unconfirmed;    /* the last review was incomplete and could not tell */
	struct decision dismissal;
	bool dismissed_by_author;

	int64_t thread; /* an enum thread_state */
	const char *thread_commit, *thread_url;
	bool thread_resolved; /* when we last looked */
};

/* A command that was carried out. */
struct answer {
	int64_t comment_id;
	int64_t action;       /* an enum comment_action */
	const char *reply;    /* the intent; NULL once it is posted */
	const char *question; /* for the model; NULL once its answer is the reply */
	const char *thread;   /* that the command was written in, or NULL */
	bool replied;         /* so the model's answer is a second reply */
};

/* Every string is borrowed from `strings` or `stored`, or outlives the ledger. */
struct ledger {
	int64_t generation;
	json_t *settings; /* the last effective ones, or NULL */
	bool unsure;      /* the target branch's could not be read */
	const char *paused_by;
	const char *audit_head;

	/* The newest commit that we took up. */
	struct {
		const char *commit, *branch, *layer_below;
		int64_t phase; /* an enum head_phase */
	} head;
	const char *pending_commit; /* whose check may be pending on the forge */
	const char *gated_commit;   /* the last to get a check that gates */
	const char *refusal;        /* why the forge would not take the check; plain text */

	struct {
		const char *commit, *branch; /* NULL before the first report */
		int64_t generation;
		int64_t changed_files, unread_files;
		bool incomplete;
		bool partial;         /* some agents had not finished */
		bool noteworthy;      /* deserves a summary even without findings */
		const char *overview; /* Markdown, above the findings */
		const char *notes;    /* Markdown, below them */
	} result;

	struct {
		const char *commit, *branch;
		struct decision decision;
	} override;

	bool summary_intended;
	const char *summary_url;
	const char *trouble; /* why threads could not be posted; plain text */

	VEC(struct tracked_finding) findings; /* the open ones first, ranked */
	VEC(struct answer) answers;
	VEC(int64_t) refused_users; /* told once that they lack access */

	struct arena strings;
	json_t *stored;
};

/* Takes over `stored`, which may be NULL. */
void ledger_from_json(struct ledger *out, json_t *stored);
json_t *ledger_to_json(const struct ledger *ledger);
void ledger_release(struct ledger *ledger);
#define auto_ledger __attribute__((cleanup(ledger_release)))

/* A copy that lives as long as the ledger. NULL gives NULL. */
const char *ledger_keep(struct ledger *ledger, const char *text);
struct tracked_finding *ledger_find(const struct ledger *ledger, const char *fingerprint);

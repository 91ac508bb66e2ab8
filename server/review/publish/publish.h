/* Everything that a developer reads on a pull request: comments, the summary and the check.
 *
 * Each call loads the pull request's state, records what it means to post, and brings the forge in
 * line. All are safe to repeat after a failure or a crash, and post nothing twice. On
 * ERR_UNAVAILABLE, call again later. At most one call for a pull request may run at
 * a time, but calls may run while its agents do. In shadow mode nothing is written to the forge. */
#pragma once
#include "server/forge/forge.h"

#define AWAITED_MODEL "/model"

struct report;

/* One JSON document for each pull request, opaque to the store and kept as long as its row. */
struct publish_store {
	void *context;
	/* Gives the caller *state, or sets it to NULL when nothing was saved yet. */
	int (*load)(void *context, json_t **state, struct error *err);
	/* Durable on return. Fails with ERR_CONFLICT once the caller has lost its lease. */
	int (*save)(void *context, const json_t *state, struct error *err);
	/* Optional. Adds an audit event, such as "override"; `details` is borrowed. */
	void (*record)(void *context, const char *type, const json_t *details);
	/* Optional. Appends to `gates` what publish_gate says of the other open pull requests at
	 * `commit`, each with its "number" and "source_branch". */
	int (*load_sharing)(void *context, const char *commit, json_t *gates, struct error *err);
	/* Optional. Lent what dismissal_set takes, when a maintainer gives a reason or takes it
	 * back. */
	void (*remember)(void *context, const json_t *dismissal);
};

/* Borrows everything. */
struct publisher {
	struct forge_target target;
	const struct forge_pull *pull; /* its head is the commit in question */
	struct publish_store store;
	/* The operator's settings for this repository. */
	const json_t *operator_settings;
	/* Those with the repository's own file on top; NULL before the plan and for commands, when
	 * the last ones seen apply. */
	const json_t *settings;
	bool settings_unknown; /* the repository's file could not be read, so nothing passes */
	bool ended;            /* it was closed or merged, and holds up no other */
	/* Names of agents that are still running, with AWAITED_MODEL after those of which only
	 * the model is, or NULL. While there are any, publish_report
	 * posts what the others found and leaves the check pending. */
	const json_t *awaited;
	/* For a command: the head and the target branch that we knew when it arrived, or NULL. */
	const char *head_at_receipt, *target_at_receipt;
	bool has_model;          /* to answer a question */
	int64_t generation;      /* a lower one never overwrites the result of a higher one */
	const char *audit_head;  /* of this review's event chain, or NULL */
	const char *details_url; /* where the check links to, or NULL */
	bool muted;              /* the operator stopped all posting: as shadow mode */
};

/* Why the operator's filters leave a repository alone, or NULL. Nothing is posted there, and its
 * commands are ignored. `settings` is the operator's whole file. The reason is static. */
const char *publish_excludes(const json_t *watch, const char *repository);

/* Where the merge gate stands, as the admin API gives it. Takes over `state`, which is what the
 * store holds, or NULL; `scanning` says that a scan of the publisher's generation runs. Uses
 * neither the store nor the forge. The caller owns the result. */
json_t *publish_gate(const struct publisher *publisher, json_t *state, bool scanning);

/* Call when a scan starts, so that no earlier pass of the commit stands during the fetch. */
MUST_CHECK int publish_hold(const struct publisher *publisher, struct error *err);

/* Call after the plan, before the agents run. Either marks the check pending and sets *skipped to
 * NULL, or updates the check and sets it to a static reason: a draft, a filtered author or target
 * branch, a pause. A review that a person `requested` is never skipped. */
MUST_CHECK int publish_begin(const struct publisher *publisher, bool requested,
			     const char **skipped, struct error *err);

/* Posts new findings, closes fixed ones, updates the summary and settles the check. A later
 * report on the same commit updates the earlier one. */
MUST_CHECK int publish_report(const struct publisher *publisher, const struct report *report,
			      struct error *err);

enum publish_ending {
	PUBLISH_FAILED,     /* the review gave up; `reason` is shown */
	PUBLISH_SUPERSEDED, /* a newer push took over */
	PUBLISH_CANCELLED,  /* closed, or stopped by the operator */
};

/* Settles the check of a review of `commit` that will give no report. publish_begin does this
 * itself for earlier commits that are still pending. `reason` may be NULL. */
MUST_CHECK int publish_abandon(const struct publisher *publisher, const char *commit,
			       enum publish_ending ending, const char *reason, struct error *err);

/* Passes the head commit at once, even in mid-scan, and records who did it and why. */
MUST_CHECK int publish_override(const struct publisher *publisher, const char *who,
				const char *reason, struct error *err);

/* The pull request that a merge group's branch is for, or 0. */
int64_t publish_queued_pull(const char *branch);
/* Gives a merge queue's `commit` the verdict of the pull request's head. */
MUST_CHECK int publish_merge_queue(const struct publisher *publisher, const char *commit,
				   struct error *err);

/* Reads the threads again after someone resolved one, and updates the summary and the check. */
MUST_CHECK int publish_refresh(const struct publisher *publisher, struct error *err);

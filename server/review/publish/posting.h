/* One call's work on a pull request: load the ledger, change it, save it, update the forge. */
#pragma once
#include "server/review/publish/conduct.h"
#include "server/review/publish/publish.h"

struct posting {
	const struct publisher *publisher;
	const struct forge_target *target;
	const struct forge_pull *pull;
	struct ledger ledger;
	const json_t *settings; /* the effective ones */
	struct conduct conduct;
	bool presumed; /* it gates only because the settings could not be read */
	bool silent;   /* nothing may be written to the forge */
};

MUST_CHECK int posting_open(struct posting *out, const struct publisher *publisher,
			    struct error *err);
/* The same without the store. Takes over `stored`, which may be NULL. */
void posting_recall(struct posting *out, const struct publisher *publisher, json_t *stored);
/* Makes `commit` the head, for the pull request's present target. */
void posting_take_up(struct posting *posting, const char *commit, enum head_phase phase);
MUST_CHECK int posting_save(struct posting *posting, struct error *err);
void posting_release(struct posting *posting);
#define auto_posting __attribute__((cleanup(posting_release)))

/* Whether asking the forge again could end differently. */
bool posting_may_retry(const struct error *err);
/* Logs and clears an error that retrying cannot mend, for work that must go on without what
 * failed. Returns -1, and leaves the error, for any other. */
MUST_CHECK int posting_tolerate(const char *what, struct error *err);

/* Whether the head has been overridden, for its present target branch. */
bool posting_is_overridden(const struct posting *posting, const char *commit);

/* These change the ledger and add an audit event; the caller saves. `reason` may be NULL. */
void posting_dismiss(struct posting *posting, struct tracked_finding *finding,
		     const struct forge_user *who, const char *reason);
/* Keeps the reason of a dismissal for the model's second checks. */
void posting_remember(const struct posting *posting, const struct tracked_finding *finding);
void posting_restore(struct posting *posting, struct tracked_finding *finding, const char *who);
void posting_override(struct posting *posting, const char *who, const char *reason);
/* Takes over `details`. */
void posting_record(const struct posting *posting, const char *type, json_t *details);

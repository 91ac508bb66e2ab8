/* The changes of a review's state. Each runs in the caller's transaction with the review locked,
 * and takes its row as review_load gives it. */
#pragma once
#include "server/forge/event.h"
#include "server/store/steps.h"

#define STEP_HOLD "hold"
#define STEP_FETCH "fetch"
#define STEP_PLAN "plan"
#define STEP_BEGIN "begin"
#define STEP_AGENT "agent"
#define STEP_MODEL "model"
#define STEP_CONSOLIDATE "consolidate"
#define STEP_PUBLISH "publish"
#define STEP_ABANDON "abandon"
#define STEP_RECONCILE "reconcile"
#define STEP_RECOVER "recover"
#define STEP_ASK "ask"
#define STEP_ANSWER "answer"
/* The subject of the consolidate and publish steps that do not wait for slow agents or models. */
#define INTERIM "interim"
/* Subjects of a reconcile step: one that posts no report again, and one after posting was stopped.
 */
#define RECHECK "recheck"
#define RESUME "resume"

struct scan_request {
	const struct forge_pull *pull;
	const char *cause;
	bool requested, vouched;
	bool holds; /* the check is set to pending before the fetch */
	int64_t delivery;
	enum step_priority priority;
	const char *label;
	int64_t settle_ms;     /* the wait for more pushes, when this one interrupts a scan */
	int64_t preference_ms; /* the wait for the node that has the review's snapshots */
};

/* Takes over from a scan that is still running. */
MUST_CHECK int scan_start(struct db *db, const json_t *review, const struct scan_request *request,
			  struct error *err);
/* Cancels the running scan, if any, and with `settle_check` has its check settled. */
MUST_CHECK int scan_cancel(struct db *db, const json_t *review, const char *reason,
			   bool settle_check, struct error *err);
/* Ends the latest scan, and the review waits. `reason` may be NULL. */
MUST_CHECK int scan_finish(struct db *db, int64_t review, const char *status, const char *reason,
			   struct error *err);
/* `ending` is "failed", "superseded" or "cancelled". */
MUST_CHECK int check_abandon(struct db *db, int64_t review, const char *commit, const char *ending,
			     const char *reason, struct error *err);

/* Moves to a state that holds no paused VM: approved, expired, merged, closed or idle. */
MUST_CHECK int review_release(struct db *db, int64_t review, const char *state, struct error *err);
MUST_CHECK int review_decide(struct db *db, const json_t *review, bool approved, const char *who,
			     struct error *err);

/* Has the pull request read again, and reviewed if it changed. Once, however often it is asked. */
MUST_CHECK int review_resync(struct db *db, int64_t review, enum step_priority priority,
			     struct error *err);
/* Has doubled or outdated posts put right. */
MUST_CHECK int review_reconcile(struct db *db, int64_t review, int64_t delay_ms, struct error *err);
/* Has the check and the summary follow settings, or another review, that have changed. Once,
 * however often it is asked; the review need not be locked. */
MUST_CHECK int review_recheck(struct db *db, int64_t review, enum step_priority priority,
			      struct error *err);
/* The same for the others at the review's head, which it is about to leave. */
MUST_CHECK int reviews_recheck_sharing(struct db *db, const json_t *review, struct error *err);
/* Has comments and approvals looked through for lost webhooks. Once, likewise. */
MUST_CHECK int review_recover(struct db *db, int64_t review, struct error *err);
/* Has the reviews that changed since then posted again, behind live work. */
MUST_CHECK int reviews_republish_since(struct db *db, int64_t since_ms, struct error *err);
/* Cancels the failed steps that a fresh look at the pull request makes good: with `events_only`, no
 * others. A request that an outage failed is never among them, as nothing else would carry it out.
 */
MUST_CHECK int review_forget_failures(struct db *db, int64_t review, bool events_only,
				      struct error *err);
/* Queues such requests again, ahead of any later event. */
MUST_CHECK int review_revive_requests(struct db *db, int64_t review, struct error *err);
/* Gives failed steps a new round of attempts, and returns how many. */
MUST_CHECK int review_retry(struct db *db, int64_t review, bool transient_only, struct error *err);
/* The same for those that an outage failed, which have then `used` that many. Locks the review. */
MUST_CHECK int review_retry_after_outage(struct db *db, int64_t review, int64_t used,
					 struct error *err);

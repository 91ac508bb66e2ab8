#include "server/workflow/lifecycle.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/store/audit.h"

#define OWED_REQUEST                                                                   \
	"(transient > 0 AND (name = 'answer' OR name = 'event'"                        \
	" AND subject IN ('comment', 'rerun', 'override', 'merge_group', 'approved', " \
	"'changes_requested')))"

static bool is_reviewing(const json_t *review)
{
	return text_equal(json_text(review, "state"), "reviewing");
}

int check_abandon(struct db *db, int64_t review, const char *commit, const char *ending,
		  const char *reason, struct error *err)
{
	auto_json json_t *input =
		json_pack("{ss so}", "ending", ending, "reason", json_clean_string(reason));
	return step_add(db,
			&(struct step_draft){.review = review,
					     .name = STEP_ABANDON,
					     .subject = commit,
					     .pool = POOL_FORGE,
					     .input = input},
			err);
}

/* The commit's check is about to get a result after all. */
static int keep_check(struct db *db, int64_t review, const char *commit, struct error *err)
{
	return db_exec(db,
		       "UPDATE steps SET state = 'cancelled', finished_at = $3 WHERE review_id = "
		       "$1 AND name = 'abandon' AND subject = $2 AND state IN ('ready', 'failed')",
		       ARGS(review, commit, clock_wall_ms()), err);
}

int scan_finish(struct db *db, int64_t review, const char *status, const char *reason,
		struct error *err)
{
	int64_t generation = 0, now = clock_wall_ms();
	/* Running steps lose their fence here, and their nodes stop them when they next wake. */
	if (db_exec(db,
		    "UPDATE steps SET state = 'cancelled', finished_at = $2 WHERE review_id = $1"
		    " AND generation > 0 AND state IN ('ready', 'running', 'failed')",
		    ARGS(review, now), err) < 0 ||
	    db_integer(&generation, db,
		       "UPDATE reviews SET state = CASE decision WHEN 'approved' THEN 'approved' "
		       "ELSE 'waiting' END, updated_at = $2 WHERE id = $1 RETURNING generation",
		       ARGS(review, now), err) < 0 ||
	    db_exec(db,
		    "UPDATE scans SET status = $3, reason = $4, finished_at = $5 WHERE review_id = "
		    "$1 AND generation = $2",
		    ARGS(review, generation, status, reason, now), err) < 0)
		return -1;
	return audit_append(db, review, "scan.finished",
			    json_pack("{sI ss so}", "generation", (json_int_t)generation, "status",
				      status, "reason", json_clean_string(reason)),
			    err);
}

static int stop_scan(struct db *db, const json_t *review, const char *ending, const char *reason,
		     bool settle_check, struct error *err)
{
	int64_t id = json_int(review, "id");
	if (!is_reviewing(review))
		return 0;
	if (scan_finish(db, id, ending, reason, err) < 0 || db_notify(db, err) < 0)
		return -1;
	return settle_check ? check_abandon(db, id, json_text(review, "head"), ending, reason, err)
			    : 0;
}

int scan_cancel(struct db *db, const json_t *review, const char *reason, bool settle_check,
		struct error *err)
{
	return stop_scan(db, review, "cancelled", reason, settle_check, err);
}

int scan_start(struct db *db, const json_t *review, const struct scan_request *request,
	       struct error *err)
{
	int64_t id = json_int(review, "id"), generation = json_int(review, "generation") + 1,
		now = clock_wall_ms();
	const char *head = request->pull->head;
	bool moved = !text_equal(head, json_text(review, "head"));
	auto_json json_t *pull = forge_pull_to_json(request->pull);
	if (stop_scan(db, review, "superseded", NULL, moved, err) < 0 ||
	    reviews_recheck_sharing(db, review, err) < 0 || keep_check(db, id, head, err) < 0 ||
	    review_forget_failures(db, id, false, err) < 0 ||
	    db_exec(db,
		    "UPDATE reviews SET state = 'reviewing', generation = $2, head = $3, label = "
		    "$4, decision = CASE WHEN head = $3 THEN decision END, updated_at = $5 WHERE "
		    "id = $1",
		    ARGS(id, generation, head, request->label, now), err) < 0 ||
	    db_exec(db,
		    "INSERT INTO scans (review_id, generation, head, cause, requested, vouched, "
		    "delivery_id, pull_json, started_at)"
		    " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
		    ARGS(id, generation, head, request->cause, request->requested, request->vouched,
			 request->delivery, pull, now),
		    err) < 0 ||
	    audit_append(db, id, "scan.started",
			 json_pack("{sI ss ss so}", "generation", (json_int_t)generation, "head",
				   head, "cause", request->cause, "target_branch",
				   json_clean_string(request->pull->target_branch)),
			 err) < 0)
		return -1;
	const struct step_draft hold = {.review = id,
					.generation = generation,
					.name = STEP_HOLD,
					.pool = POOL_FORGE,
					.continues = true};
	if (request->holds && step_add(db, &hold, err) < 0)
		return -1;
	struct step_draft fetch = {
		.review = id,
		.generation = generation,
		.name = STEP_FETCH,
		.pool = POOL_GIT,
		.priority = request->priority,
		.delay_ms = moved && is_reviewing(review) ? request->settle_ms : 0,
		.preferred_node = json_text(review, "snapshot_node"),
		.preference_ms = request->preference_ms,
	};
	return step_add(db, &fetch, err);
}

/* Snapshots are bound to the epoch, so those not yet deleted can never be resumed. */
static int drop_snapshots(struct db *db, int64_t review, struct error *err)
{
	return db_exec(db,
		       "UPDATE reviews SET snapshot_node = NULL, snapshot_epoch = snapshot_epoch + "
		       "1 WHERE id = $1",
		       ARGS(review), err);
}

int review_release(struct db *db, int64_t review, const char *state, struct error *err)
{
	auto_free char *type = xformat("review.%s", state);
	if (drop_snapshots(db, review, err) < 0 ||
	    db_exec(db,
		    "UPDATE reviews SET state = $2, decision = NULL, updated_at = $3 WHERE id = $1",
		    ARGS(review, state, clock_wall_ms()), err) < 0)
		return -1;
	return audit_append(db, review, type, NULL, err);
}

int review_decide(struct db *db, const json_t *review, bool approved, const char *who,
		  struct error *err)
{
	/* A running scan goes on, since its check must settle. */
	int64_t id = json_int(review, "id");
	if (db_exec(db,
		    "UPDATE reviews SET decision = $2, updated_at = $4, state = CASE WHEN state IN "
		    "('waiting', 'approved') THEN $3 ELSE state END WHERE id = $1",
		    ARGS(id, approved ? "approved" : "rejected", approved ? "approved" : "waiting",
			 clock_wall_ms()),
		    err) < 0 ||
	    (approved && drop_snapshots(db, id, err) < 0))
		return -1;
	return audit_append(db, id, approved ? "review.approved" : "review.rejected",
			    json_pack("{so}", "by", json_clean_string(who)), err);
}

static int queue_once(struct db *db, int64_t review, const char *name, const char *subject,
		      enum step_priority priority, struct error *err)
{
	int64_t waiting = 0;
	if (db_integer(&waiting, db,
		       "SELECT COUNT(*) FROM steps WHERE review_id = $1 AND state = 'ready' AND "
		       "name = $2 AND subject = $3",
		       ARGS(review, name, subject), err) < 0)
		return -1;
	struct step_draft draft = {.review = review,
				   .name = name,
				   .subject = subject,
				   .pool = POOL_FORGE,
				   .priority = priority};
	return waiting ? 0 : step_add(db, &draft, err);
}

int review_resync(struct db *db, int64_t review, enum step_priority priority, struct error *err)
{
	return queue_once(db, review, STEP_EVENT, "resync", priority, err);
}

int review_recheck(struct db *db, int64_t review, enum step_priority priority, struct error *err)
{
	return queue_once(db, review, STEP_RECONCILE, RECHECK, priority, err);
}

int review_recover(struct db *db, int64_t review, struct error *err)
{
	return queue_once(db, review, STEP_RECOVER, "", PRIORITY_CATCH_UP, err);
}

int reviews_recheck_sharing(struct db *db, const json_t *review, struct error *err)
{
	auto_json json_t *others = NULL;
	if (db_rows(&others, db,
		    "SELECT id FROM reviews WHERE repository_id = $1 AND head = $2 AND id <> $3 "
		    "AND "
		    "state NOT IN ('closed', 'merged')",
		    ARGS(json_int(review, "repository_id"), json_text_or(review, "head", ""),
			 json_int(review, "id")),
		    err) < 0)
		return -1;
	json_each (other, others)
		if (review_recheck(db, json_int(other, "id"), PRIORITY_LIVE, err) < 0)
			return -1;
	return 0;
}

int review_reconcile(struct db *db, int64_t review, int64_t delay_ms, struct error *err)
{
	return step_add(db,
			&(struct step_draft){.review = review,
					     .name = STEP_RECONCILE,
					     .pool = POOL_FORGE,
					     .delay_ms = delay_ms},
			err);
}

int reviews_republish_since(struct db *db, int64_t since_ms, struct error *err)
{
	auto_json json_t *reviews = NULL;
	if (db_rows(&reviews, db,
		    "SELECT id FROM reviews v WHERE publish_json IS NOT NULL AND (updated_at >= $1"
		    " OR EXISTS (SELECT 1 FROM steps s WHERE s.review_id = v.id AND s.finished_at "
		    ">= $1))"
		    " ORDER BY id",
		    ARGS(since_ms), err) < 0)
		return -1;
	json_each (review, reviews) {
		struct step_draft draft = {.review = json_int(review, "id"),
					   .name = STEP_RECONCILE,
					   .subject = RESUME,
					   .pool = POOL_FORGE,
					   .priority = PRIORITY_CATCH_UP};
		if (review_lock(db, draft.review, err) < 0 || step_add(db, &draft, err) < 0)
			return -1;
	}
	return 0;
}

int review_forget_failures(struct db *db, int64_t review, bool events_only, struct error *err)
{
	return db_exec(
		db,
		"UPDATE steps SET state = 'cancelled' WHERE review_id = $1 AND state = 'failed'"
		" AND (name = 'event' OR $2 = 0) AND NOT " OWED_REQUEST,
		ARGS(review, events_only), err);
}

int review_revive_requests(struct db *db, int64_t review, struct error *err)
{
	return db_exec(
		db,
		"UPDATE steps SET state = 'ready', attempts = 0, due_at = $2, finished_at = NULL"
		" WHERE review_id = $1 AND state = 'failed' AND " OWED_REQUEST,
		ARGS(review, clock_wall_ms()), err);
}

static int retry(struct db *db, int64_t review, enum step_failure least, int64_t used,
		 struct error *err)
{
	auto_json json_t *retried = NULL;
	if (db_rows(&retried, db,
		    "UPDATE steps SET state = 'ready', attempts = $4, due_at = $2, finished_at = "
		    "NULL"
		    " WHERE review_id = $1 AND state = 'failed' AND transient >= $3"
		    " RETURNING (SELECT head FROM scans c WHERE c.review_id = $1 AND c.generation "
		    "= steps.generation) AS head",
		    ARGS(review, clock_wall_ms(), least, used), err) < 0)
		return -1;
	int count = (int)json_array_size(retried);
	for (int i = 0; i < count; i++) {
		const char *head = json_text(json_array_get(retried, i), "head");
		if (head && keep_check(db, review, head, err) < 0)
			return -1;
	}
	if (count &&
	    (db_notify(db, err) < 0 || audit_append(db, review, "review.retried",
						    json_pack("{si}", "steps", count), err) < 0))
		return -1;
	return count;
}

int review_retry(struct db *db, int64_t review, bool transient_only, struct error *err)
{
	return retry(db, review, transient_only ? FAILURE_TRANSIENT : FAILURE_LASTING, 0, err);
}

int review_retry_after_outage(struct db *db, int64_t review, int64_t used, struct error *err)
{
	return review_lock(db, review, err) < 0 ? -1 : retry(db, review, FAILURE_OUTAGE, used, err);
}

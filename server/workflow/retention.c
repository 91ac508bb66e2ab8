#include "server/workflow/retention.h"

#include "base/clock.h"
#include "server/workflow/lifecycle.h"

#define DAY_MS ((int64_t)24 * 3600 * 1000)
#define NO_STEP_LEFT                                                                           \
	"NOT EXISTS (SELECT 1 FROM steps s WHERE s.review_id = v.id AND s.state IN ('ready', " \
	"'running'))"

/* Each takes a time, and removes a batch of what is older. An open pull request keeps its row and
 * its latest scan, or it would be reviewed again as missed. */
static const char *const removals[] = {
	"DELETE FROM nodes WHERE alive_until < $1",

	"DELETE FROM deliveries WHERE id IN (SELECT id FROM deliveries WHERE received_at < $1 "
	"LIMIT 500)",

	"DELETE FROM steps WHERE id IN (SELECT s.id FROM steps s JOIN reviews v ON v.id = "
	"s.review_id"
	" WHERE s.finished_at < $1 AND s.state IN ('done', 'cancelled')"
	" AND NOT (v.state = 'reviewing' AND v.generation = s.generation) LIMIT 500)",

	"DELETE FROM scans WHERE (review_id, generation) IN (SELECT c.review_id, c.generation FROM "
	"scans c"
	" JOIN reviews v ON v.id = c.review_id WHERE c.finished_at < $1 AND c.generation < "
	"v.generation LIMIT 100)",
};

static int64_t days_ago(int64_t days)
{
	return clock_wall_ms() - days * DAY_MS;
}

/* Finds a review and locks it. It may have changed before the lock was had, hence two looks. */
static int lock_first(int64_t *id, struct db *db, const char *sql, int64_t before,
		      struct error *err)
{
	int64_t again = 0;
	int found = db_integer(id, db, sql, ARGS(before), err);
	if (found <= 0)
		return found;
	if (review_lock(db, *id, err) < 0 || db_integer(&again, db, sql, ARGS(before), err) < 0)
		return -1;
	*id = again == *id ? again : 0;
	return 1;
}

static int expire_one(struct db *db, int64_t before, struct error *err)
{
	int64_t id = 0;
	int found = lock_first(&id, db,
			       "SELECT id FROM reviews WHERE state = 'waiting' AND updated_at < $1 "
			       "ORDER BY updated_at, id LIMIT 1",
			       before, err);
	return found > 0 && id && review_release(db, id, "expired", err) < 0 ? -1 : found;
}

static int remove_one(struct db *db, int64_t before, struct error *err)
{
	int64_t id = 0;
	int found = lock_first(&id, db,
			       "SELECT id FROM reviews v WHERE state IN ('closed', 'merged') AND "
			       "updated_at < $1 AND " NO_STEP_LEFT " LIMIT 1",
			       before, err);
	return found > 0 && db_exec(db, "DELETE FROM reviews WHERE id = $1", ARGS(id), err) < 0
		       ? -1
		       : found;
}

/* Repeats a transaction for as long as it finds something to do. */
#define UNTIL_DONE(service, err, work)                                     \
	({                                                                 \
		int did_ = 1;                                              \
		while (did_ > 0 && !cancel_requested((service)->stopping)) \
			did_ = STORE_WRITE((service)->store, err, work);   \
		did_;                                                      \
	})

static int remove_history(const struct service *service, struct error *err)
{
	int64_t before = days_ago(service->settings->workflow.history_days);
	for (size_t i = 0; i < COUNT_OF(removals); i++)
		if (UNTIL_DONE(service, err, db_exec(db, removals[i], ARGS(before), err)) < 0)
			return -1;
	if (UNTIL_DONE(service, err,
		       db_exec(db,
			       "DELETE FROM transcripts WHERE id IN (SELECT id FROM transcripts"
			       " WHERE started_at < $1 LIMIT 20)",
			       ARGS(days_ago(service->settings->workflow.transcript_days)), err)) <
	    0)
		return -1;
	return UNTIL_DONE(service, err, remove_one(db, before, err));
}

int retention_apply(const struct service *service, struct error *err)
{
	if (UNTIL_DONE(service, err,
		       expire_one(db, days_ago(service->settings->workflow.wait_days), err)) < 0 ||
	    remove_history(service, err) < 0 ||
	    STORE_WRITE(service->store, err,
			audit_expire(db, &service->audit_key,
				     days_ago(service->settings->audit.retention_days), err)) < 0)
		return -1;
	return UNTIL_DONE(service, err, audit_prune(db, &service->audit_key, err));
}

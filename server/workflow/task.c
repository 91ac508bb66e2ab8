#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/store/reviews.h"
#include "server/workflow/actions.h"
#include "server/workflow/metrics.h"
#include "server/workflow/outages.h"

#define MAX_BACKOFF_MS 60000
/* Short enough that all is posted within a minute of the forge's return. */
#define MAX_OUTAGE_BACKOFF_MS 30000
#define MAX_RETRY_AFTER_MS (6 * 3600 * 1000LL)
/* For what is slow to fail, or unlikely to get better. */
#define FEW_ATTEMPTS 3

static const struct action {
	const char *step;
	int (*run)(struct task *task, struct error *err);
} actions[] = {
	{STEP_EVENT, action_event},
	{STEP_RECOVER, action_recover},
	{STEP_HOLD, action_hold},
	{STEP_FETCH, action_fetch},
	{STEP_PLAN, action_plan},
	{STEP_BEGIN, action_begin},
	{STEP_AGENT, action_agent},
	{STEP_CONSOLIDATE, action_consolidate},
	{STEP_PUBLISH, action_publish},
	{STEP_ABANDON, action_abandon},
	{STEP_RECONCILE, action_reconcile},
	{STEP_MODEL, action_model},
	{STEP_ASK, action_ask},
	{STEP_ANSWER, action_answer},
};

bool task_is_interim(const struct task *task)
{
	return task->step.pool != POOL_VM && text_equal(task->step.subject, INTERIM);
}

static int load(struct db *db, struct task *task, struct error *err)
{
	if (review_load(&task->review, db, task->step.review, err) < 0)
		return -1;
	return scan_load(&task->scan, db, task->step.review, json_int(task->review, "generation"),
			 err);
}

static int attempt(struct task *task, struct error *err)
{
	if (STORE_READ(task->service->store, err, load(db, task, err)) < 0)
		return -1;
	if (task->step.generation && task->step.generation != json_int(task->review, "generation"))
		return error_set(err, ERR_CONFLICT, "a newer scan has begun");
	if (task->step.attempts > task->service->settings->workflow.attempts)
		return error_set(err, ERR_LIMIT, "its node stopped during each of %lld attempts",
				 (long long)task->step.attempts - 1);
	if (task->scan)
		forge_pull_from_json(&task->pull, json_at(task->scan, "pull"));
	task->target = (struct forge_target){
		.forge = forge_find(task->service->forges, json_text(task->review, "forge")),
		.repo = {json_int(task->review, "forge_id"), json_text(task->review, "repository")},
		.number = json_int(task->review, "number"),
		.cancel = task->cancel,
	};
	if (!task->target.forge)
		return error_set(err, ERR_UNAVAILABLE,
				 "this node's settings have no forge named %s",
				 json_text(task->review, "forge"));
	if (rate_limit_adopt(task->service, &task->target, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(actions); i++)
		if (text_equal(actions[i].step, task->step.name))
			return actions[i].run(task, err);
	return error_set(err, ERR_INPUT, "this version has no such step");
}

static int64_t attempts_allowed(const struct task *task, enum error_kind kind)
{
	int64_t most = task->service->settings->workflow.attempts;
	switch (kind) {
	case ERR_INPUT:
	case ERR_LIMIT:
		return 1;
	case ERR_UNAVAILABLE:
	case ERR_CANCELLED:
	case ERR_CONFLICT:
		return most;
	default:
		return MIN_OF(most, FEW_ATTEMPTS);
	}
}

/* Doubles each time, less up to a quarter so that steps that failed together spread out. */
static int64_t backoff_ms(const struct task *task, bool is_outage)
{
	int64_t delay = MIN_OF(task->service->settings->workflow.retry_ms
				       << MIN_OF(task->step.attempts - 1, 20),
			       is_outage ? MAX_OUTAGE_BACKOFF_MS : MAX_BACKOFF_MS);
	uint8_t chance;
	random_bytes(&chance, sizeof(chance));
	return delay - delay * chance / 1024;
}

/* A step that is tried again and again during an outage says that it failed only once. */
static int tell_failure(struct db *db, const struct task *task, enum step_failure failure,
			const char *reason, struct error *err)
{
	const struct step *step = &task->step;
	int64_t told = 0;
	if (failure == FAILURE_OUTAGE &&
	    db_integer(&told, db,
		       "SELECT COUNT(*) FROM steps WHERE review_id = $1 AND id > $2 AND name = "
		       "'abandon' AND subject = $3 AND state = 'done'",
		       ARGS(step->review, step->id, json_text(task->scan, "head")), err) < 0)
		return -1;
	return told ? 0
		    : check_abandon(db, step->review, json_text(task->scan, "head"), "failed",
				    reason, err);
}

static int give_up(struct db *db, const struct task *task, enum step_failure failure,
		   const char *reason, struct error *err)
{
	const struct step *step = &task->step;
	if (text_equal(step->name, STEP_AGENT) || text_equal(step->name, STEP_MODEL)) {
		auto_json json_t *result = review_failed_agent(step->subject, reason);
		return scan_advance(db, task, result, err);
	}
	if (text_equal(step->name, STEP_ASK)) {
		auto_json json_t *model = json_pack("{so}", "missed", json_clean_string(reason));
		return ask_advance(db, task, model, err);
	}
	/* The whole report is still to come, and so is the next round of catching up. */
	if (task_is_interim(task) || text_equal(step->name, STEP_HOLD) ||
	    text_equal(step->name, STEP_RECOVER))
		return step_complete(db, step, NULL, err);
	auto_free char *outcome = xformat("failed: %s", reason);
	if (step_fail(db, step, failure, reason, err) < 0 ||
	    delivery_set_outcome(db, json_int(step->input, "delivery"), outcome, err) < 0)
		return -1;
	return step->generation ? tell_failure(db, task, failure, reason, err) : 0;
}

static int store_failure(const struct task *task, const struct error *failure, const char *what,
			 struct error *err)
{
	const struct step *step = &task->step;
	if (cancel_requested(task->service->stopping))
		return TASK_WRITE(task, err,
				  step_postpone(db, step, 0, false, "the node was stopped", err));

	auto_free char *reason = log_mask(failure->message);
	/* Space can be freed, so a full disk is waited out as an outage is. */
	bool disk_is_full = failure->kind == ERR_SYSTEM && strstr(reason, strerror(ENOSPC));
	enum error_kind kind = disk_is_full ? ERR_UNAVAILABLE : failure->kind;
	enum step_failure standing = FAILURE_LASTING;
	if (kind == ERR_UNAVAILABLE || kind == ERR_DENIED)
		standing = outage_is_cause(failure) ? FAILURE_OUTAGE : FAILURE_TRANSIENT;
	bool asked_to_wait = failure->retry_after_ms > 0;
	if (asked_to_wait && task->target.forge)
		rate_limit_share(task->service, &task->target);
	if (task->review && !asked_to_wait && step->attempts >= attempts_allowed(task, kind)) {
		if (TASK_WRITE(task, err, give_up(db, task, standing, reason, err)) < 0)
			return -1;
		log_error("%s failed: %s", what, reason);
	} else {
		int64_t delay = asked_to_wait ? MIN_OF(failure->retry_after_ms, MAX_RETRY_AFTER_MS)
					      : backoff_ms(task, standing == FAILURE_OUTAGE);
		if (TASK_WRITE(task, err,
			       step_postpone(db, step, delay, !asked_to_wait, reason, err)) < 0)
			return -1;
		log_warning("%s will be tried again in %.1f s: %s", what, (double)delay / 1000,
			    reason);
	}
	metrics_count(task->service->metrics, METRIC_STEP_ERRORS, step->name);
	return 0;
}

/* The forge knows nothing of fences, so a stalled node's request may have arrived after all. */
static int repair_late_post(struct db *db, const struct task *task, struct error *err)
{
	const struct step *step = &task->step;
	if (review_lock(db, step->review, err) < 0 ||
	    audit_append(db, step->review, "step.fenced",
			 json_pack("{ss sI sI}", "step", step->name, "step_id",
				   (json_int_t)step->id, "fence", (json_int_t)step->fence),
			 err) < 0)
		return -1;
	return review_reconcile(db, step->review, task->service->settings->workflow.retry_ms, err);
}

static void handle_failure(const struct task *task, const struct error *failure)
{
	auto_free char *what =
		xformat("%s#%lld: the step %s", json_text_or(task->review, "repository", ""),
			(long long)json_int(task->review, "number"), task->step.name);
	auto_error struct error err = {0};
	if (store_failure(task, failure, what, &err) == 0)
		return;
	if (err.kind == ERR_CONFLICT) {
		log_info("%s was dropped: %s", what, err.message);
		error_clear(&err);
		if (task->step.pool != POOL_FORGE ||
		    STORE_WRITE(task->service->store, &err, repair_late_post(db, task, &err)) >= 0)
			return;
	}
	log_error("%s could not store its outcome (%s), and runs again when its lease ends: %s",
		  what, failure->message, err.message);
}

void task_run(struct task *task)
{
	log_set_review(task->step.review);
	auto_secret_scope struct secret_scope scope;
	secret_scope_open(&scope, task->step.review, task->step.name);
	int64_t started = clock_now_us();
	auto_error struct error failure = {0};
	if (attempt(task, &failure) < 0)
		handle_failure(task, &failure);
	metrics_observe(task->service->metrics, METRIC_STEP_SECONDS, task->step.name,
			(double)(clock_now_us() - started) / 1e6);
}

void task_release(struct task *task)
{
	step_release(&task->step);
	free(task->newer_name);
	cancel_free(task->cancel);
	json_decref(task->review);
	json_decref(task->scan);
	forge_pull_release(&task->pull);
	transcriber_release(&task->transcriber);
}

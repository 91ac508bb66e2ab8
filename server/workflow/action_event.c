/* Events come late, twice and out of order, so one is only a reason to look: what happens next
 * follows from the pull request as the forge shows it now. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/review/commands/commands.h"
#include "server/settings/layers.h"
#include "server/store/reviews.h"
#include "server/workflow/actions.h"
#include "server/workflow/gates.h"
#include "server/workflow/snapshots.h"
#include "server/workflow/trust.h"

/* For the forge's API to show what its webhook announced. */
#define LAG_ATTEMPTS 4

struct decision {
	const struct task *task;
	const struct forge_event *event; /* zeroed for a resync */
	const struct forge_pull *pull;
	enum comment_action command;
	bool by_us;     /* an echo of our own approval */
	bool rerun;     /* asked for by someone who may */
	char *question; /* owned; for the model, or NULL */
	const char *outcome;
};

static void decision_release(struct decision *decision)
{
	free(decision->question);
}

static bool announces_code(const struct forge_event *event)
{
	return event->kind == FORGE_EVENT_OPENED || event->kind == FORGE_EVENT_PUSHED ||
	       event->kind == FORGE_EVENT_RETARGETED || event->kind == FORGE_EVENT_READY;
}

static int check_not_lagging(const struct task *task, const struct forge_event *event,
			     const struct forge_pull *pull, struct error *err)
{
	const struct forge_pull *announced = &event->pull;
	if (!announces_code(event) || !announced->head || text_equal(announced->head, pull->head) ||
	    announced->updated_ms < pull->updated_ms ||
	    task->step.attempts >= MIN_OF(LAG_ATTEMPTS, task->service->settings->workflow.attempts))
		return 0;
	int64_t known = 0;
	if (STORE_READ(
		    task->service->store, err,
		    db_integer(&known, db,
			       "SELECT (SELECT COUNT(*) FROM steps WHERE review_id = $1 AND state "
			       "= 'ready' AND subject = 'pushed')"
			       " + (SELECT COUNT(*) FROM scans WHERE review_id = $1 AND head = $2)",
			       ARGS(task->step.review, announced->head), err)) < 0)
		return -1;
	return known ? 0
		     : error_set(err, ERR_UNAVAILABLE, "the forge does not show the commit %s yet",
				 announced->head);
}

static int obey(const struct publisher *publisher, struct decision *decision, struct error *err)
{
	if (comment_handle(publisher, decision->event, &decision->command, err) < 0)
		return -1;
	return comment_question(&decision->question, publisher, decision->event, err);
}

static bool is_decision(const struct forge_event *event)
{
	return event->kind == FORGE_EVENT_APPROVED || event->kind == FORGE_EVENT_UNAPPROVED ||
	       event->kind == FORGE_EVENT_CHANGES_REQUESTED;
}

/* Our own approval waits for those of people, so theirs can change it. */
static bool changes_standing(const struct decision *decision)
{
	const struct task *task = decision->task;
	bool concerns_ours = is_decision(decision->event) && !decision->by_us &&
			     forge_traits(task->target.forge)->gates_by_approval;
	return task->scan && (decision->event->kind == FORGE_EVENT_RESOLVED || concerns_ours);
}

static int respond(struct task *task, struct decision *decision, struct error *err)
{
	const struct forge_event *event = decision->event;
	const json_t *override = json_at(task->step.input, "override");
	const char *target = decision->pull->target_branch;
	bool overrides = text_equal(json_text(override, "head"), decision->pull->head) &&
			 text_equal(json_text_or(override, "target", target), target);
	bool commands = comment_has_command(event->comment);
	if (!commands && event->kind != FORGE_EVENT_MERGE_GROUP && !changes_standing(decision) &&
	    !overrides)
		return 0;
	auto_publisher struct task_publisher posting = {0};
	if (publisher_open(&posting, task, decision->pull, err) < 0)
		return -1;
	decision->outcome = "answered";
	if (overrides)
		return publish_override(&posting.publisher, json_text(override, "who"),
					json_text(override, "reason"), err);
	if (commands)
		return obey(&posting.publisher, decision, err);
	if (event->kind == FORGE_EVENT_MERGE_GROUP)
		return publish_merge_queue(&posting.publisher, event->pull.head, err);
	return publish_refresh(&posting.publisher, err);
}

/* The check's button does what `/bulkhead review` does, so it needs the same access. */
static int admit_rerun(struct decision *decision, struct error *err)
{
	const struct task *task = decision->task;
	if (decision->event->kind != FORGE_EVENT_RERUN)
		return 0;
	decision->rerun = json_flag(task->step.input, "by_operator");
	if (!decision->rerun &&
	    trust_user(&decision->rerun, task, &decision->event->actor, err) < 0)
		return -1;
	if (!decision->rerun)
		decision->outcome = "its sender has no write access";
	return 0;
}

static bool is_requested(const struct decision *decision)
{
	return decision->command == COMMENT_ACTION_REVIEW || decision->rerun;
}

/* A push that slips in behind a maintainer's request must not inherit the trust that it gives. */
static bool is_vouched_for(const struct decision *decision)
{
	const struct task *task = decision->task;
	const char *asked_about =
		json_text_or(task->step.input, "head_at_receipt", json_text(task->review, "head"));
	if (decision->event->kind == FORGE_EVENT_RERUN && decision->event->pull.head)
		asked_about = decision->event->pull.head;
	return is_requested(decision) && text_equal(asked_about, decision->pull->head);
}

static bool is_over(const json_t *review)
{
	const char *state = json_text(review, "state");
	return text_equal(state, "closed") || text_equal(state, "merged");
}

/* Why an open pull request needs a scan, or NULL. */
static const char *scan_cause(const struct decision *decision)
{
	const struct task *task = decision->task;
	const struct forge_pull *now = decision->pull, *scanned = &task->pull;
	const char *dealt_with = json_text(task->review, "head"),
		   *status = json_text(task->scan, "status");
	if (is_requested(decision))
		return "requested";
	if (is_over(task->review))
		return "reopened";
	if (announces_code(decision->event) && !text_equal(scanned->head, now->head))
		return dealt_with ? "pushed" : "opened";
	/* A comment on a pull request from before the forge was connected starts nothing. */
	if (!text_equal(dealt_with, now->head))
		return dealt_with || decision->event->kind == FORGE_EVENT_IGNORED ? "missed" : NULL;
	if (!task->scan)
		return NULL;
	if (!forge_pulls_share_target(scanned, now))
		return "retargeted";
	if (scanned->draft && !now->draft &&
	    (text_equal(status, "skipped") || text_equal(status, "running")))
		return "ready";
	return NULL;
}

/* The first of the operator's pins that matches. */
static const char *label_for(const struct task *task)
{
	auto_free char *qualified =
		xformat("%s:%s", forge_name(task->target.forge), task->target.repo.name);
	const json_t *pins = task->service->settings->workflow.pins;
	for (size_t i = 0; i < json_array_size(pins); i++) {
		const json_t *pin = json_array_get(pins, i),
			     *patterns = json_at(pin, "repositories");
		for (size_t j = 0; j < json_array_size(patterns); j++) {
			const char *pattern = json_string_value(json_array_get(patterns, j));
			if (glob_matches(pattern,
					 strchr(pattern, ':') ? qualified : task->target.repo.name))
				return json_text(pin, "label");
		}
	}
	return "";
}

/* Whether the commit's check should be pending during the fetch: where we gate, and wherever it may
 * have passed for another branch or in another pull request. */
static int must_hold(struct db *db, const struct decision *decision, struct error *err)
{
	const struct task *task = decision->task;
	const struct settings *settings = task->service->settings;
	int64_t repository = json_int(task->review, "repository_id"), scanned = 0;
	auto_json json_t *own = NULL;
	if (repository_settings_load(&own, db, repository, decision->pull->target_branch, err) < 0)
		return -1;
	auto_json json_t *layers = layers_for_repository(settings, forge_name(task->target.forge),
							 task->target.repo.name);
	auto_json json_t *merged = layers_merge(settings, layers, own, NULL);
	if (json_flag(merged, "gate.enabled"))
		return 1;
	return db_integer(&scanned, db,
			  "SELECT 1 FROM scans c JOIN reviews v ON v.id = c.review_id"
			  " WHERE v.repository_id = $1 AND c.head = $2 LIMIT 1",
			  ARGS(repository, decision->pull->head), err);
}

static int start_scan(struct db *db, struct decision *decision, const char *cause,
		      struct error *err)
{
	const struct task *task = decision->task;
	int holds = must_hold(db, decision, err);
	if (holds < 0)
		return -1;
	struct scan_request request = {
		.holds = holds,
		.pull = decision->pull,
		.cause = cause,
		.requested = is_requested(decision),
		.vouched = is_vouched_for(decision),
		.delivery = json_int(task->step.input, "delivery"),
		.priority = task->step.priority,
		.label = label_for(task),
		.settle_ms = task->service->settings->workflow.settle_ms,
		.preference_ms = task->service->settings->workflow.prefer_seconds * MS_A_SECOND,
	};
	decision->outcome = "started a review";
	return scan_start(db, task->review, &request, err);
}

static int follow_open(struct db *db, struct decision *decision, struct error *err)
{
	const struct task *task = decision->task;
	const struct forge_event *event = decision->event;
	const char *cause = scan_cause(decision);
	if (cause && start_scan(db, decision, cause, err) < 0)
		return -1;
	if (decision->question &&
	    ask_start(db, task, decision->pull, decision->question, label_for(task), err) < 0)
		return -1;
	if (!cause && decision->command == COMMENT_ACTION_CANCEL &&
	    scan_cancel(db, task->review, "stopped by a command", false, err) < 0)
		return -1;

	bool approved = event->kind == FORGE_EVENT_APPROVED;
	if ((!approved && event->kind != FORGE_EVENT_CHANGES_REQUESTED) || decision->by_us ||
	    (event->pull.head && !text_equal(event->pull.head, decision->pull->head)))
		return 0;
	decision->outcome = approved ? "approved" : "rejected";
	return review_decide(db, task->review, approved, event->actor.login, err);
}

static int follow_ended(struct db *db, struct decision *decision, struct error *err)
{
	const struct task *task = decision->task;
	const char *state = decision->pull->state == FORGE_PULL_MERGED ? "merged" : "closed";
	decision->outcome = state;
	if (is_over(task->review))
		return 0;
	auto_free char *reason =
		xformat("the %s was %s", forge_traits(task->target.forge)->pull_noun, state);
	if (scan_cancel(db, task->review, reason, true, err) < 0 ||
	    reviews_recheck_sharing(db, task->review, err) < 0 ||
	    db_exec(db, "UPDATE reviews SET head = $2 WHERE id = $1",
		    ARGS(task->step.review, decision->pull->head), err) < 0)
		return -1;
	return review_release(db, task->step.review, state, err);
}

static int complete(struct db *db, const struct task *task, const char *outcome, struct error *err)
{
	auto_json json_t *result = json_pack("{ss}", "outcome", outcome);
	if (review_forget_failures(db, task->step.review, true, err) < 0 ||
	    delivery_set_outcome(db, json_int(task->step.input, "delivery"), outcome, err) < 0)
		return -1;
	return step_complete(db, &task->step, result, err);
}

static int follow(struct db *db, struct decision *decision, struct error *err)
{
	const struct task *task = decision->task;
	const struct forge_pull *pull = decision->pull;
	auto_json json_t *stored = forge_pull_to_json(pull);
	if (db_exec(db, "UPDATE reviews SET pull_json = $2, updated_at = $3 WHERE id = $1",
		    ARGS(task->step.review, stored, clock_wall_ms()), err) < 0 ||
	    (pull->state == FORGE_PULL_OPEN ? follow_open : follow_ended)(db, decision, err) < 0 ||
	    db_exec(db, "UPDATE repositories SET name = $2 WHERE id = $1 AND name <> $2",
		    ARGS(json_int(task->review, "repository_id"), pull->repo.name), err) < 0)
		return -1;
	return complete(db, task, decision->outcome, err);
}

static int forget(struct db *db, const struct task *task, struct error *err)
{
	if (scan_cancel(db, task->review, "access to the repository was removed", false, err) < 0 ||
	    review_release(db, task->step.review, "idle", err) < 0 ||
	    db_exec(db, "UPDATE reviews SET head = NULL WHERE id = $1", ARGS(task->step.review),
		    err) < 0)
		return -1;
	return complete(db, task, "uninstalled", err);
}

static int look(struct task *task, const struct forge_event *event, struct error *err)
{
	/* The repository may have been renamed since we last heard of it. */
	if (event->pull.repo.name)
		task->target.repo.name = task->newer_name = xstrdup(event->pull.repo.name);
	auto_forge_pull struct forge_pull pull = {0};
	__attribute__((cleanup(decision_release))) struct decision decision = {
		.task = task, .event = event, .pull = &pull, .outcome = "nothing new to review"};
	if (forge_get_pull(&task->target, &pull, err) < 0 ||
	    check_not_lagging(task, event, &pull, err) < 0)
		return -1;
	if (pull.repo.id != task->target.repo.id)
		return error_set(err, ERR_NOT_FOUND, "%s is now another repository",
				 task->target.repo.name);
	if (is_decision(event) &&
	    forge_is_self(&task->target, &event->actor, &decision.by_us, err) < 0)
		return -1;
	/* What was merged may have switched the gate for the other pull requests. */
	if (pull.state == FORGE_PULL_MERGED && !is_over(task->review) &&
	    branch_settings_read(task, pull.target_branch, err) < 0)
		return -1;
	if (admit_rerun(&decision, err) < 0 || respond(task, &decision, err) < 0 ||
	    TASK_WRITE(task, err, follow(db, &decision, err)) < 0)
		return -1;
	log_info("%s#%lld: %s: %s", pull.repo.name, (long long)pull.number, task->step.subject,
		 decision.outcome);
	return 0;
}

int action_event(struct task *task, struct error *err)
{
	auto_forge_event struct forge_event event = {0};
	const json_t *stored = json_at(task->step.input, "event");
	if (stored && forge_event_from_json(&event, stored, err) < 0)
		return -1;
	int status = event.kind == FORGE_EVENT_UNINSTALLED
			     ? TASK_WRITE(task, err, forget(db, task, err))
			     : look(task, &event, err);
	if (status >= 0 && json_text(task->review, "snapshot_node"))
		snapshots_sweep(task->service);
	return status;
}

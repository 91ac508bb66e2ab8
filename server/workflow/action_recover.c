/* Looks through a pull request for commands and approvals whose webhooks were lost, and queues the
 * events that those would have been. */
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "server/review/commands/commands.h"
#include "server/workflow/actions.h"

#define DAY_MS ((int64_t)24 * 3600 * 1000)
/* A forge's times may be whole seconds, so more can still happen within the latest. */
#define GRAIN_MS 2000

struct recovery {
	const struct task *task;
	const struct forge_pull *pull;
	struct forge_events found;
	/* Since when each is known to be as it is now, by the forge's clock; else INT64_MAX. */
	int64_t head_since_ms, target_since_ms;
	struct map received; /* the ids of the comments that have had an event */
};

static void recovery_release(struct recovery *recovery)
{
	forge_events_release(&recovery->found);
	map_release(&recovery->received);
}

static int load_history(struct db *db, struct recovery *recovery, struct error *err)
{
	int64_t review = recovery->task->step.review;
	auto_json json_t *scans = NULL;
	auto_json json_t *events = NULL;
	if (db_rows(&scans, db,
		    "SELECT pull_json FROM scans WHERE review_id = $1 ORDER BY generation DESC",
		    ARGS(review), err) < 0 ||
	    db_rows(&events, db,
		    "SELECT input_json FROM steps WHERE review_id = $1 AND name = 'event' AND "
		    "subject = 'comment'",
		    ARGS(review), err) < 0)
		return -1;
	recovery->head_since_ms = recovery->target_since_ms = INT64_MAX;
	bool same_head = true;
	for (size_t i = 0; i < json_array_size(scans); i++) {
		auto_forge_pull struct forge_pull scanned = {0};
		forge_pull_from_json(&scanned, json_at(json_array_get(scans, i), "pull"));
		if (!forge_pulls_share_target(&scanned, recovery->pull))
			break;
		recovery->target_since_ms = scanned.updated_ms;
		same_head = same_head && text_equal(scanned.head, recovery->pull->head);
		if (same_head)
			recovery->head_since_ms = scanned.updated_ms;
	}
	json_each (event, events) {
		int64_t id = json_int(event, "input.event.comment_id");
		map_insert(&recovery->received, &id, sizeof(id));
	}
	return 0;
}

/* What was written before the present head arrived neither overrides it nor vouches for it. */
static bool is_about_head(const struct recovery *recovery, const struct forge_event *event)
{
	return event->pull.head ? text_equal(event->pull.head, recovery->pull->head)
				: event->created_ms > recovery->head_since_ms;
}

static int queue(struct db *db, const struct recovery *recovery, const struct forge_event *event,
		 struct error *err)
{
	int64_t review = recovery->task->step.review;
	auto_json json_t *input =
		json_pack("{so ss}", "event", forge_event_to_json(event), "head_at_receipt",
			  is_about_head(recovery, event) ? recovery->pull->head : "unknown");
	json_set_text(input, "target_at_receipt",
		      event->created_ms > recovery->target_since_ms ? recovery->pull->target_branch
								    : "");
	const struct step_draft draft = {.review = review,
					 .name = STEP_EVENT,
					 .subject = forge_event_kind_name(event->kind),
					 .pool = POOL_FORGE,
					 .priority = PRIORITY_CATCH_UP,
					 .input = input};
	json_t *details = json_pack("{ss so sI}", "event", draft.subject, "actor",
				    json_clean_string(event->actor.login), "comment",
				    (json_int_t)event->comment_id);
	if (audit_append(db, review, "delivery.recovered", details, err) < 0)
		return -1;
	return step_add(db, &draft, err);
}

static bool is_news(const struct recovery *recovery, const struct forge_event *decision)
{
	const struct task *task = recovery->task;
	const char *known = json_text(task->review, "decision");
	/* There each approval counts, not only the first. */
	if (forge_traits(task->target.forge)->gates_by_approval)
		return true;
	return !text_equal(known, decision->kind == FORGE_EVENT_APPROVED ? "approved" : "rejected");
}

static int queue_lost(struct db *db, struct recovery *recovery, struct error *err)
{
	const struct task *task = recovery->task;
	int64_t now = clock_wall_ms();
	/* Older steps are gone, and with them the knowledge of what was carried out. */
	int64_t since = MAX_OF(json_int(task->review, "heard_at"),
			       now - task->service->settings->workflow.history_days * DAY_MS);
	const struct forge_event *decision = NULL;
	if (load_history(db, recovery, err) < 0)
		return -1;
	vec_each (event, &recovery->found.events) {
		if (event->created_ms < since)
			continue;
		if (event->kind != FORGE_EVENT_COMMENT)
			decision = is_about_head(recovery, event) ? event : decision;
		else if (comment_has_command(event->comment) &&
			 !map_find(&recovery->received, &event->comment_id,
				   sizeof(event->comment_id)) &&
			 queue(db, recovery, event, err) < 0)
			return -1;
	}
	int64_t heard = MIN_OF(recovery->pull->updated_ms + 1, now - GRAIN_MS);
	if ((decision && is_news(recovery, decision) && queue(db, recovery, decision, err) < 0) ||
	    db_exec(db, "UPDATE reviews SET heard_at = $2 WHERE id = $1 AND heard_at < $2",
		    ARGS(task->step.review, heard), err) < 0)
		return -1;
	return step_complete(db, &task->step, NULL, err);
}

static int drop_ours(struct recovery *recovery, struct error *err)
{
	vec_each (event, &recovery->found.events) {
		bool ours = false;
		if (forge_is_self(&recovery->task->target, &event->actor, &ours, err) < 0)
			return -1;
		if (ours)
			event->created_ms = 0;
	}
	return 0;
}

int action_recover(struct task *task, struct error *err)
{
	auto_forge_pull struct forge_pull pull = {0};
	__attribute__((cleanup(recovery_release))) struct recovery recovery = {.task = task,
									       .pull = &pull};
	if (forge_get_pull(&task->target, &pull, err) < 0 ||
	    forge_list_events(&task->target, &recovery.found, err) < 0 ||
	    drop_ours(&recovery, err) < 0)
		return -1;
	return TASK_WRITE(task, err, queue_lost(db, &recovery, err));
}

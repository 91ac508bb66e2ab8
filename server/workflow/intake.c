#include "server/workflow/intake.h"

#include "base/clock.h"
#include "server/review/commands/commands.h"
#include "server/store/reviews.h"
#include "server/workflow/lifecycle.h"

struct delivery {
	const char *forge;
	const struct forge_event *event;
	int64_t id, number;
	const char *ignored; /* why, or NULL */
};

static const char *why_ignored(const struct service *service, const struct delivery *delivery)
{
	const struct forge_event *event = delivery->event;
	if (event->kind == FORGE_EVENT_IGNORED)
		return event->reason ? event->reason : "not an event that concerns a review";
	if (event->kind == FORGE_EVENT_UNINSTALLED)
		return NULL;
	if (event->kind == FORGE_EVENT_COMMENT && !comment_has_command(event->comment))
		return "the comment holds no command";
	if (delivery->number <= 0)
		return "the event names no pull request";
	return publish_excludes(service->settings->watch.json, event->pull.repo.name);
}

static int queue_event(struct db *db, const struct delivery *delivery, int64_t review,
		       struct error *err)
{
	const struct forge_event *event = delivery->event;
	auto_json json_t *input = json_pack("{sI so}", "delivery", (json_int_t)delivery->id,
					    "event", forge_event_to_json(event));
	auto_json json_t *row = NULL;
	if (db_row(&row, db, "SELECT head, pull_json FROM reviews WHERE id = $1", ARGS(review),
		   err) < 0)
		return -1;
	json_set_text(input, "head_at_receipt", json_text_or(row, "head", ""));
	json_set_text(input, "target_at_receipt", json_text(row, "pull.target_branch"));
	json_t *details = json_pack("{ss so so sI}", "forge", delivery->forge, "delivery",
				    json_clean_string(event->delivery), "repository",
				    json_clean_string(event->pull.repo.name), "number",
				    (json_int_t)delivery->number);
	json_set_text(details, "event", event->name);
	json_set_text(details, "actor", event->actor.login);
	if (audit_append(db, review, "delivery.received", details, err) < 0 ||
	    review_revive_requests(db, review, err) < 0)
		return -1;
	return step_add(db,
			&(struct step_draft){.review = review,
					     .name = STEP_EVENT,
					     .subject = forge_event_kind_name(event->kind),
					     .pool = POOL_FORGE,
					     .input = input},
			err);
}

/* Should the repository come back, whatever is open then counts as existing. */
static int queue_uninstall(struct db *db, const struct delivery *delivery, int64_t forge_id,
			   struct error *err)
{
	auto_json json_t *reviews = NULL;
	if (db_rows(&reviews, db,
		    "SELECT v.id FROM reviews v JOIN repositories r ON r.id = v.repository_id"
		    " WHERE r.forge = $1 AND r.forge_id = $2 AND v.state NOT IN ('merged', "
		    "'closed') ORDER BY v.id",
		    ARGS(delivery->forge, forge_id), err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(reviews); i++) {
		int64_t review = json_int(json_array_get(reviews, i), "id");
		if (review_lock(db, review, err) < 0 || queue_event(db, delivery, review, err) < 0)
			return -1;
	}
	return repository_disconnect(db, delivery->forge, forge_id, err);
}

static int queue_work(struct db *db, const struct delivery *delivery, struct error *err)
{
	const struct forge_event *event = delivery->event;
	if (event->kind == FORGE_EVENT_UNINSTALLED) {
		vec_each (forge_id, &event->removed)
			if (queue_uninstall(db, delivery, *forge_id, err) < 0)
				return -1;
		return 0;
	}
	int64_t repository = 0, review = 0;
	if (repository_ensure(&repository, db, delivery->forge, event->pull.repo.id,
			      event->pull.repo.name, clock_wall_ms(), err) < 0 ||
	    review_ensure(&review, db, repository, delivery->number, err) < 0)
		return -1;
	return queue_event(db, delivery, review, err);
}

/* Returns 0 for a repeat. */
static int store_delivery(struct db *db, void *context, struct error *err)
{
	struct delivery *delivery = context;
	const struct forge_event *event = delivery->event;
	int is_new = db_integer(
		&delivery->id, db,
		"INSERT INTO deliveries (forge, delivery, event, repository, number, outcome, "
		"received_at)"
		" VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING id",
		ARGS(delivery->forge, event->delivery, event->name ? event->name : "",
		     event->pull.repo.name, delivery->number,
		     delivery->ignored ? delivery->ignored : "queued", clock_wall_ms()),
		err);
	if (is_new > 0 && !delivery->ignored && queue_work(db, delivery, err) < 0)
		return -1;
	return is_new;
}

int intake_accept(const char **outcome, const struct service *service, struct forge *forge,
		  const struct forge_event *event, struct error *err)
{
	struct delivery delivery = {
		.forge = forge_name(forge), .event = event, .number = event->pull.number};
	if (event->kind == FORGE_EVENT_MERGE_GROUP)
		delivery.number = publish_queued_pull(event->pull.source_branch);
	delivery.ignored = why_ignored(service, &delivery);

	int is_new = store_submit(service->store, store_delivery, &delivery, err);
	if (is_new < 0)
		return -1;
	if (is_new && !delivery.ignored)
		service_wake(service);
	*outcome = delivery.ignored ? delivery.ignored : "queued";
	if (!is_new)
		*outcome = "already received";
	return 0;
}

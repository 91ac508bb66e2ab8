#include "server/workflow/catch_up.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "server/review/publish/publish.h"
#include "server/store/nodes.h"
#include "server/store/reviews.h"
#include "server/workflow/lifecycle.h"

struct listing {
	const struct service *service;
	struct forge_target target;
	int64_t repository;
	json_t *row;     /* the repository's */
	json_t *reviews; /* those that we take to be open */
	struct forge_pulls open;
};

static void listing_release(struct listing *listing)
{
	json_decref(listing->row);
	json_decref(listing->reviews);
	forge_pulls_release(&listing->open);
}

static int load_known(struct db *db, struct listing *listing, int64_t connected_at,
		      struct error *err)
{
	const struct forge_target *target = &listing->target;
	if (repository_ensure(&listing->repository, db, forge_name(target->forge), target->repo.id,
			      target->repo.name, connected_at, err) < 0 ||
	    db_row(&listing->row, db,
		   "UPDATE repositories SET name = $2 WHERE id = $1 RETURNING connected_at, "
		   "listed_at",
		   ARGS(listing->repository, target->repo.name), err) < 0)
		return -1;
	return db_rows(
		&listing->reviews, db,
		"SELECT id, number, head, generation, pull_json,"
		" EXISTS (SELECT 1 FROM steps s WHERE s.review_id = v.id AND s.state = 'failed' "
		"AND s.transient = 1) AS stalled"
		" FROM reviews v WHERE repository_id = $1 AND (state NOT IN ('closed', 'merged')"
		" OR EXISTS (SELECT 1 FROM steps s WHERE s.review_id = v.id AND s.state = 'failed' "
		"AND s.transient = 1))",
		ARGS(listing->repository), err);
}

/* Notes the head, so that only the next push is reviewed. */
static int leave_alone(struct db *db, const struct listing *listing, const struct forge_pull *pull,
		       struct error *err)
{
	int64_t review = 0;
	auto_json json_t *stored = forge_pull_to_json(pull);
	if (review_ensure(&review, db, listing->repository, pull->number, err) < 0)
		return -1;
	return db_exec(
		db, "UPDATE reviews SET head = $2, pull_json = $3 WHERE id = $1 AND head IS NULL",
		ARGS(review, pull->head, stored), err);
}

static int queue_missed(struct db *db, const struct listing *listing, int64_t number,
			struct error *err)
{
	int64_t review = 0;
	if (review_ensure(&review, db, listing->repository, number, err) < 0)
		return -1;
	return review_resync(db, review, PRIORITY_CATCH_UP, err);
}

static bool has_changed(const json_t *review, const struct forge_pull *pull)
{
	if (!text_equal(json_text(review, "head"), pull->head))
		return true;
	return json_int(review, "generation") &&
	       (!text_equal(json_text(review, "pull.target_branch"), pull->target_branch) ||
		json_flag(review, "pull.draft") != pull->draft);
}

static int compare_pull(const struct listing *listing, const struct forge_pull *pull,
			const json_t *review, struct error *err)
{
	struct store *store = listing->service->store;
	bool existed = !json_int(listing->row, "listed_at") &&
		       pull->created_ms <= json_int(listing->row, "connected_at");
	if (existed && !json_text(review, "head"))
		return STORE_WRITE(store, err, leave_alone(db, listing, pull, err));
	return has_changed(review, pull)
		       ? STORE_WRITE(store, err, queue_missed(db, listing, pull->number, err))
		       : 0;
}

/* The forge answers again, so what failed for want of it may now work. */
static int revive(struct db *db, int64_t review, struct error *err)
{
	return review_lock(db, review, err) < 0 ? -1 : review_retry(db, review, true, err);
}

static int compare(const struct listing *listing, struct error *err)
{
	struct store *store = listing->service->store;
	auto_map struct map unlisted = {0};
	json_each (review, listing->reviews) {
		int64_t number = json_int(review, "number");
		map_insert(&unlisted, &number, sizeof(number))->value = (void *)review;
		if (json_int(review, "stalled") &&
		    STORE_WRITE(store, err, revive(db, json_int(review, "id"), err)) < 0)
			return -1;
	}
	vec_each (pull, &listing->open.pulls) {
		struct map_entry *entry =
			map_insert(&unlisted, &pull->number, sizeof(pull->number));
		if (compare_pull(listing, pull, STEAL(entry->value), err) < 0)
			return -1;
	}
	map_each (entry, &unlisted)
		if (entry->value &&
		    STORE_WRITE(store, err,
				queue_missed(db, listing, json_int(entry->value, "number"), err)) <
			    0)
			return -1;
	return STORE_WRITE(store, err,
			   db_exec(db, "UPDATE repositories SET listed_at = $2 WHERE id = $1",
				   ARGS(listing->repository, clock_wall_ms()), err));
}

static int catch_up_repository(const struct service *service, struct forge *forge,
			       struct forge_repo repo, int64_t connected_at, struct error *err)
{
	if (publish_excludes(service->settings, repo.name))
		return STORE_WRITE(service->store, err,
				   repository_disconnect(db, forge_name(forge), repo.id, err));
	__attribute__((cleanup(listing_release))) struct listing listing = {
		.service = service,
		.target = {.forge = forge, .repo = repo, .cancel = service->stopping},
	};
	if (STORE_WRITE(service->store, err, load_known(db, &listing, connected_at, err)) < 0 ||
	    forge_list_pulls(&listing.target, (struct forge_pull_query){.open_only = true},
			     &listing.open, err) < 0)
		return -1;
	int status = compare(&listing, err);
	service_wake(service);
	return status;
}

/* A repository that is new since the last round was connected no earlier than that. */
static int run_round(const struct service *service, struct forge *forge, int64_t last_round,
		     struct error *err)
{
	auto_secret_scope struct secret_scope scope;
	secret_scope_open(&scope, AUDIT_SERVICE_CHAIN, "catching up");
	auto_forge_repos struct forge_repos repos = {0};
	int64_t connected_at = last_round ? last_round : clock_wall_ms();
	if (forge_list_repos(forge, service->stopping, &repos, err) < 0)
		return -1;
	vec_each (repo, &repos.repos) {
		if (catch_up_repository(service, forge, *repo, connected_at, err) >= 0)
			continue;
		/* A rate limit is left to live reviews. */
		if (err->retry_after_ms || cancel_requested(service->stopping))
			return -1;
		log_warning("catching up on %s: %s", repo->name, err->message);
		error_clear(err);
	}
	return 0;
}

int catch_up(const struct service *service, struct forge *forge, bool now, struct error *err)
{
	auto_free char *duty = xformat("catch up on %s", forge_name(forge));
	int64_t last_round = 0, began = clock_wall_ms();
	int taken = STORE_WRITE(service->store, err,
				duty_take(&last_round, db, duty,
					  service_interval_ms(service, "workflow.catch_up_seconds"),
					  now, err));
	if (taken <= 0)
		return taken;
	int status = run_round(service, forge, last_round, err);
	auto_error struct error unrecorded = {0};
	if (STORE_WRITE(service->store, &unrecorded,
			duty_end(db, duty, status == 0 ? began : 0, &unrecorded)) < 0)
		log_warning("the end of a round of catching up was not recorded: %s",
			    unrecorded.message);
	return status < 0 ? error_wrap(err, "forge %s", forge_name(forge)) : 0;
}

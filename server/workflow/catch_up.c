#include "server/workflow/catch_up.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "server/review/publish/publish.h"
#include "server/store/nodes.h"
#include "server/store/reviews.h"
#include "server/workflow/intake.h"
#include "server/workflow/lifecycle.h"
#include "server/workflow/outages.h"

#define HOUR_MS ((int64_t)60 * 60 * 1000)
/* Where the forge has a quota: up to this many repositories are all listed in each round. */
#define FEW_REPOSITORIES 50
/* With more, those in which a search finds nothing take turns, at this many an hour. */
#define QUIET_PER_HOUR 120
/* For the search's index, and the two clocks. */
#define SEARCH_LAG_MS (HOUR_MS / 4)
/* GitHub allows an account 30 searches a minute. */
#define SEARCH_SPACING_MS 2500

struct candidate {
	struct forge_repo repo;
	int64_t id, listed_at;
	bool is_due;
};

struct round {
	const struct service *service;
	struct forge *forge;
	int64_t last_round; /* when it began, or 0 */
	struct forge_repos repos;
	VEC(struct candidate) candidates;
	char *searching_account; /* of the latest search */
};

static void round_release(struct round *round)
{
	forge_repos_release(&round->repos);
	vec_release(&round->candidates);
	free(round->searching_account);
}

struct listing {
	const struct service *service;
	struct forge_target target;
	int64_t repository;
	json_t *row;     /* the repository's */
	json_t *reviews; /* those that we take to be open */
	struct forge_pulls open;
	bool is_settled; /* the list called for nothing, and so need not be read again */
};

static void listing_release(struct listing *listing)
{
	json_decref(listing->row);
	json_decref(listing->reviews);
	forge_pulls_release(&listing->open);
}

static int load_known(struct db *db, struct listing *listing, struct error *err)
{
	if (db_row(&listing->row, db,
		   "SELECT connected_at, listed_at, listing_tag FROM repositories WHERE id = $1",
		   ARGS(listing->repository), err) < 0)
		return -1;
	return db_rows(&listing->reviews, db,
		       "SELECT id, number, head, generation, heard_at, pull_json FROM reviews"
		       " WHERE repository_id = $1 AND state NOT IN ('closed', 'merged')",
		       ARGS(listing->repository), err);
}

/* Notes the head, so that only the next push is reviewed and only later commands count. */
static int leave_alone(struct db *db, const struct listing *listing, const struct forge_pull *pull,
		       struct error *err)
{
	int64_t review = 0;
	auto_json json_t *stored = forge_pull_to_json(pull);
	if (review_ensure(&review, db, listing->repository, pull->number, err) < 0)
		return -1;
	return db_exec(
		db,
		"UPDATE reviews SET head = COALESCE(head, $2), pull_json = CASE WHEN head IS "
		"NULL THEN $3 ELSE pull_json END, heard_at = $4 WHERE id = $1",
		ARGS(review, pull->head, stored,
		     MIN_OF(pull->updated_ms + 1, json_int(listing->row, "connected_at"))),
		err);
}

static int queue_missed(struct db *db, const struct listing *listing, int64_t number, bool resync,
			bool recover, struct error *err)
{
	int64_t review = 0;
	if (review_ensure(&review, db, listing->repository, number, err) < 0 ||
	    (resync && review_resync(db, review, PRIORITY_CATCH_UP, err) < 0))
		return -1;
	return recover ? review_recover(db, review, err) : 0;
}

static bool has_changed(const json_t *review, const struct forge_pull *pull)
{
	if (!text_equal(json_text(review, "head"), pull->head))
		return true;
	return json_int(review, "generation") &&
	       (!text_equal(json_text(review, "pull.target_branch"), pull->target_branch) ||
		!text_equal(json_text(review, "pull.layer_below"), pull->layer_below) ||
		json_flag(review, "pull.draft") != pull->draft);
}

static int compare_pull(struct listing *listing, const struct forge_pull *pull,
			const json_t *review, struct error *err)
{
	struct store *store = listing->service->store;
	bool existed = !json_int(listing->row, "listed_at") &&
		       pull->created_ms <= json_int(listing->row, "connected_at");
	bool unwatched = json_int(listing->row, "connected_at") == INT64_MAX;
	if (existed && (unwatched || !json_text(review, "head")) &&
	    STORE_WRITE(store, err, leave_alone(db, listing, pull, err)) < 0)
		return -1;
	bool is_left = existed && !json_text(review, "head");
	if (is_left && pull->updated_ms <= json_int(listing->row, "connected_at"))
		return 0;
	bool resync = !is_left && has_changed(review, pull),
	     recover = pull->updated_ms >= json_int(review, "heard_at");
	if (!resync && !recover)
		return 0;
	listing->is_settled = false;
	return STORE_WRITE(store, err,
			   queue_missed(db, listing, pull->number, resync, recover, err));
}

static int compare(struct listing *listing, struct error *err)
{
	struct store *store = listing->service->store;
	auto_map struct map unlisted = {0};
	json_each (review, listing->reviews) {
		int64_t number = json_int(review, "number");
		map_insert(&unlisted, &number, sizeof(number))->value = (void *)review;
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
				queue_missed(db, listing, json_int(entry->value, "number"), true,
					     false, err)) < 0)
			return -1;
	return 0;
}

/* A group whose event was lost would wait for its check until the queue gives up. */
static int find_merge_groups(const struct listing *listing, struct error *err)
{
	auto_forge_events struct forge_events groups = {0};
	bool has_reviewed = false;
	json_each (review, listing->reviews)
		has_reviewed |= json_int(review, "generation") > 0;
	if (has_reviewed && forge_list_merge_groups(&listing->target, &groups, err) < 0)
		return -1;
	const char *outcome = NULL;
	vec_each (group, &groups.events)
		if (intake_accept(&outcome, listing->service, listing->target.forge, group, err) <
		    0)
			return -1;
	return 0;
}

static int catch_up_repository(const struct round *round, const struct candidate *candidate,
			       struct error *err)
{
	const struct service *service = round->service;
	__attribute__((cleanup(listing_release))) struct listing listing = {
		.service = service,
		.target = {.forge = round->forge,
			   .repo = candidate->repo,
			   .cancel = service->stopping},
		.repository = candidate->id,
		.is_settled = true,
	};
	if (rate_limit_adopt(service, &listing.target, err) < 0 ||
	    STORE_READ(service->store, err, load_known(db, &listing, err)) < 0)
		return -1;
	const char *tag = candidate->listed_at ? json_text(listing.row, "listing_tag") : NULL;
	if (forge_list_pulls(&listing.target,
			     (struct forge_pull_query){.open_only = true, .tag = tag},
			     &listing.open, err) < 0) {
		rate_limit_share(service, &listing.target);
		return -1;
	}
	int status = listing.open.unchanged ? 0 : compare(&listing, err);
	service_wake(service);
	if (!listing.open.unchanged)
		tag = listing.is_settled ? listing.open.tag : NULL;
	if (status < 0 ||
	    STORE_WRITE(service->store, err,
			db_exec(db,
				"UPDATE repositories SET listed_at = $2, listing_tag = $3 WHERE id "
				"= $1",
				ARGS(listing.repository, clock_wall_ms(), tag), err)) < 0)
		return -1;
	return find_merge_groups(&listing, err);
}

/* A repository that is new since the last round was connected no earlier than that. */
static int add_candidate(struct db *db, struct round *round, struct forge_repo repo,
			 struct error *err)
{
	const char *forge = forge_name(round->forge);
	if (publish_excludes(round->service->settings->watch.json, repo.name))
		return repository_disconnect(db, forge, repo.id, err);
	struct candidate candidate = {.repo = repo};
	if (repository_ensure(&candidate.id, db, forge, repo.id, repo.name,
			      round->last_round ? round->last_round : clock_wall_ms(), err) < 0 ||
	    db_exec(db, "UPDATE repositories SET name = $2 WHERE id = $1 AND name <> $2",
		    ARGS(candidate.id, repo.name), err) < 0 ||
	    db_integer(&candidate.listed_at, db, "SELECT listed_at FROM repositories WHERE id = $1",
		       ARGS(candidate.id), err) < 0)
		return -1;
	vec_push(&round->candidates, candidate);
	return 0;
}

static int add_candidates(struct db *db, struct round *round, struct error *err)
{
	vec_each (repo, &round->repos.repos)
		if (add_candidate(db, round, *repo, err) < 0)
			return -1;
	return 0;
}

/* The forge answers again, so what failed for want of it may now work. */
static int revive_stalled(const struct round *round, struct error *err)
{
	struct store *store = round->service->store;
	auto_json json_t *reviews = NULL;
	if (STORE_READ(store, err,
		       db_rows(&reviews, db,
			       "SELECT DISTINCT s.review_id FROM steps s JOIN repositories r ON "
			       "r.id = "
			       "s.repository_id WHERE r.forge = $1 AND s.state = 'failed' AND "
			       "s.transient > 0 AND (r.listed_at > 0 OR r.connected_at < $2)",
			       ARGS(forge_name(round->forge), INT64_MAX), err)) < 0)
		return -1;
	json_each (review, reviews) {
		int64_t id = json_int(review, "review_id");
		if (STORE_WRITE(store, err,
				review_lock(db, id, err) < 0 ? -1
							     : review_retry(db, id, true, err)) < 0)
			return -1;
	}
	service_wake(round->service);
	return 0;
}

/* Adds the active ones to `active`. Gives 1 when too much has changed to tell where. If the search
 * is refused, the owner's repositories only take their turns. */
static int search_owner(struct round *round, struct forge_repo repo, struct map *active,
			struct error *err)
{
	const struct forge_target target = {
		.forge = round->forge, .repo = repo, .cancel = round->service->stopping};
	auto_free char *account = forge_account(&target);
	if (text_equal(account, round->searching_account) &&
	    wait_for_fd(-1, 0, clock_now_ms() + SEARCH_SPACING_MS, target.cancel, err) < 0 &&
	    err->kind == ERR_CANCELLED)
		return -1;
	error_clear(err);
	free(round->searching_account);
	round->searching_account = STEAL(account);

	auto_strings strings names = {0};
	if (forge_find_active(&target, round->last_round - SEARCH_LAG_MS, &names, err) < 0) {
		if (err->kind == ERR_UNAVAILABLE || err->kind == ERR_CANCELLED)
			return -1;
		log_warning("searching beside %s: %s", repo.name, err->message);
	}
	bool overflowed = err->kind == ERR_LIMIT;
	error_clear(err);
	vec_each (name, &names)
		map_insert(active, *name, strlen(*name));
	return overflowed;
}

static int mark_active(struct round *round, struct error *err)
{
	auto_map struct map searched = {0}; /* by owner; with a value where all are due */
	auto_map struct map active = {0};
	vec_each (candidate, &round->candidates) {
		const char *name = candidate->repo.name;
		auto_free char *owner = path_parent(name);
		if (!map_find(&searched, owner, strlen(owner))) {
			int all = search_owner(round, candidate->repo, &active, err);
			if (all < 0)
				return -1;
			map_put(&searched, owner, all ? candidate : NULL);
		}
		candidate->is_due =
			map_get(&searched, owner) || map_find(&active, name, strlen(name));
	}
	return 0;
}

static int compare_turns(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;
	if (first->is_due != second->is_due)
		return first->is_due ? -1 : 1;
	return (first->listed_at > second->listed_at) - (first->listed_at < second->listed_at);
}

/* Leaves the candidates that are to be listed now. */
static int ration(struct round *round, struct error *err)
{
	if (!forge_is_rationed(round->forge) || round->candidates.len <= FEW_REPOSITORIES)
		return 0;
	if (round->last_round && mark_active(round, err) < 0)
		return -1;
	vec_sort(&round->candidates, compare_turns);
	int64_t interval_ms = round->service->settings->workflow.catch_up_seconds * MS_A_SECOND;
	size_t count = forge_quota_is_low(round->forge)
			       ? 0
			       : (size_t)MAX_OF(1, QUIET_PER_HOUR * MIN_OF(interval_ms, HOUR_MS) /
							   HOUR_MS);
	vec_each (candidate, &round->candidates)
		count += candidate->is_due;
	round->candidates.len = MIN_OF(round->candidates.len, count);
	return 0;
}

static int run_round(const struct service *service, struct forge *forge, int64_t last_round,
		     struct error *err)
{
	auto_secret_scope struct secret_scope scope;
	secret_scope_open(&scope, AUDIT_SERVICE_CHAIN, "catching up");
	__attribute__((cleanup(round_release))) struct round round = {
		.service = service, .forge = forge, .last_round = last_round};
	if (rate_limit_adopt(service, &(struct forge_target){.forge = forge}, err) < 0 ||
	    forge_list_repos(forge, service->stopping, &round.repos, err) < 0 ||
	    STORE_WRITE(service->store, err, add_candidates(db, &round, err)) < 0 ||
	    revive_stalled(&round, err) < 0 || ration(&round, err) < 0)
		return -1;
	vec_each (candidate, &round.candidates) {
		if (catch_up_repository(&round, candidate, err) >= 0)
			continue;
		/* A rate limit is left to live reviews. */
		if (err->retry_after_ms || cancel_requested(service->stopping))
			return -1;
		log_warning("catching up on %s: %s", candidate->repo.name, err->message);
		error_clear(err);
	}
	return 0;
}

int catch_up(const struct service *service, struct forge *forge, bool now, struct error *err)
{
	auto_free char *duty = xformat("catch up on %s", forge_name(forge));
	int64_t last_round = 0, began = clock_wall_ms();
	int taken = STORE_WRITE(
		service->store, err,
		duty_take(&last_round, db, duty,
			  service->settings->workflow.catch_up_seconds * MS_A_SECOND, now, err));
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

/* Whether each watched repository is really gated, and really tells us of its pushes. */
#include "base/clock.h"
#include "base/text.h"
#include "server/doctor/doctor.h"
#include "server/forge/setup.h"
#include "server/review/publish/conduct.h"
#include "server/review/publish/publish.h"
#include "server/settings/layers.h"
#include "server/settings/remote.h"
#include "server/store/location.h"

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

/* Gives 1 where gating is off. */
static int examine_branch(const struct doctor *doctor, const struct forge_target *target,
			  const char *branch, struct forge_health *health, struct error *err)
{
	auto_json json_t *own = NULL;
	if (remote_settings_read(&own, target, branch, err) < 0)
		return -1;
	auto_json json_t *layers = layers_for_repository(
		doctor->settings, forge_name(target->forge), target->repo.name);
	auto_json json_t *merged = layers_merge(doctor->settings, layers, own, NULL);
	struct conduct conduct = conduct_read(layers, merged);
	if (conduct.gating && conduct.shadow) {
		health_warn(health, "set `shadow: false`, or require no check of Bulkhead's",
			    "%s: the gate on %s is not in force: in shadow mode no check is set",
			    target->repo.name, branch);
		return 0;
	}
	if (forge_check_gate(target, &(struct forge_gate){branch, conduct.gating}, health, err) < 0)
		return -1;
	return !conduct.gating;
}

/* Gives 1 where gating is off on the default branch. `others` has branches for keys. */
static int examine_gate(const struct doctor *doctor, const struct forge_target *target,
			json_t *others, struct forge_health *health, struct error *err)
{
	auto_free char *branch = NULL;
	if (forge_check_repo(target, &branch, health, err) < 0)
		return -1;
	if (!branch)
		return 0;
	int is_off = examine_branch(doctor, target, branch, health, err);
	if (is_off < 0)
		return -1;
	size_t first = health->notes.len;
	const char *other;
	json_t *unused;
	json_object_foreach (others, other, unused)
		if (!text_equal(other, branch) &&
		    examine_branch(doctor, target, other, health, err) < 0) {
			if (err->kind != ERR_NOT_FOUND)
				return -1;
			error_clear(err); /* deleted since */
		}
	/* A feature branch inherits the settings, and may be open on purpose. */
	for (size_t i = first; i < health->notes.len; i++)
		if (health->notes.items[i].level == FORGE_HEALTH_FAILURE)
			health->notes.items[i].level = FORGE_HEALTH_WARNING;
	return is_off;
}

/* By repository, the branches that open pull requests go to and none comes from. */
static json_t *load_targets(struct store *store, const struct forge *forge)
{
	auto_error struct error err = {0};
	auto_json json_t *rows = NULL;
	if (!store || STORE_READ(store, &err,
				 db_rows(&rows, db,
					 "SELECT r.name, v.pull_json FROM reviews v JOIN "
					 "repositories r ON r.id = v.repository_id"
					 " WHERE r.forge = $1 AND v.state NOT IN ('closed', "
					 "'merged') ORDER BY v.id",
					 ARGS(forge_name(forge)), &err)) < 0)
		return NULL;
	json_t *targets = json_object();
	json_each (row, rows) {
		const char *name = json_text(row, "name");
		if (!json_object_get(targets, name))
			json_object_set_new(targets, name, json_object());
		json_object_set_new(json_object_get(targets, name),
				    json_text(row, "pull.target_branch"), json_null());
	}
	json_each (row, rows)
		if (!json_flag(row, "pull.from_fork"))
			json_object_del(json_object_get(targets, json_text(row, "name")),
					json_text(row, "pull.source_branch"));
	return targets;
}

static void examine_gates(const struct doctor *doctor, struct store *store, struct forge *forge,
			  struct forge_health *health)
{
	auto_json json_t *targets = load_targets(store, forge);
	auto_forge_repos struct forge_repos list = {0};
	auto_error struct error err = {0};
	size_t ungated = 0;
	if (forge_list_repos(forge, NULL, &list, &err) < 0)
		return; /* as the forge's own check has said */
	vec_each (repo, &list.repos) {
		if (publish_excludes(doctor->settings->watch.json, repo->name))
			continue;
		if (forge_quota_is_low(forge) || err.retry_after_ms) {
			health_warn(
				health,
				"narrow `watch` in a copy of the settings, and run this again",
				"the gates from %s on were not read, to keep the quota for reviews",
				repo->name);
			break;
		}
		error_clear(&err);
		struct forge_target target = {.forge = forge, .repo = *repo};
		int is_off = examine_gate(doctor, &target, json_object_get(targets, repo->name),
					  health, &err);
		ungated += is_off > 0;
		if (is_off < 0)
			health_warn(health, "mend that, and run this again",
				    "%s: cannot tell whether its gate is in force: %s", repo->name,
				    err.message);
	}
	if (ungated)
		health_ok(health,
			  "gating is off on the default branch of %zu of the watched repositories",
			  ungated);
}

static void examine_deliveries(struct store *store, struct forge *forge,
			       struct forge_health *health)
{
	auto_error struct error err = {0};
	auto_json json_t *silent = NULL;
	if (STORE_READ(
		    store, &err,
		    db_rows(&silent, db,
			    "SELECT DISTINCT r.name FROM scans c JOIN reviews v ON v.id = "
			    "c.review_id"
			    " JOIN repositories r ON r.id = v.repository_id"
			    " WHERE r.forge = $1 AND c.cause = 'missed' AND c.started_at > $2"
			    " AND r.name NOT IN (SELECT repository FROM deliveries WHERE forge = $1"
			    "  AND repository IS NOT NULL AND received_at > $2) ORDER BY r.name",
			    ARGS(forge_name(forge), clock_wall_ms() - 7 * DAY_MS), &err)) < 0)
		return;
	json_each (repository, silent)
		health_warn(
			health,
			"run `bulkhead init` again, and check that the forge can reach Bulkhead",
			"%s: catching up found pushes this week, and no webhook arrived",
			json_text(repository, "name"));
}

void examine_repositories(const struct doctor *doctor, struct forge *forge,
			  struct forge_health *health)
{
	auto_error struct error err = {0}; /* examine_database tells of it */
	CLEANUP(store_free) struct store *store = NULL;
	bool has_store = store_from_settings(&store, doctor->settings, doctor->vault, &err) >= 0 &&
			 store_check_current(store, &err) >= 0;
	examine_gates(doctor, has_store ? store : NULL, forge, health);
	if (has_store)
		examine_deliveries(store, forge, health);
}

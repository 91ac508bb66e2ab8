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

static int examine_gate(const struct doctor *doctor, const struct forge_target *target,
			size_t *ungated, struct forge_health *health, struct error *err)
{
	auto_free char *branch = NULL;
	auto_json json_t *own = NULL;
	if (forge_check_repo(target, &branch, health, err) < 0 ||
	    (branch && remote_settings_read(&own, target, branch, err) < 0))
		return -1;
	if (!branch)
		return 0;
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
	*ungated += !conduct.gating;
	return forge_check_gate(target, &(struct forge_gate){branch, conduct.gating}, health, err);
}

static void examine_gates(const struct doctor *doctor, struct forge *forge,
			  struct forge_health *health)
{
	auto_forge_repos struct forge_repos list = {0};
	auto_error struct error err = {0};
	size_t ungated = 0;
	if (forge_list_repos(forge, NULL, &list, &err) < 0)
		return; /* as the forge's own check has said */
	vec_each (repo, &list.repos) {
		if (publish_excludes(doctor->settings, repo->name))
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
		if (examine_gate(doctor, &target, &ungated, health, &err) < 0)
			health_warn(health, "mend that, and run this again",
				    "%s: cannot tell whether its gate is in force: %s", repo->name,
				    err.message);
	}
	if (ungated)
		health_ok(health, "gating is off in %zu of the watched repositories", ungated);
}

static void examine_deliveries(const struct doctor *doctor, struct forge *forge,
			       struct forge_health *health)
{
	auto_error struct error err = {0}; /* examine_database tells of it */
	CLEANUP(store_free) struct store *store = NULL;
	auto_json json_t *silent = NULL;
	if (store_from_settings(&store, doctor->settings, doctor->vault, &err) < 0 ||
	    store_check_current(store, &err) < 0 ||
	    STORE_READ(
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
	examine_gates(doctor, forge, health);
	examine_deliveries(doctor, forge, health);
}

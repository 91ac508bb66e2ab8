/* Commit statuses, and the branch rules that require them. A rule may count every status, so that
 * any of ours either blocks a merge or stands in for a test that has not reported. */
#include <fnmatch.h>

#include "base/text.h"
#include "server/forge/gitea/gitea.h"
#include "server/forge/setup_parts.h"

/* Older ones ignore a required status that is absent. */
#define OLDEST_GATING_RELEASE "1.21.6"

struct requirements {
	bool any;
	bool for_commit, for_branch; /* by a pattern that nothing else would meet */
	bool for_branch_alone;       /* and by one that another branch's status does not meet */
};

static bool singles_out(const struct forge *forge, const char *pattern, const char *name)
{
	return strstr(pattern, forge->check_name) && fnmatch(pattern, name, 0) == 0;
}

static int read_requirements(target_ref target, const char *branch, struct requirements *out,
			     struct error *err)
{
	auto_free char *path = api_branch_path(target, branch);
	auto_free char *name = forge_branch_check_name(target->forge, branch);
	auto_json json_t *described = NULL;
	if (api_get_if_shown(target, path, &described, err) < 0)
		return -1;
	out->any = json_flag(described, "enable_status_check");
	if (!out->any)
		return 0;
	json_each (context, json_at(described, "status_check_contexts")) {
		const char *pattern = json_is_string(context) ? json_string_value(context) : "";
		if (singles_out(target->forge, pattern, target->forge->check_name))
			out->for_commit = true;
		else if (singles_out(target->forge, pattern, name))
			out->for_branch = true;
		out->for_branch_alone |= text_equal(pattern, name);
	}
	return 0;
}

/* A status cannot be deleted. One that still blocks from when we gated is made to pass, unless it
 * would then meet the rule all alone. */
static int must_release(target_ref target, const char *commit, bool is_ruled, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/commits/%s/status", commit);
	auto_json json_t *combined = NULL;
	if (api_get_if_shown(target, path, &combined, err) < 0)
		return -1;
	bool blocks = false, has_others = false;
	json_each (status, json_at(combined, "statuses")) {
		const char *name = json_text_or(status, "context", "");
		if (text_equal(name, target->forge->check_name))
			blocks = !text_equal(json_text(status, "status"), "success");
		has_others |= !text_starts_with(name, target->forge->check_name);
	}
	return blocks && (has_others || !is_ruled);
}

int gitea_set_check(target_ref target, const struct forge_check *check, struct error *err)
{
	struct requirements found = {0};
	if (read_requirements(target, check->branch, &found, err) < 0)
		return -1;
	int for_commit = found.for_commit || (check->for_commit.gating && !check->presumed);
	if (!for_commit && !check->presumed)
		for_commit = must_release(target, check->commit, found.any, err);
	if (for_commit < 0)
		return -1;
	return dialect_send_checks(target, check, dialect_set_status, for_commit, found.for_branch,
				   err);
}

int gitea_check_gate(target_ref target, const struct forge_gate *gate, struct forge_health *health,
		     struct error *err)
{
	struct requirements found = {0};
	auto_json json_t *release = NULL;
	if (read_requirements(target, gate->branch, &found, err) < 0 ||
	    (gate->enabled && api_get(target, "/version", &release, err) < 0))
		return -1;
	if (gate->enabled &&
	    strverscmp(json_text_or(release, "version", ""), OLDEST_GATING_RELEASE) < 0)
		health_gate(
			health, FORGE_HEALTH_FAILURE, target, gate,
			"upgrade Gitea to " OLDEST_GATING_RELEASE " or later",
			"is not in force: this release merges while a required check is absent");
	else if (health_check_required(target, gate, found.for_commit || found.for_branch,
				       found.for_branch_alone, "the branch protection rule",
				       health))
		health_gate(health, FORGE_HEALTH_OK, target, gate, NULL,
			    "is in force; this forge lets anyone with write access set a check by "
			    "hand");
	return 0;
}

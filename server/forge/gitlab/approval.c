/* GitLab requires no status by name. What holds a merge while we are down is an approval rule that
 * names only us, or else a CI job that asks us. */
#include "base/text.h"
#include "server/forge/gitlab/gitlab.h"
#include "server/forge/setup_parts.h"
#include "server/forge/url.h"

static bool includes(const json_t *users, const char *id_path, int64_t id)
{
	json_each (user, users)
		if (json_int(user, id_path) == id)
			return true;
	return false;
}

static bool names_only(const json_t *rule, int64_t id)
{
	const json_t *approvers = json_at(rule, "eligible_approvers");
	return json_int(rule, "approvals_required") == 1 && json_array_size(approvers) == 1 &&
	       includes(approvers, "id", id);
}

/* GitLab takes a rule as met when too few may approve in it. An author may not, nor in some
 * projects a committer, and anyone can commit under our email address. */
static bool is_waived(const json_t *rule, int64_t id)
{
	const json_t *users = json_at(rule, "users");
	return json_array_size(users) == 1 && includes(users, "id", id) &&
	       json_int(rule, "approvals_required") >
		       (int64_t)json_array_size(json_at(rule, "eligible_approvers"));
}

/* An approval counts in every rule that admits the account, and must not replace a person's. */
static bool would_count_as_person(const json_t *rule, int64_t id)
{
	const json_t *given = json_at(rule, "approved_by");
	int64_t others = (int64_t)json_array_size(given) - includes(given, "id", id);
	return !names_only(rule, id) && !is_waived(rule, id) &&
	       others < json_int(rule, "approvals_required") &&
	       (text_equal(json_text(rule, "rule_type"), "any_approver") ||
		includes(json_at(rule, "eligible_approvers"), "id", id));
}

static int send_approval(target_ref target, const char *commit, bool approves, struct error *err)
{
	auto_free char *path = api_pull_path(target, approves ? "/approve" : "/unapprove");
	json_t *body = approves ? json_pack("{ss}", "sha", commit) : json_object();
	if (api_write(target, "POST", path, body, NULL, err) == 0)
		return 0;
	/* A push came first: it has a review of its own coming, or has reset the approval. */
	if (err->kind != (approves ? ERR_CONFLICT : ERR_NOT_FOUND))
		return -1;
	error_clear(err);
	return 0;
}

int gitlab_set_approval(target_ref target, const json_t *request, const struct forge_check *check,
			bool *waived, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/approval_state");
	auto_json json_t *state = NULL;
	int64_t self_id = 0;
	if (api_get_if_shown(target, path, &state, err) < 0 ||
	    forge_self_id(target, &self_id, err) < 0)
		return -1;
	bool awaited = false, too_early = false, given = false;
	json_each (rule, json_at(state, "rules")) {
		awaited |= names_only(rule, self_id);
		*waived |= is_waived(rule, self_id);
		too_early |= would_count_as_person(rule, self_id);
		given |= includes(json_at(rule, "approved_by"), "id", self_id);
	}
	/* Without such a rule, an approval of this account is a person's own. */
	if (!awaited || !text_equal(json_text(request, "state"), "opened"))
		return awaited;
	bool approves = forge_verdict_passes(&check->for_branch) && !too_early;
	if (approves != given && send_approval(target, check->commit, approves, err) < 0)
		return -1;
	return 1;
}

static bool covers(const json_t *rule, const char *branch)
{
	const json_t *branches = json_at(rule, "protected_branches");
	json_each (pattern, branches)
		if (glob_matches(json_text_or(pattern, "name", ""), branch))
			return true;
	return !json_array_size(branches);
}

static int has_approval_rule(target_ref target, const char *branch, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/approval_rules?per_page=100");
	auto_json json_t *rules = NULL;
	int64_t self_id = 0;
	if (api_get_if_shown(target, path, &rules, err) < 0 ||
	    forge_self_id(target, &self_id, err) < 0)
		return -1;
	json_each (rule, rules)
		if (names_only(rule, self_id) && covers(rule, branch))
			return 1;
	return 0;
}

static int check_approval_settings(target_ref target, const struct forge_gate *gate,
				   struct forge_health *health, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/approvals");
	auto_json json_t *settings = NULL;
	if (api_get(target, path, &settings, err) < 0)
		return -1;
	if (!json_flag(settings, "reset_approvals_on_push"))
		health_gate(
			health, FORGE_HEALTH_FAILURE, target, gate,
			"under Settings, Merge requests, choose \"Remove all approvals\" when a "
			"commit is added",
			"is not in force: Bulkhead's approval outlasts a push");
	else if (!json_flag(settings, "disable_overriding_approvers_per_merge_request"))
		health_gate(
			health, FORGE_HEALTH_WARNING, target, gate,
			"under Settings, Merge requests, choose \"Prevent editing approval rules "
			"in merge requests\"",
			"has a gap: an author can remove the approval rule");
	else if (json_flag(settings, "merge_requests_disable_committers_approval"))
		health_gate(
			health, FORGE_HEALTH_WARNING, target, gate,
			"under Settings, Merge requests, clear \"Prevent approvals by users who "
			"add commits\"",
			"has a gap: a commit under Bulkhead's email address waives the approval "
			"rule");
	else
		health_gate(health, FORGE_HEALTH_OK, target, gate, NULL,
			    "is in force, by an approval rule");
	return 0;
}

static int check_job(target_ref target, const struct forge_gate *gate, struct forge_health *health,
		     struct error *err)
{
	auto_free char *branch = url_escape(gate->branch, "");
	auto_free char *lint_path = api_repo_path(target, "/ci/lint?content_ref=%s", branch);
	auto_free char *project_path = api_repo_path(target, "%s", "");
	auto_free char *asked = xformat("/verdicts/%s/", target->forge->name);
	auto_json json_t *pipeline = NULL;
	auto_json json_t *project = NULL;
	if (api_get_if_shown(target, lint_path, &pipeline, err) < 0 ||
	    api_get(target, project_path, &project, err) < 0)
		return -1;
	if (!strstr(json_text_or(pipeline, "merged_yaml", ""), asked))
		health_gate(health, FORGE_HEALTH_FAILURE, target, gate,
			    "add an approval rule that needs 1 approval, from Bulkhead's account "
			    "alone, or on Free the "
			    "CI job of docs/forges/gitlab.md",
			    "is not in force: no approval rule and no CI job waits for Bulkhead");
	else if (!json_flag(project, "only_allow_merge_if_pipeline_succeeds") ||
		 json_flag(project, "allow_merge_on_skipped_pipeline"))
		health_gate(health, FORGE_HEALTH_FAILURE, target, gate,
			    "under Settings, Merge requests, choose \"Pipelines must succeed\" and "
			    "clear \"Skipped pipelines are considered successful\"",
			    "is not in force: a merge does not wait for the CI job");
	else
		health_gate(
			health, FORGE_HEALTH_WARNING, target, gate,
			"on Premium or Ultimate, add an approval rule that names only Bulkhead's "
			"account",
			"is in force by a CI job, which an author or a fork can edit out, and "
			"which does not run again for a new target branch");
	return 0;
}

int gitlab_check_gate(target_ref target, const struct forge_gate *gate, struct forge_health *health,
		      struct error *err)
{
	int has_rule = has_approval_rule(target, gate->branch, err);
	if (has_rule < 0)
		return -1;
	if (gate->enabled)
		return (has_rule ? check_approval_settings : check_job)(target, gate, health, err);
	if (has_rule)
		health_gate(
			health, FORGE_HEALTH_WARNING, target, gate,
			"set gate.enabled, or remove the approval rule",
			"is off, but a rule requires Bulkhead's approval, which is always given");
	return 0;
}

#include "base/text.h"
#include "server/forge/github/dialect.h"
#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"
#include "server/forge/url.h"

static const char *hook_trouble(const json_t *hook)
{
	const char *status = json_text(hook, "alert_status");
	if (text_equal(status, "disabled"))
		return "was disabled after repeated failures";
	if (text_equal(status, "temporarily_disabled"))
		return "is paused after failures";
	if (!json_flag(hook, "merge_requests_events") || !json_flag(hook, "note_events"))
		return "does not send both merge request events and comments";
	return NULL;
}

static int can_write(target_ref target, bool *out, struct error *err)
{
	struct forge_user self = {0};
	enum forge_access access = FORGE_ACCESS_NONE;
	if (forge_self_id(target, &self.id, err) < 0 ||
	    forge_get_access(target, &self, &access, err) < 0)
		return -1;
	*out = access >= FORGE_ACCESS_WRITE;
	return 0;
}

static void check_token(target_ref target, struct forge_health *health)
{
	auto_json json_t *token = NULL;
	auto_error struct error unknown = {0}; /* before GitLab 15.5, or for an OAuth token */
	if (api_get(target, "/personal_access_tokens/self", &token, &unknown) < 0)
		return;
	if (!json_contains_text(json_at(token, "scopes"), "api"))
		health_fail(health, "make a token with the scope `api`", "the token cannot post");
	auto_free char *midnight = xformat("%sT00:00:00Z", json_text_or(token, "expires_at", ""));
	health_check_expiry(health, payload_time(midnight));
}

int gitlab_check_health(target_ref target, struct forge_health *health, struct error *err)
{
	static const struct repo_checks checks = {can_write, hook_trouble, "/groups"};
	auto_api_call struct api_call login = {0};
	if (health_check_login(target, &login, health, err) < 0)
		return -1;
	check_token(target, health);
	return health_check_repos(target, &checks, health, err);
}

static int hook_each_project(target_ref target, const char *group_path, json_t *hook, size_t *count,
			     struct error *err)
{
	auto_free char *path = xformat("%s/projects", group_path);
	auto_api_pages struct api_pages pages = {
		.target = target,
		.path = path,
		.query = "include_subgroups=true&with_shared=false&archived=false"};
	auto_forge_repos struct forge_repos projects = {0};
	if (dialect_add_repos(&pages, &projects, err) < 0)
		return -1;
	vec_each (project, &projects.repos) {
		auto_free char *hooks = xformat("/projects/%" PRId64 "/hooks", project->id);
		if (hook_put(target, hooks, hook, "PUT", err) < 0)
			return error_wrap(err, "%s", project->name);
	}
	*count = projects.repos.len;
	return 0;
}

/* Without a paid plan a group's hook is accepted, and never sent. gitlab.com keeps the plan with
 * the top group; elsewhere it is the licence's, which only administrators see. */
static int is_known_to_pay(target_ref target, const char *group, struct error *err)
{
	static const char *const paid[] = {"premium", "ultimate", "silver", "gold", "opensource"};
	auto_free char *top = xformat("/namespaces/%.*s", (int)strcspn(group, "/"), group);
	const char *const paths[] = {top, "/license"};
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		auto_json json_t *holder = NULL;
		if (api_get_if_shown(target, paths[i], &holder, err) < 0)
			return -1;
		if (text_index(json_text_or(holder, "plan", ""), paid, COUNT_OF(paid)) >= 0 &&
		    !json_flag(holder, "expired") && !json_flag(holder, "trial"))
			return 1;
	}
	return 0;
}

static int hook_group(target_ref target, const char *name, const char *path, json_t *hook,
		      char **outcome, struct error *err)
{
	auto_free char *hooks = xformat("%s/hooks", path);
	int pays = is_known_to_pay(target, name, err);
	if (pays < 0)
		return -1;
	if (pays && hook_put(target, hooks, hook, "PUT", err) == 0) {
		*outcome = xformat("Registered the webhook of %s, for its present and future "
				   "projects and subgroups.",
				   name);
		return 0;
	}
	/* Only a group's owners may set its hooks. */
	if (pays && err->kind != ERR_NOT_FOUND && err->kind != ERR_DENIED)
		return -1;
	error_clear(err);
	size_t count = 0;
	if (hook_each_project(target, path, hook, &count, err) < 0)
		return -1;
	*outcome = xformat("A group webhook needs the Owner role and a paid plan that this token "
			   "can see, so each of "
			   "the %zu projects in %s and its subgroups got its own. Run this again "
			   "after adding a project.",
			   count, name);
	return 0;
}

int gitlab_register_hook(target_ref target, const struct hook_order *order, char **outcome,
			 struct error *err)
{
	const char *secret_key =
		text_starts_with(order->secret, "whsec_") ? "signing_token" : "token";
	auto_json json_t *hook =
		json_pack("{ss ss sb sb sb sb}", "url", order->url, secret_key, order->secret,
			  "merge_requests_events", true, "note_events", true, "push_events", false,
			  "enable_ssl_verification", true);
	auto_free char *name = url_escape(order->owner, "");
	auto_free char *group = xformat("/groups/%s", name);
	if (api_write(target, "GET", group, NULL, NULL, err) == 0)
		return hook_group(target, order->owner, group, hook, outcome, err);
	if (err->kind != ERR_NOT_FOUND || !strchr(order->owner, '/'))
		return -1;
	error_clear(err);
	auto_free char *project = xformat("/projects/%s/hooks", name);
	if (hook_put(target, project, hook, "PUT", err) < 0)
		return -1;
	*outcome = hook_outcome(order->owner);
	return 0;
}

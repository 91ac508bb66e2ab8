#include "server/forge/setup_parts.h"

static const char *hook_trouble(const json_t *hook)
{
	return json_flag(hook, "active") ? NULL : "is switched off";
}

int gitea_check_health(target_ref target, struct forge_health *health, struct error *err)
{
	static const struct repo_checks checks = {health_can_push, hook_trouble, "/orgs"};
	auto_api_call struct api_call login = {0};
	if (health_check_login(target, &login, health, err) < 0)
		return -1;
	return health_check_repos(target, &checks, health, err);
}

int gitea_register_hook(target_ref target, const struct hook_order *order, char **outcome,
			struct error *err)
{
	/* "pull_request" includes every event about one; some releases want its comments named too.
	 */
	auto_json json_t *hook =
		json_pack("{ss sb s[ss] s{ss ss ss}}", "type", "gitea", "active", true, "events",
			  "pull_request", "pull_request_comment", "config", "url", order->url,
			  "content_type", "json", "secret", order->secret);
	auto_free char *path = hook_path_of_owner(order->owner);
	/* Editing a hook leaves its secret as it was. */
	if (hook_put(target, path, hook, NULL, err) < 0)
		return -1;
	*outcome = hook_outcome(order->owner);
	return 0;
}

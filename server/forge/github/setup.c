#include "base/log.h"
#include "base/text.h"
#include "server/forge/github/app.h"
#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"
#include "server/forge/url.h"

static const struct {
	const char *name, *level;
	const char *without; /* what is lost without it; NULL when nothing works */
} permissions[] = {
	{"contents", "read", NULL},
	{"pull_requests", "write", NULL},
	{"checks", "write", NULL},
	{"issues", "read", "commands in comments are not heard"},
	{"merge_queues", "read", "a merge queue waits for the check in vain"},
};

/* An App that can write checks gets their re-run events unasked. */
static const char *const events[] = {"pull_request",
				     "pull_request_review",
				     "pull_request_review_comment",
				     "pull_request_review_thread",
				     "issue_comment",
				     "merge_group"};

static json_t *event_names(void)
{
	json_t *names = json_array();
	for (size_t i = 0; i < COUNT_OF(events); i++)
		json_array_append_new(names, json_string(events[i]));
	return names;
}

json_t *github_app_manifest(const char *app_name, const char *hook_url, const char *redirect_url)
{
	json_t *wanted = json_pack("{ss}", "metadata", "read");
	for (size_t i = 0; i < COUNT_OF(permissions); i++)
		json_set_text(wanted, permissions[i].name, permissions[i].level);
	auto_free char *hooks = path_parent(hook_url);
	auto_free char *home = path_parent(hooks);
	return json_pack("{so ss s{ss} ss sb so so}", "name", json_clean_string(app_name), "url",
			 home, "hook_attributes", "url", hook_url, "redirect_url", redirect_url,
			 "public", false, "default_permissions", wanted, "default_events",
			 event_names());
}

char *github_app_form_url(const struct forge *forge, const char *organisation, const char *state)
{
	auto_free char *name = url_escape(organisation ? organisation : "", "");
	return xformat("%s%s%s/settings/apps/new?state=%s", forge->url,
		       organisation ? "/organizations/" : "", name, state);
}

int github_app_convert(struct forge *forge, const char *code, json_t **app, struct error *err)
{
	auto_free char *escaped = url_escape(code, "");
	log_hide(escaped); /* until it is used, it is worth the App's key */
	auto_free char *path = xformat("/app-manifests/%s/conversions", escaped);
	auto_json json_t *nothing = json_object();
	auto_api_call struct api_call call = {
		.method = "POST", .path = path, .body = nothing, .token = ""};
	if (api_send(&(struct forge_target){.forge = forge}, &call, err) < 0)
		return error_wrap(err, "fetching the new App's key");
	if (json_int(call.reply, "id") <= 0 || !json_text(call.reply, "pem"))
		return error_set(err, ERR_INPUT, "GitHub sent no key for the new App");
	*app = STEAL(call.reply);
	return 0;
}

int github_register_hook(target_ref target, const struct hook_order *order, char **outcome,
			 struct error *err)
{
	auto_json json_t *config = json_pack("{ss ss ss}", "url", order->url, "content_type",
					     "json", "secret", order->secret);
	if (target->forge->app) {
		auto_api_call struct api_call call = {
			.method = "PATCH", .path = "/app/hook/config", .body = config};
		if (github_app_send(target, &call, err) < 0)
			return -1;
		*outcome = xformat("The App sends its events to %s.", order->url);
		return 0;
	}
	auto_json json_t *hook =
		json_pack("{sb so sO}", "active", true, "events", event_names(), "config", config);
	if (!strchr(order->owner, '/'))
		json_set_text(hook, "name", "web"); /* which only an organisation's needs */
	auto_free char *path = hook_path_of_owner(order->owner);
	if (hook_put(target, path, hook, "PATCH", err) < 0)
		return -1;
	*outcome = hook_outcome(order->owner);
	return 0;
}

static void check_installation(const json_t *installation, struct forge_health *health)
{
	static const char fix[] =
		"add it in the App's settings, and accept the change on the installation";
	const char *account = json_text_or(installation, "account.login", "?");
	if (json_text(installation, "suspended_at"))
		health_warn(health, "unsuspend it in the account's settings",
			    "the installation on %s is suspended", account);
	for (size_t i = 0; i < COUNT_OF(permissions); i++) {
		const char *name = permissions[i].name, *level = permissions[i].level;
		const char *granted = json_text(json_at(installation, "permissions"), name);
		if (text_equal(granted, "write") || text_equal(granted, level))
			continue;
		if (permissions[i].without)
			health_warn(health, fix, "%s has not granted %s: %s, so %s", account, name,
				    level, permissions[i].without);
		else
			health_fail(health, fix, "%s has not granted %s: %s", account, name, level);
	}
	if (!text_equal(json_text(installation, "permissions.contents"), "write"))
		health_ok(health,
			  "on %s, a fixed finding's thread is marked and stays open; resolving it "
			  "would take contents: write",
			  account);
}

static void check_deliveries(target_ref target, struct forge_health *health)
{
	auto_api_call struct api_call call = {.path = "/app/hook/deliveries?per_page=1"};
	auto_error struct error err = {0};
	if (github_app_send(target, &call, &err) < 0) {
		health_warn(health, "check that the App's webhook is active", "%s", err.message);
		return;
	}
	const json_t *latest = json_array_get(call.reply, 0);
	if (latest && json_int(latest, "status_code") / 100 != 2)
		health_warn(health,
			    "check that GitHub can reach Bulkhead, and that both have the same "
			    "webhook secret",
			    "the latest webhook failed: %s", json_text_or(latest, "status", "?"));
	else if (latest)
		health_ok(health, "the latest webhook was delivered");
}

static int check_app(target_ref target, struct forge_health *health, struct error *err)
{
	auto_api_call struct api_call app = {.path = "/app"};
	auto_api_call struct api_call installations = {.path = "/app/installations?per_page=100"};
	if (github_app_send(target, &app, err) < 0 ||
	    github_app_send(target, &installations, err) < 0)
		return -1;
	health_ok(health, "logged in to %s as the App %s", target->forge->url,
		  json_text_or(app.reply, "slug", "?"));
	health_check_clock(health, &app.response);
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (!json_contains_text(json_at(app.reply, "events"), events[i]))
			health_add(health, i == 0 ? FORGE_HEALTH_FAILURE : FORGE_HEALTH_WARNING,
				   "subscribe to it in the App's settings",
				   "the App does not receive the event %s", events[i]);
	if (!json_array_size(installations.reply))
		health_warn(health, "install it from its page on GitHub",
			    "the App is installed nowhere");
	json_each (installation, installations.reply)
		check_installation(installation, health);
	check_deliveries(target, health);
	return 0;
}

static const char *hook_trouble(const json_t *hook)
{
	if (!json_flag(hook, "active"))
		return "is switched off";
	return json_int(hook, "last_response.code") >= 300 ? "failed its latest delivery" : NULL;
}

int github_check_health(target_ref target, struct forge_health *health, struct error *err)
{
	static const struct repo_checks checks = {health_can_push, hook_trouble, "/orgs"};
	if (target->forge->app)
		return check_app(target, health, err);
	auto_api_call struct api_call login = {0};
	if (health_check_login(target, &login, health, err) < 0)
		return -1;
	health_check_expiry(health,
			    payload_time(rest_response_header(
				    &login.response, "github-authentication-token-expiration")));
	return health_check_repos(target, &checks, health, err);
}

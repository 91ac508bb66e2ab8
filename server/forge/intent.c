#include "server/forge/intent.h"

#include <ctype.h>

#include "base/log.h"
#include "base/text.h"
#include "server/forge/api.h"

#define MAX_LINKS_TRIED 3

typedef VEC(int64_t) issue_numbers;

static const char *body_of(const json_t *object)
{
	return json_text_or(object, "body", json_text(object, "description"));
}

static void add_number(issue_numbers *numbers, const char *digits)
{
	char *end = NULL;
	int64_t number = isdigit((unsigned char)*digits) ? strtoll(digits, &end, 10) : 0;
	if (number > 0 && number < INT32_MAX && !isalnum((unsigned char)*end))
		vec_push(numbers, number);
}

/* "#12" and an issue's address, but not "other/repository#12" or "&#12;". */
static void find_links(issue_numbers *numbers, target_ref target, const char *text)
{
	auto_free char *page = xformat("%s/%s/", forge_url(target->forge), target->repo.name);
	for (const char *at = text; at && *at && numbers->len < MAX_LINKS_TRIED; at++) {
		if (*at == '#' && (at == text || strchr(" \t\r\n([:,", at[-1])))
			add_number(numbers, at + 1);
		if (!text_starts_with(at, page))
			continue;
		const char *rest = at + strlen(page);
		rest += text_starts_with(rest, "-/") ? strlen("-/") : 0;
		if (text_starts_with(rest, "issues/"))
			add_number(numbers, rest + strlen("issues/"));
	}
}

static json_t *get_issue(target_ref target, int64_t number)
{
	auto_free char *path = api_repo_path(target, "/issues/%" PRId64, number);
	auto_error struct error err = {0};
	auto_api_call struct api_call call = {.path = path, .scope = API_SCOPE_ISSUES};
	if (api_send(target, &call, &err) == 0)
		return STEAL(call.reply);
	log_debug("reading a linked issue: %s", err.message);
	return NULL;
}

static void add_issue(json_t *intent, target_ref target)
{
	auto_vec issue_numbers numbers = {0};
	find_links(&numbers, target, json_text(intent, "title"));
	find_links(&numbers, target, json_text(intent, "description"));
	vec_each (number, &numbers) {
		auto_json json_t *issue = get_issue(target, *number);
		if (!issue || json_is_object(json_at(issue, "pull_request")) ||
		    json_flag(issue, "confidential"))
			continue;
		auto_free char *text =
			xformat("#%" PRId64 " %s\n%s", *number, json_text_or(issue, "title", ""),
				body_of(issue) ? body_of(issue) : "");
		json_set_text(intent, "issue", text);
		return;
	}
}

json_t *forge_read_intent(const struct forge_target *target, const struct forge_pull *pull,
			  bool trusted)
{
	json_t *intent = json_object();
	json_set_text(intent, "title", pull->title);
	auto_error struct error err = {0};
	auto_json json_t *object = NULL;
	auto_free char *path = api_pull_path(target, "");
	if (api_get(target, path, &object, &err) < 0)
		log_warning("the model goes without the description: %s", err.message);
	json_set_text(intent, "description", body_of(object));
	/* Only on GitHub can all who see the code see the issues too. */
	if (trusted || target->forge->driver == &github_driver)
		add_issue(intent, target);
	return intent;
}

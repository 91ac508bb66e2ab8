/* Makes one publishing call, as the workflow would, so that tests can publish any report.
 * Reads a JSON request on stdin and prints a JSON result. */
#include <signal.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "server/review/commands/commands.h"
#include "server/review/publish/markdown.h"
#include "server/review/report.h"

struct call {
	json_t *request, *result;
	int64_t saves;
};

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	const struct call *call = context;
	const json_t *secrets = json_at(call->request, "secrets");
	*out = xstrdup(json_string_value(json_object_get(secrets, reference + strlen("vault:"))));
	return *out ? 0 : error_set(err, ERR_NOT_FOUND, "no secret %s", reference);
}

static int load(void *context, json_t **state, struct error *err)
{
	const struct call *call = context;
	const char *path = json_text(call->request, "state");
	*state = NULL;
	if (access(path, F_OK) < 0)
		return 0;
	auto_buf struct buf text = BUF_INIT(64 * MIB);
	if (file_read(&text, path, err) < 0)
		return -1;
	return json_parse(state, text.data, text.len, err);
}

static int save(void *context, const json_t *state, struct error *err)
{
	struct call *call = context;
	if (++call->saves == json_int(call->request, "die_before_save"))
		(void)raise(SIGKILL);
	int64_t lost_at = json_int(call->request, "lose_lease_at_save");
	if (lost_at && call->saves >= lost_at)
		return error_set(err, ERR_CONFLICT, "the lease is lost");
	if (json_dump_file(state, json_text(call->request, "state"), JSON_COMPACT) < 0)
		return error_errno(err, "saving the state");
	return 0;
}

static void record(void *context, const char *type, const json_t *details)
{
	const struct call *call = context;
	json_t *event = json_deep_copy(details);
	json_set_text(event, "type", type);
	json_array_append_new(json_at(call->result, "events"), event);
}

static const char *find_header(void *headers, const char *name)
{
	const char *key;
	json_t *value;
	json_object_foreach ((json_t *)headers, key, value)
		if (strcasecmp(key, name) == 0)
			return json_string_value(value);
	return NULL;
}

static int run_comment(struct call *call, const struct publisher *publisher, struct error *err)
{
	const json_t *request = call->request;
	const char *body = json_text(request, "webhook.body");
	struct forge_webhook webhook = {
		.header = find_header,
		.context = json_at(request, "webhook.headers"),
		.body = body,
		.len = strlen(body),
	};
	auto_forge_event struct forge_event event = {0};
	enum comment_action action = COMMENT_ACTION_NONE;
	if (forge_read_webhook(publisher->target.forge, &webhook, &event, err) < 0)
		return -1;
	if (event.kind == FORGE_EVENT_COMMENT &&
	    comment_handle(publisher, &event, &action, err) < 0)
		return -1;
	static const char *const actions[] = {"none", "review", "cancel", "ask"};
	json_set_text(call->result, "action", actions[action]);
	return 0;
}

static int run_report(struct call *call, const struct publisher *publisher, struct error *err)
{
	auto_report struct report *report = NULL;
	if (report_from_json(&report, json_at(call->request, "report"), err) < 0)
		return -1;
	if (publisher)
		return publish_report(publisher, report, err);
	auto_buf struct buf page = BUF_INIT(64 * MIB);
	report_write_markdown(&page, report);
	json_set_text(call->result, "markdown", buf_text(&page));
	return 0;
}

/* Posts under our account and behind the ledger's back, as a stalled node would. */
static int run_post(const json_t *request, const struct publisher *publisher, struct error *err)
{
	struct forge_draft draft = {
		.path = "app.py", .line = 1, .body = json_text(request, "body")};
	if (!json_flag(request, "inline"))
		return forge_post_comment(&publisher->target, draft.body, NULL, err);
	return forge_post_review(&publisher->target, publisher->pull->head, "Late.", &draft, 1,
				 err);
}

static int dispatch(struct call *call, const struct publisher *publisher, struct error *err)
{
	static const char *const endings[] = {"failed", "superseded", "cancelled"};
	const json_t *request = call->request;
	const char *name = json_text(request, "call"), *commit = json_text(request, "commit");
	const char *reason = json_text(request, "reason"), *skipped = NULL;
	int ending = text_index(name, endings, COUNT_OF(endings));
	if (ending >= 0)
		return publish_abandon(publisher, commit, (enum publish_ending)ending, reason, err);
	if (text_equal(name, "report"))
		return run_report(call, publisher, err);
	if (text_equal(name, "comment"))
		return run_comment(call, publisher, err);
	if (text_equal(name, "post"))
		return run_post(request, publisher, err);
	if (text_equal(name, "refresh"))
		return publish_refresh(publisher, err);
	if (text_equal(name, "override"))
		return publish_override(publisher, "operator", reason, err);
	if (text_equal(name, "queue"))
		return publish_merge_queue(publisher, commit, err);
	int result = publish_begin(publisher, json_flag(request, "requested"), &skipped, err);
	json_set_text(call->result, "skipped", skipped);
	return result;
}

static int run(struct call *call, struct error *err)
{
	const json_t *request = call->request;
	if (text_equal(json_text(request, "call"), "markdown"))
		return run_report(call, NULL, err);

	CLEANUP(forge_set_free) struct forge_set *forges = NULL;
	struct forge_secrets secrets = {read_secret, call};
	if (forge_set_open(&forges, json_at(request, "forges"), secrets, err) < 0)
		return -1;
	auto_forge_pull struct forge_pull pull = {0};
	struct publisher publisher = {
		.target.forge = forge_find(forges, "main"),
		.target.repo = {json_int(request, "repo_id"), json_text(request, "repo")},
		.target.number = json_int(request, "number"),
		.pull = &pull,
		.store = {.context = call, .load = load, .save = save, .record = record},
		.operator_settings = json_at(request, "operator"),
		.settings = json_at(request, "settings"),
		.awaited = json_at(request, "awaited"),
		.generation = json_int(request, "generation"),
		.audit_head = json_text(request, "audit_head"),
		.muted = json_flag(request, "muted"),
	};
	if (forge_get_pull(&publisher.target, &pull, err) < 0)
		return -1;
	pull.head = json_text_or(request, "head", pull.head);
	return dispatch(call, &publisher, err);
}

int main(void)
{
	auto_json json_t *request = json_loadf(stdin, 0, NULL);
	auto_json json_t *result = json_pack("{s:[]}", "events");
	auto_error struct error err = {0};
	struct call call = {.request = request, .result = result};
	if (run(&call, &err) < 0) {
		json_set_text(result, "error", err.message);
		json_set_flag(result, "retry", err.kind == ERR_UNAVAILABLE);
	}
	return json_dumpf(result, stdout, 0) < 0;
}

/* Calls forge.h for the tests: one JSON request a line on stdin, one JSON answer a line on stdout.
 */
#include <pthread.h>
#include <strings.h>

#include "base/log.h"
#include "base/text.h"
#include "server/forge/setup.h"

static json_t *secrets;
static struct forge_set *set;

struct call {
	const json_t *args;
	struct forge_target target;
	json_t *result;
	struct error *err;
};

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	*out = xstrdup(json_text(secrets, reference + strlen("vault:")));
	return *out ? 0 : error_set(err, ERR_NOT_FOUND, "%s is not set", reference);
}

static int set_secrets(struct call *call)
{
	json_decref(secrets);
	secrets = json_incref(json_at(call->args, "secrets"));
	return 0;
}

static int open_forges(struct call *call)
{
	forge_set_free(STEAL(set));
	set_secrets(call);
	return forge_set_open(&set, json_at(call->args, "forges"),
			      (struct forge_secrets){.read = read_secret}, call->err);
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

/* The event also goes through its stored form. */
static int webhook(struct call *call)
{
	const char *body = json_text(call->args, "body");
	struct forge_webhook delivery = {find_header, json_at(call->args, "headers"), body,
					 strlen(body)};
	auto_forge_event struct forge_event event = {0}, restored = {0};
	if (forge_read_webhook(call->target.forge, &delivery, &event, call->err) < 0)
		return -1;
	auto_json json_t *stored = forge_event_to_json(&event);
	if (forge_event_from_json(&restored, stored, call->err) < 0)
		return -1;
	call->result = forge_event_to_json(&restored);
	return 0;
}

static int get_pull(struct call *call)
{
	auto_forge_pull struct forge_pull pull = {0};
	if (forge_get_pull(&call->target, &pull, call->err) < 0)
		return -1;
	call->result = forge_pull_to_json(&pull);
	return 0;
}

static int list_pulls(struct call *call)
{
	struct forge_pull_query query = {.open_only = json_flag(call->args, "open_only"),
					 .updated_since_ms = json_int(call->args, "since"),
					 .limit = (size_t)json_int(call->args, "limit")};
	auto_forge_pulls struct forge_pulls list = {0};
	int status = forge_list_pulls(&call->target, query, &list, call->err);
	call->result = json_array();
	vec_each (pull, &list.pulls)
		json_array_append_new(call->result, forge_pull_to_json(pull));
	return status;
}

static int list_repos(struct call *call)
{
	const char *name = json_text(call->args, "name");
	auto_forge_repos struct forge_repos list = {0};
	int status = name ? forge_find_repo(call->target.forge, name, &list, call->err)
			  : forge_list_repos(call->target.forge, NULL, &list, call->err);
	call->result = json_object();
	vec_each (repo, &list.repos)
		json_set_int(call->result, repo->name, repo->id);
	return status;
}

static int git_access(struct call *call)
{
	auto_forge_git_access struct forge_git_access access = {0};
	if (forge_git_access(&call->target, &access, call->err) < 0)
		return -1;
	auto_free char *logged = log_mask(access.token);
	call->result =
		json_pack("{ss ss ss ss? ss? ss? ss}", "url", access.url, "user", access.user,
			  "token", access.token, "ref", access.pull_ref, "proxy", access.proxy,
			  "ca_file", access.ca_file, "logged", logged);
	return 0;
}

static int who(struct call *call)
{
	static const char *const names[] = {"none", "read", "write", "admin"};
	struct forge_user user = {.id = json_int(call->args, "id"),
				  .login = json_text(call->args, "login")};
	enum forge_access access = FORGE_ACCESS_NONE;
	bool self = false;
	if (forge_is_self(&call->target, &user, &self, call->err) < 0 ||
	    (!self && forge_get_access(&call->target, &user, &access, call->err) < 0))
		return -1;
	call->result = json_string(self ? "self" : names[access]);
	return 0;
}

static int list_with(struct call *call, int (*read)(const struct forge_target *,
						    struct forge_comments *, struct error *))
{
	auto_forge_comments struct forge_comments list = {0};
	int status = read(&call->target, &list, call->err);
	call->result = json_array();
	__typeof__(list.comments) *shown =
		json_flag(call->args, "replies") ? (void *)&list.replies : &list.comments;
	vec_each (c, shown)
		json_array_append_new(call->result,
				      json_pack("{sI ss sb ss ss? ss? si sb sb ss?}", "id",
						(json_int_t)c->id, "body", c->body, "ours", c->ours,
						"url", c->url, "thread", c->thread, "path", c->path,
						"line", (int)c->line, "resolved", c->resolved,
						"resolved_by_us", c->resolved_by_us, "resolver",
						c->resolver.login));
	return status;
}

static int comments(struct call *call)
{
	return list_with(call, forge_list_comments);
}

static int threads(struct call *call)
{
	return list_with(call, forge_list_threads);
}

/* Posts, edits or deletes, by which of `id` and `body` are given. */
static int comment(struct call *call)
{
	int64_t id = json_int(call->args, "id");
	const char *body = json_text(call->args, "body");
	if (!body)
		return forge_delete_comment(&call->target, id, call->err);
	if (id)
		return forge_edit_comment(&call->target, id, body, call->err);
	int status = forge_post_comment(&call->target, body, &id, call->err);
	call->result = json_integer(id);
	return status;
}

static int change_thread(struct call *call)
{
	const json_t *args = call->args;
	struct forge_comment thread = {
		.id = json_int(args, "thread.id"),
		.thread = json_text(args, "thread.thread"),
		.path = json_text(args, "thread.path"),
		.line = (uint32_t)json_int(args, "thread.line"),
	};
	if (json_text(args, "body"))
		return forge_edit_thread(&call->target, &thread, json_text(args, "body"),
					 call->err);
	if (json_text(args, "reply"))
		return forge_reply(&call->target, &thread, json_text(args, "reply"), call->err);
	if (json_at(args, "resolved"))
		return forge_resolve_thread(&call->target, &thread, json_flag(args, "resolved"),
					    call->err);
	return forge_delete_thread(&call->target, &thread, call->err);
}

static struct forge_draft read_draft(const json_t *draft)
{
	return (struct forge_draft){
		.path = json_text(draft, "path"),
		.old_path = json_text(draft, "old_path"),
		.line = (uint32_t)json_int(draft, "line"),
		.old_line = (uint32_t)json_int(draft, "old_line"),
		.start_line = (uint32_t)json_int(draft, "start_line"),
		.body = json_text(draft, "body"),
	};
}

/* Gives the bodies of the rejected drafts. */
static int review(struct call *call)
{
	const json_t *given = json_at(call->args, "drafts");
	auto_vec VEC(struct forge_draft) drafts = {0};
	for (size_t i = 0; i < json_array_size(given); i++)
		vec_push(&drafts, read_draft(json_array_get(given, i)));
	int status = forge_post_review(&call->target, json_text(call->args, "commit"),
				       json_text(call->args, "body"), drafts.items, drafts.len,
				       call->err);
	call->result = json_array();
	vec_each (draft, &drafts)
		if (draft->rejected)
			json_array_append_new(call->result, json_string(draft->body));
	return status;
}

static int check(struct call *call)
{
	static const char *const names[] = {"queued",  "running", "success",
					    "failure", "neutral", "skipped"};
	struct forge_verdict verdict = {
		.state = (enum forge_check_state)text_index(json_text(call->args, "state"), names,
							    COUNT_OF(names)),
		.gating = json_flag(call->args, "gating"),
		.title = json_text(call->args, "title"),
	};
	struct forge_check wanted = {
		.commit = json_text(call->args, "commit"),
		.branch = json_text_or(call->args, "branch", "main"),
		.for_commit = verdict,
		.for_branch = verdict,
		.summary = json_text(call->args, "summary"),
		.url = json_text(call->args, "url"),
	};
	return forge_set_check(&call->target, &wanted, call->err);
}

/* Makes the requests that catching up does. */
static int catch_up(struct call *call)
{
	static const char *const names[] = {".bulkhead.yml"};
	auto_forge_events struct forge_events events = {0};
	auto_strings strings active = {0};
	auto_free char *text = NULL;
	if (forge_list_events(&call->target, &events, call->err) < 0 ||
	    forge_list_merge_groups(&call->target, &events, call->err) < 0 ||
	    forge_find_active(&call->target, 0, &active, call->err) < 0)
		return -1;
	return forge_read_file(&call->target, "main", names, COUNT_OF(names), &text, call->err);
}

static int links(struct call *call)
{
	const char *commit = json_text(call->args, "commit");
	struct forge_draft draft = read_draft(call->args);
	auto_free char *file =
		forge_file_url(&call->target, commit, draft.path, draft.start_line, draft.line);
	auto_free char *commit_url = forge_commit_url(&call->target, commit);
	auto_free char *pull = forge_pull_url(&call->target);
	auto_free char *tag = forge_suggestion_tag(call->target.forge, &draft);
	call->result = json_pack("{ss ss ss ss?}", "file", file, "commit", commit_url, "pull", pull,
				 "suggestion", tag);
	return 0;
}

static int health(struct call *call)
{
	static const char *const levels[] = {"ok", "warning", "failure"};
	auto_forge_health struct forge_health found = {0};
	forge_check_health(call->target.forge, NULL, &found);
	call->result = json_array();
	vec_each (note, &found.notes)
		json_array_append_new(call->result, json_pack("[s s s?]", levels[note->level],
							      note->text, note->fix));
	return 0;
}

static int register_hook(struct call *call)
{
	auto_free char *outcome = NULL;
	return forge_register_hook(call->target.forge, json_text(call->args, "owner"),
				   json_text(call->args, "url"), &outcome, call->err);
}

static void *read_threads_alone(void *argument)
{
	return threads(argument) < 0 ? argument : NULL;
}

/* Lists the threads from several threads at once, with nothing cached yet. */
static int race(struct call *call)
{
	struct {
		pthread_t thread;
		struct call call;
		struct error err;
	} racers[8] = {0};
	for (size_t i = 0; i < COUNT_OF(racers); i++) {
		racers[i].call = (struct call){.target = call->target, .err = &racers[i].err};
		pthread_create(&racers[i].thread, NULL, read_threads_alone, &racers[i].call);
	}
	call->result = json_array();
	for (size_t i = 0; i < COUNT_OF(racers); i++) {
		void *failed = NULL;
		pthread_join(racers[i].thread, &failed);
		auto_json json_t *found = racers[i].call.result;
		json_array_append_new(call->result,
				      failed ? json_clean_string(racers[i].err.message)
					     : json_integer((json_int_t)json_array_size(found)));
		error_clear(&racers[i].err);
	}
	return 0;
}

static void *cancel_on_input(void *cancel)
{
	getchar();
	cancel_request(cancel);
	return NULL;
}

/* Reads the pull request, and cancels that when an empty line arrives. */
static int get_pull_until_cancelled(struct call *call)
{
	CLEANUP(cancel_free) struct cancel *cancel = NULL;
	if (cancel_create(&cancel, call->err) < 0)
		return -1;
	call->target.cancel = cancel;
	pthread_t watcher;
	pthread_create(&watcher, NULL, cancel_on_input, cancel);
	int status = get_pull(call);
	pthread_join(watcher, NULL);
	return status;
}

#define OPERATION(function)         \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	int (*run)(struct call *call);
} operations[] = {
	OPERATION(open_forges),   OPERATION(set_secrets),
	OPERATION(webhook),       OPERATION(get_pull),
	OPERATION(list_pulls),    OPERATION(list_repos),
	OPERATION(git_access),    OPERATION(who),
	OPERATION(comments),      OPERATION(threads),
	OPERATION(comment),       OPERATION(change_thread),
	OPERATION(review),        OPERATION(check),
	OPERATION(catch_up),      OPERATION(links),
	OPERATION(race),          OPERATION(health),
	OPERATION(register_hook), OPERATION(get_pull_until_cancelled),
};

static json_t *answer(const json_t *request)
{
	static const char *const kinds[] = {
		[ERR_INPUT] = "input",         [ERR_NOT_FOUND] = "not_found",
		[ERR_DENIED] = "denied",       [ERR_CONFLICT] = "conflict",
		[ERR_LIMIT] = "limit",         [ERR_TIMEOUT] = "timeout",
		[ERR_CANCELLED] = "cancelled", [ERR_UNAVAILABLE] = "unavailable",
		[ERR_SYSTEM] = "system",
	};
	auto_error struct error err = {0};
	struct call call = {
		.args = request,
		.target =
			{
				.forge = set ? forge_find(set, "main") : NULL,
				.repo = {json_int(request, "repo_id"), json_text(request, "repo")},
				.number = json_int(request, "number"),
			},
		.err = &err,
	};
	size_t i = 0;
	while (i < COUNT_OF(operations) &&
	       !text_equal(operations[i].name, json_text(request, "op")))
		i++;
	if (i == COUNT_OF(operations))
		abort();
	if (operations[i].run(&call) == 0)
		return json_pack("{so?}", "result", call.result);
	json_decref(call.result);
	return json_pack("{ss so sI}", "kind", kinds[err.kind], "message",
			 json_clean_string(err.message), "retry_after_ms",
			 (json_int_t)err.retry_after_ms);
}

int main(void)
{
	auto_free char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, stdin) > 0) {
		auto_json json_t *request = json_loads(line, 0, NULL);
		auto_json json_t *reply = answer(request);
		if (json_dumpf(reply, stdout, JSON_COMPACT) < 0 || puts("") < 0 ||
		    fflush(stdout) != 0)
			return 1;
	}
	forge_set_free(set);
	json_decref(secrets);
	return 0;
}

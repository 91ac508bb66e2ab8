/* Inline comments. REST posts and lists them; only GraphQL knows whether a thread is resolved. */
#include "base/text.h"
#include "server/forge/github/github.h"
#include "server/forge/payload.h"

#define MAX_THREAD_PAGES 100
#define RATE_LIMIT_WAIT_MS 60000

static const char threads_query[] =
	"query($owner: String!, $name: String!, $number: Int!, $after: String) {"
	" repository(owner: $owner, name: $name) { pullRequest(number: $number) {"
	" reviewThreads(first: 100, after: $after) { pageInfo { hasNextPage endCursor }"
	" nodes { id isResolved resolvedBy { id: databaseId login }"
	" comments(first: 1) { nodes { fullDatabaseId } } } } } } }";

static int graphql_error(const json_t *problem, struct error *err)
{
	const char *type = json_text(problem, "type");
	auto_free char *message = text_printable(json_text_or(problem, "message", "failed"));
	enum error_kind kind = ERR_INPUT;
	if (text_equal(type, "FORBIDDEN") || text_equal(type, "INSUFFICIENT_SCOPES"))
		kind = ERR_DENIED;
	else if (text_equal(type, "NOT_FOUND"))
		kind = ERR_NOT_FOUND;
	else if (type ? !text_equal(type, "UNPROCESSABLE") : !json_at(problem, "locations"))
		kind = ERR_UNAVAILABLE;
	error_record(err, kind, "GraphQL: %s", message);
	if (type && text_starts_with(type, "RATE_LIMIT"))
		err->retry_after_ms = RATE_LIMIT_WAIT_MS;
	return -1;
}

/* Takes `variables`. The caller owns *data. */
static int graphql(target_ref target, enum api_scope scope, const char *query, json_t *variables,
		   json_t **data, struct error *err)
{
	const char *root = target->forge->api_url;
	size_t root_len = strlen(root) - (text_ends_with(root, "/v3") ? strlen("/v3") : 0);
	auto_free char *url = xformat("%.*s/graphql", (int)root_len, root);
	auto_json json_t *body = json_pack("{ss so}", "query", query, "variables", variables);
	auto_api_call struct api_call call = {
		.method = "POST", .url = url, .body = body, .scope = scope};
	if (api_send(target, &call, err) < 0)
		return -1;
	const json_t *problem = json_array_get(json_at(call.reply, "errors"), 0);
	if (problem)
		return graphql_error(problem, err);
	*data = json_incref(json_at(call.reply, "data"));
	return 0;
}

/* Fills `states` with each GraphQL thread, under the id of its first comment. */
static int read_thread_states(target_ref target, json_t *states, struct error *err)
{
	auto_free char *owner = path_parent(target->repo.name);
	auto_free char *cursor = NULL;
	for (int page = 0; page < MAX_THREAD_PAGES; page++) {
		json_t *variables = json_pack("{ss ss sI ss?}", "owner", owner, "name",
					      path_name(target->repo.name), "number",
					      (json_int_t)target->number, "after", cursor);
		auto_json json_t *data = NULL;
		if (graphql(target, API_SCOPE_REVIEW, threads_query, variables, &data, err) < 0)
			return -1;
		const json_t *threads = json_at(data, "repository.pullRequest.reviewThreads");
		const json_t *nodes = json_at(threads, "nodes");
		for (size_t i = 0; i < json_array_size(nodes); i++) {
			json_t *node = json_array_get(nodes, i);
			const json_t *first = json_array_get(json_at(node, "comments.nodes"), 0);
			json_object_set(states, json_text_or(first, "fullDatabaseId", ""), node);
		}
		if (!json_flag(threads, "pageInfo.hasNextPage"))
			return 0;
		free(cursor);
		cursor = xstrdup(json_text(threads, "pageInfo.endCursor"));
	}
	return error_set(err, ERR_LIMIT, "over %d pages of threads", MAX_THREAD_PAGES);
}

static int mark_resolved(target_ref target, struct forge_comments *list, size_t first,
			 int64_t self_id, struct error *err)
{
	auto_json json_t *states = json_object();
	if (read_thread_states(target, states, err) < 0)
		return -1;
	for (size_t i = first; i < list->comments.len; i++) {
		struct forge_comment *thread = &list->comments.items[i];
		const json_t *state = json_object_get(states, thread->thread);
		if (json_flag(state, "isResolved"))
			payload_set_resolver(list, thread, json_at(state, "resolvedBy"), self_id);
	}
	return 0;
}

int github_list_threads(target_ref target, struct forge_comments *out, struct error *err)
{
	int64_t self_id = 0;
	if (forge_self_id(target, &self_id, err) < 0)
		return -1;
	auto_free char *path = api_pull_path(target, "/comments");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	size_t first = out->comments.len;
	const json_t *comment = NULL;
	int more;
	while ((more = api_next(&pages, &comment, err)) > 0) {
		struct forge_comment *thread = payload_add_comment(out, comment, self_id);
		int64_t parent = json_int(comment, "in_reply_to_id");
		if (parent) {
			payload_make_reply(out, arena_format(&out->strings, "%" PRId64, parent));
			continue;
		}
		thread->thread = arena_format(&out->strings, "%" PRId64, thread->id);
		thread->path = payload_copy(&out->strings, json_text_or(comment, "path", ""));
		thread->line = payload_line(comment, "line");
	}
	if (more < 0 || out->comments.len == first)
		return more;
	return mark_resolved(target, out, first, self_id, err);
}

int github_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
		   struct error *err)
{
	auto_json json_t *states = json_object();
	if (read_thread_states(target, states, err) < 0)
		return -1;
	const char *id = json_text(json_object_get(states, thread->thread), "id");
	if (!id)
		return error_set(err, ERR_NOT_FOUND, "the thread is gone");

	auto_free char *query =
		xformat("mutation($id: ID!) { %s(input: {threadId: $id}) { thread { id } } }",
			resolved ? "resolveReviewThread" : "unresolveReviewThread");
	auto_json json_t *data = NULL;
	if (graphql(target, API_SCOPE_RESOLVE, query, json_pack("{ss}", "id", id), &data, err) == 0)
		return 0;
	return err->kind == ERR_DENIED
		       ? error_wrap(err,
				    "GitHub resolves threads only with write access to contents")
		       : -1;
}

static json_t *draft_to_json(const struct forge_draft *draft)
{
	json_t *comment = payload_body(draft->body);
	json_set_text(comment, "path", draft->path);
	json_set_int(comment, "line", draft->line);
	json_set_text(comment, "side", "RIGHT");
	if (draft->start_line && draft->start_line < draft->line) {
		json_set_int(comment, "start_line", draft->start_line);
		json_set_text(comment, "start_side", "RIGHT");
	}
	return comment;
}

static int post_singly(target_ref target, const char *commit, struct forge_draft *drafts,
		       size_t count, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/comments");
	for (struct forge_draft *draft = drafts; draft < drafts + count; draft++) {
		if (draft->rejected)
			continue;
		json_t *comment = draft_to_json(draft);
		json_set_text(comment, "commit_id", commit);
		if (api_write(target, "POST", path, comment, NULL, err) < 0 &&
		    api_reject_draft(draft, err) < 0)
			return -1;
	}
	return 0;
}

int github_post_review(target_ref target, const char *commit, const char *body,
		       struct forge_draft *drafts, size_t count, struct error *err)
{
	json_t *comments = json_array();
	for (size_t i = 0; i < count; i++)
		if (!drafts[i].rejected)
			json_array_append_new(comments, draft_to_json(&drafts[i]));
	json_t *review = json_pack("{ss ss so so}", "commit_id", commit, "event", "COMMENT", "body",
				   json_clean_string(body), "comments", comments);
	auto_free char *path = api_pull_path(target, "/reviews");
	if (api_write(target, "POST", path, review, NULL, err) == 0)
		return 0;
	if (err->kind != ERR_INPUT)
		return -1;
	/* One bad comment fails the whole review, and GitHub does not say which. */
	error_clear(err);
	return post_singly(target, commit, drafts, count, err);
}

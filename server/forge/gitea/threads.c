/* Gitea's API has no threads: each inline comment belongs to a review, and the page shows those on
 * one line as a conversation. */
#include "base/text.h"
#include "server/forge/gitea/gitea.h"
#include "server/forge/payload.h"

/* Tells our replies from our findings, of which one line may have several. */
static const char reply_mark[] = "\n\n<!-- reply -->";

static char *review_path(target_ref target, const json_t *review, const char *suffix)
{
	auto_free char *below = xformat("/reviews/%" PRId64 "%s", json_int(review, "id"), suffix);
	return api_pull_path(target, below);
}

static bool is_pending(const json_t *review)
{
	return text_equal(json_text(review, "state"), "PENDING");
}

static int compare_ids(const void *a, const void *b)
{
	int64_t first = json_int(*(json_t *const *)a, "id"),
		second = json_int(*(json_t *const *)b, "id");
	return (first > second) - (first < second);
}

/* Appends the comments of every published review to the array `comments`. */
static int read_comments(target_ref target, json_t *comments, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/reviews");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *review = NULL;
	int more;
	while ((more = api_next(&pages, &review, err)) > 0) {
		if (is_pending(review) || json_int(review, "comments_count") == 0)
			continue;
		auto_free char *comments_path = review_path(target, review, "/comments");
		auto_json json_t *found = NULL;
		if (api_get(target, comments_path, &found, err) < 0)
			return -1;
		json_array_extend(comments, found);
	}
	return more;
}

/* `firsts` holds the first comment on each line, and the first of each review on each line. */
static void add_thread(struct forge_comments *out, json_t *comment, struct map *firsts,
		       int64_t self_id)
{
	const char *path = json_text_or(comment, "path", "");
	auto_free char *place = xformat("%" PRId64 ":%" PRId64 ":%s", json_int(comment, "position"),
					json_int(comment, "original_position"), path);
	auto_free char *place_in_review =
		xformat("%" PRId64 "/%s", json_int(comment, "pull_request_review_id"), place);
	bool continues = map_get(firsts, place);
	if (!continues)
		map_put(firsts, place, comment);
	if (!map_get(firsts, place_in_review))
		map_put(firsts, place_in_review, comment);
	struct forge_comment *thread = payload_add_comment(out, comment, self_id);
	if (thread->ours ? text_ends_with(thread->body, reply_mark) : continues) {
		int64_t first = json_int(map_get(firsts, place), "id");
		payload_make_reply(out, arena_format(&out->strings, "%" PRId64, first));
		return;
	}
	thread->thread = arena_format(&out->strings, "%" PRId64, thread->id);
	thread->path = payload_copy(&out->strings, path);
	thread->line = payload_line(comment, "position");
	/* Only a conversation's first comment says that it is resolved. That covers what was posted
	 * with it, but not what a later review found on the same line. */
	const json_t *resolver = json_at(comment, "resolver");
	if (!json_is_object(resolver))
		resolver = json_at(map_get(firsts, place_in_review), "resolver");
	if (json_is_object(resolver))
		payload_set_resolver(out, thread, resolver, self_id);
}

int gitea_list_threads(target_ref target, struct forge_comments *out, struct error *err)
{
	int64_t self_id = 0;
	auto_json json_t *comments = json_array();
	if (forge_self_id(target, &self_id, err) < 0 || read_comments(target, comments, err) < 0)
		return -1;
	auto_vec VEC(json_t *) sorted = {0};
	for (size_t i = 0; i < json_array_size(comments); i++)
		vec_push(&sorted, json_array_get(comments, i));
	vec_sort(&sorted, compare_ids);
	auto_map struct map firsts = {0};
	vec_each (comment, &sorted)
		add_thread(out, *comment, &firsts, self_id);
	return 0;
}

/* Our comments would join a person's pending review, and publish it. */
static int require_ours(target_ref target, const json_t *review, struct error *err)
{
	auto_free char *path = review_path(target, review, "/comments");
	auto_json json_t *comments = NULL;
	if (api_get(target, path, &comments, err) < 0)
		return -1;
	json_each (comment, comments)
		if (!text_starts_with(json_text_or(comment, "body", ""), FORGE_MARKER_OPENING))
			return error_set(
				err, ERR_DENIED,
				"someone has an unpublished review under Bulkhead's account");
	return 0;
}

/* Posting is not atomic, and the comments of a half-made review would join the next one. */
static int discard_pending(target_ref target, struct error *err)
{
	int64_t self_id = 0;
	if (forge_self_id(target, &self_id, err) < 0)
		return -1;
	auto_free char *path = api_pull_path(target, "/reviews");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *review = NULL;
	int more;
	while ((more = api_next(&pages, &review, err)) > 0) {
		if (!is_pending(review) || json_int(review, "user.id") != self_id)
			continue;
		auto_free char *pending = review_path(target, review, "");
		if (require_ours(target, review, err) < 0 ||
		    api_write(target, "DELETE", pending, NULL, NULL, err) < 0)
			return -1;
	}
	return more;
}

static int submit(target_ref target, const char *commit, const char *body,
		  const struct forge_draft *drafts, size_t count, struct error *err)
{
	if (discard_pending(target, err) < 0)
		return -1;
	json_t *comments = json_array();
	for (const struct forge_draft *draft = drafts; draft < drafts + count; draft++) {
		if (draft->rejected)
			continue;
		json_t *comment = payload_body(draft->body);
		json_set_text(comment, "path", draft->path);
		json_set_int(comment, "new_position", draft->line);
		json_array_append_new(comments, comment);
	}
	json_t *review = json_pack("{ss* ss so so}", "commit_id", commit, "event", "COMMENT",
				   "body", json_clean_string(body), "comments", comments);
	auto_free char *path = api_pull_path(target, "/reviews");
	return api_write(target, "POST", path, review, NULL, err);
}

int gitea_post_review(target_ref target, const char *commit, const char *body,
		      struct forge_draft *drafts, size_t count, struct error *err)
{
	if (submit(target, commit, body, drafts, count, err) == 0)
		return 0;
	if (err->kind != ERR_INPUT)
		return -1;
	error_clear(err);
	for (struct forge_draft *draft = drafts; draft < drafts + count; draft++)
		if (!draft->rejected && submit(target, commit, "", draft, 1, err) < 0 &&
		    api_reject_draft(draft, err) < 0)
			return -1;
	return discard_pending(target, err);
}

int gitea_reply(target_ref target, const struct forge_comment *thread, const char *body,
		struct error *err)
{
	if (!thread->line)
		return error_set(err, ERR_INPUT, "the thread is on no line of the head");
	auto_free char *marked = xformat("%s%s", body, reply_mark);
	struct forge_draft draft = {.path = thread->path, .line = thread->line, .body = marked};
	return submit(target, NULL, "", &draft, 1, err);
}

int gitea_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
		  struct error *err)
{
	auto_free char *path = api_repo_path(target, "/pulls/comments/%" PRId64 "/%s", thread->id,
					     resolved ? "resolve" : "unresolve");
	auto_json json_t *nothing = json_object();
	auto_api_call struct api_call call = {.method = "POST", .path = path, .body = nothing};
	if (api_send(target, &call, err) == 0)
		return 0;
	if (call.response.status == 404 || call.response.status == 405)
		return error_set(
			err, ERR_DENIED,
			"this version of the forge cannot resolve conversations through its API");
	return -1;
}

#include "server/forge/github/dialect.h"

#include "base/text.h"
#include "server/forge/payload.h"
#include "server/forge/url.h"

#define MAX_STATUS_BYTES 140

char *dialect_repo_path(const struct forge_repo *repo)
{
	auto_free char *name = url_escape(repo->name, "/");
	return xformat("/repos/%s", name);
}

char *dialect_comment_path(target_ref target, int64_t id)
{
	if (id)
		return api_repo_path(target, "/issues/comments/%" PRId64, id);
	return api_repo_path(target, "/issues/%" PRId64 "/comments", target->number);
}

static enum forge_pull_state pull_state(const json_t *object)
{
	if (json_flag(object, "merged") || json_text(object, "merged_at"))
		return FORGE_PULL_MERGED;
	return text_equal(json_text(object, "state"), "closed") ? FORGE_PULL_CLOSED
								: FORGE_PULL_OPEN;
}

static int fill_pull(const json_t *object, const json_t *repo, struct forge_pull *out,
		     struct error *err)
{
	struct arena *arena = &out->strings;
	if (payload_repo(arena, repo, &out->repo, err) < 0)
		return -1;
	out->number = json_int(object, "number");
	out->state = pull_state(object);
	out->draft = json_flag(object, "draft");
	out->from_fork =
		json_int(object, "head.repo.id") != out->repo.id; /* a deleted fork is null */
	out->fork_owner_id = out->from_fork ? json_int(object, "head.repo.owner.id") : 0;
	out->title = payload_copy(arena, json_text_or(object, "title", ""));
	out->author = payload_user(arena, json_at(object, "user"));
	out->head = payload_copy(arena, json_text(object, "head.sha"));
	out->source_branch = payload_copy(arena, json_text_or(object, "head.ref", ""));
	out->target_branch = payload_copy(arena, json_text(object, "base.ref"));
	const char *trunk = json_text(object, "stack.base.ref");
	if (trunk && !text_equal(trunk, out->target_branch)) {
		out->layer_below = out->target_branch;
		out->target_branch = payload_copy(arena, trunk);
	}
	/* Gitea's base.sha follows the branch past the merge. */
	const char *base = json_text_or(object, "merge_base", json_text(object, "base.sha"));
	out->base = payload_is_commit(base) ? payload_copy(arena, base) : NULL;
	out->created_ms = payload_time(json_text(object, "created_at"));
	out->updated_ms = payload_time(json_text(object, "updated_at"));
	return payload_check_pull(out, err);
}

int dialect_read_pull(target_ref target, const json_t *object, struct forge_pull *out,
		      struct error *err)
{
	(void)target;
	return fill_pull(object, json_at(object, "base.repo"), out, err);
}

int dialect_list_comments(target_ref target, struct forge_comments *out, struct error *err)
{
	int64_t self_id = 0;
	if (forge_self_id(target, &self_id, err) < 0)
		return -1;
	auto_free char *path = dialect_comment_path(target, 0);
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *comment = NULL;
	int more;
	while ((more = api_next(&pages, &comment, err)) > 0)
		payload_add_comment(out, comment, self_id);
	return more;
}

int dialect_get_access(target_ref target, const struct forge_user *user, enum forge_access *out,
		       struct error *err)
{
	if (!user->login)
		return 0;
	auto_free char *login = url_escape(user->login, "");
	auto_free char *path = api_repo_path(target, "/collaborators/%s/permission", login);
	auto_json json_t *reply = NULL;
	if (api_get(target, path, &reply, err) < 0)
		return -1;
	/* The login may have passed to someone else since the event. */
	int64_t holder = json_int(reply, "user.id");
	if (holder && holder != user->id)
		return 0;
	const char *permission = json_text(reply, "permission");
	if (text_equal(permission, "admin") || text_equal(permission, "owner"))
		*out = FORGE_ACCESS_ADMIN;
	else if (text_equal(permission, "write"))
		*out = FORGE_ACCESS_WRITE;
	else if (text_equal(permission, "read"))
		*out = FORGE_ACCESS_READ;
	return 0;
}

int dialect_set_status(target_ref target, const struct forge_check *check, const char *name,
		       const struct forge_verdict *verdict, struct error *err)
{
	const char *held = verdict->state <= FORGE_CHECK_RUNNING ? "pending" : "failure";
	auto_free char *path = api_repo_path(target, "/statuses/%s", check->commit);
	json_t *status = json_pack(
		"{ss so so ss*}", "state", forge_verdict_passes(verdict) ? "success" : held,
		"context", json_clean_string(name), "description",
		payload_title(verdict->title, MAX_STATUS_BYTES), "target_url", check->url);
	return api_write(target, "POST", path, status, NULL, err);
}

int dialect_send_checks(target_ref target, const struct forge_check *check, check_sender *send,
			bool for_commit, bool for_branch, struct error *err)
{
	auto_free char *name = forge_branch_check_name(target->forge, check->branch);
	bool refused = for_branch && send(target, check, name, &check->for_branch, err) < 0;
	if (refused && (err->kind == ERR_UNAVAILABLE || err->kind == ERR_CANCELLED))
		return -1;
	auto_error struct error second = {0};
	if (for_commit &&
	    send(target, check, target->forge->check_name, &check->for_commit, &second) < 0) {
		error_clear(err);
		*err = second;
		second = (struct error){0};
		return -1;
	}
	return refused ? -1 : 0;
}

int dialect_add_comment_events(target_ref target, const char *path, struct forge_events *out,
			       struct error *err)
{
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *comment = NULL;
	int more;
	while ((more = api_next(&pages, &comment, err)) > 0) {
		struct forge_event *event = payload_add_comment_event(out, target, comment);
		int64_t parent = json_int(comment, "in_reply_to_id");
		if (event && parent)
			event->thread = arena_format(&event->pull.strings, "%" PRId64, parent);
	}
	return more;
}

/* A review's text is left out: nothing tells whether it was edited. */
int dialect_list_events(target_ref target, struct forge_events *out, struct error *err)
{
	auto_free char *comments = dialect_comment_path(target, 0);
	if (dialect_add_comment_events(target, comments, out, err) < 0)
		return -1;
	auto_free char *path = api_pull_path(target, "/reviews");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *review = NULL;
	int more;
	while ((more = api_next(&pages, &review, err)) > 0) {
		const char *state = json_text(review, "state");
		bool approved = text_equal(state, "APPROVED");
		if (json_flag(review, "dismissed") ||
		    (!approved && !text_equal(state, "CHANGES_REQUESTED") &&
		     !text_equal(state, "REQUEST_CHANGES")))
			continue;
		struct forge_event *event = payload_add_event(
			out, target,
			approved ? FORGE_EVENT_APPROVED : FORGE_EVENT_CHANGES_REQUESTED,
			json_at(review, "user"), json_text(review, "submitted_at"));
		event->pull.head =
			payload_copy(&event->pull.strings, json_text(review, "commit_id"));
	}
	return more;
}

int dialect_add_repos(struct api_pages *pages, struct forge_repos *out, struct error *err)
{
	const json_t *repo = NULL;
	int more;
	while ((more = api_next(pages, &repo, err)) > 0)
		payload_add_repo(out, repo);
	return more;
}

char *dialect_form_payload(const struct forge_webhook *webhook)
{
	static const char start[] = "payload=";
	if (webhook->len < strlen(start) || memcmp(webhook->body, start, strlen(start)) != 0)
		return NULL;
	return url_form_field(webhook->body, webhook->len, "payload");
}

int dialect_pull_event(const json_t *payload, enum forge_event_kind kind, struct forge_event *out,
		       struct error *err)
{
	if (fill_pull(json_at(payload, "pull_request"), json_at(payload, "repository"), &out->pull,
		      err) < 0)
		return -1;
	bool merged = kind == FORGE_EVENT_CLOSED && out->pull.state == FORGE_PULL_MERGED;
	out->kind = merged ? FORGE_EVENT_MERGED : kind;
	if (kind == FORGE_EVENT_IGNORED)
		return event_ignore(out, "the code under review did not change");
	return 0;
}

int dialect_numbered_event(const json_t *payload, int64_t number, enum forge_event_kind kind,
			   struct forge_event *out, struct error *err)
{
	if (number <= 0)
		return error_set(err, ERR_INPUT, "the pull request has no number");
	out->kind = kind;
	out->pull.number = number;
	return payload_repo(&out->pull.strings, json_at(payload, "repository"), &out->pull.repo,
			    err);
}

int dialect_issue_comment_event(const json_t *payload, struct forge_event *out, struct error *err)
{
	if (!json_flag(payload, "is_pull") &&
	    !json_is_object(json_at(payload, "issue.pull_request")))
		return event_ignore(out, "the comment is not on a pull request");
	if (!text_equal(json_text(payload, "action"), "created"))
		return event_ignore(out, "the comment is not new");
	event_set_comment(out, json_int(payload, "comment.id"),
			  json_text_or(payload, "comment.body", ""));
	return dialect_numbered_event(payload, json_int(payload, "issue.number"),
				      FORGE_EVENT_COMMENT, out, err);
}

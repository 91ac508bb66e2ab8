/* The half of forge.h that posts: comments, threads and checks. */
#include "server/forge/api.h"
#include "server/forge/payload.h"

static bool fits(target_ref target, const char *body)
{
	return !body || strlen(body) <= target->forge->driver->traits.max_body_bytes;
}

static int check_size(target_ref target, const char *body, struct error *err)
{
	if (fits(target, body))
		return 0;
	return error_set(err, ERR_LIMIT, "the text is over the forge's limit of %zu bytes",
			 target->forge->driver->traits.max_body_bytes);
}

static int check_commit(const char *commit, struct error *err)
{
	return payload_is_commit(commit) ? 0 : error_set(err, ERR_INPUT, "malformed commit id");
}

void forge_comments_release(struct forge_comments *list)
{
	vec_release(&list->comments);
	vec_release(&list->replies);
	arena_release(&list->strings);
}

int forge_list_comments(const struct forge_target *target, struct forge_comments *out,
			struct error *err)
{
	return target->forge->driver->list_comments(target, out, err);
}

int forge_list_threads(const struct forge_target *target, struct forge_comments *out,
		       struct error *err)
{
	return target->forge->driver->list_threads(target, out, err);
}

int forge_post_comment(const struct forge_target *target, const char *body, int64_t *id,
		       struct error *err)
{
	auto_free char *path = target->forge->driver->comment_path(target, 0);
	auto_json json_t *posted = NULL;
	if (check_size(target, body, err) < 0 ||
	    api_write(target, "POST", path, payload_body(body), &posted, err) < 0)
		return -1;
	if (id)
		*id = json_int(posted, "id");
	return 0;
}

static int edit(target_ref target, const char *path, const char *body, struct error *err)
{
	if (check_size(target, body, err) < 0)
		return -1;
	return api_write(target, target->forge->driver->edit_method, path, payload_body(body), NULL,
			 err);
}

int forge_edit_comment(const struct forge_target *target, int64_t id, const char *body,
		       struct error *err)
{
	auto_free char *path = target->forge->driver->comment_path(target, id);
	return edit(target, path, body, err);
}

int forge_delete_comment(const struct forge_target *target, int64_t id, struct error *err)
{
	auto_free char *path = target->forge->driver->comment_path(target, id);
	return api_write(target, "DELETE", path, NULL, NULL, err);
}

int forge_edit_thread(const struct forge_target *target, const struct forge_comment *thread,
		      const char *body, struct error *err)
{
	auto_free char *path = target->forge->driver->thread_path(target, thread->id);
	return edit(target, path, body, err);
}

int forge_delete_thread(const struct forge_target *target, const struct forge_comment *thread,
			struct error *err)
{
	auto_free char *path = target->forge->driver->thread_path(target, thread->id);
	return api_write(target, "DELETE", path, NULL, NULL, err);
}

int forge_post_review(const struct forge_target *target, const char *commit, const char *body,
		      struct forge_draft *drafts, size_t count, struct error *err)
{
	if (check_commit(commit, err) < 0 || check_size(target, body, err) < 0)
		return -1;
	size_t usable = 0;
	for (size_t i = 0; i < count; i++) {
		drafts[i].rejected = !drafts[i].line || !fits(target, drafts[i].body);
		usable += !drafts[i].rejected;
	}
	if (!usable)
		return 0;
	return target->forge->driver->post_review(target, commit, body ? body : "", drafts, count,
						  err);
}

int forge_reply(const struct forge_target *target, const struct forge_comment *thread,
		const char *body, struct error *err)
{
	if (check_size(target, body, err) < 0)
		return -1;
	return target->forge->driver->reply(target, thread, body, err);
}

int forge_resolve_thread(const struct forge_target *target, const struct forge_comment *thread,
			 bool resolved, struct error *err)
{
	return target->forge->driver->resolve(target, thread, resolved, err);
}

char *forge_suggestion_tag(const struct forge *forge, const struct forge_draft *draft)
{
	return forge->driver->suggestion_tag ? forge->driver->suggestion_tag(draft) : NULL;
}

char *forge_branch_check_name(const struct forge *forge, const char *branch)
{
	return xformat("%s (%s)", forge->check_name, branch);
}

bool forge_verdict_passes(const struct forge_verdict *verdict)
{
	return !verdict->gating || verdict->state == FORGE_CHECK_SUCCESS ||
	       verdict->state == FORGE_CHECK_SKIPPED;
}

int forge_set_check(const struct forge_target *target, const struct forge_check *check,
		    struct error *err)
{
	if (check_commit(check->commit, err) < 0 || check_size(target, check->summary, err) < 0)
		return -1;
	return target->forge->driver->set_check(target, check, err);
}

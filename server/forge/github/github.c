#include "server/forge/github/github.h"

#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"

static int list_repos(target_ref target, struct forge_repos *out, struct error *err)
{
	if (target->forge->app)
		return github_app_list_repos(target, out, err);
	auto_api_pages struct api_pages pages = {.target = target, .path = "/user/repos"};
	return dialect_add_repos(&pages, out, err);
}

static char *thread_path(target_ref target, int64_t id)
{
	return api_repo_path(target, "/pulls/comments/%" PRId64, id);
}

static int reply(target_ref target, const struct forge_comment *thread, const char *body,
		 struct error *err)
{
	auto_free char *suffix = xformat("/comments/%" PRId64 "/replies", thread->id);
	auto_free char *path = api_pull_path(target, suffix);
	return api_write(target, "POST", path, payload_body(body), NULL, err);
}

static char *suggestion_tag(const struct forge_draft *draft)
{
	(void)draft;
	return xstrdup("suggestion");
}

const struct forge_driver github_driver = {
	.traits =
		{
			.kind = "github",
			.pull_noun = "pull request",
			.suggestions = true,
			.ranges = true,
			.max_body_bytes = 65535,
		},
	.default_url = "https://github.com",
	.api_path = "/api/v3",
	.auth_scheme = "Bearer",
	.page_size = "per_page=100",
	.git_user = "x-access-token",
	.pull_refs = "pull",
	.pull_page = "/pull",
	.commit_page = "/commit",
	.file_page = "/blob",
	.range_mark = "-L",
	.repo_path = dialect_repo_path,
	.read_webhook = github_read_webhook,
	.read_pull = dialect_read_pull,
	.pulls_path = "/pulls",
	.open_pulls_query = "state=open&sort=updated&direction=desc",
	.all_pulls_query = "state=all&sort=updated&direction=desc",
	.list_repos = list_repos,
	.list_events = github_list_events,
	.list_merge_groups = github_list_merge_groups,
	.find_active = github_find_active,
	.files_path = "/contents",
	.branches_path = "/branches",
	.get_access = dialect_get_access,
	.list_comments = dialect_list_comments,
	.comment_path = dialect_comment_path,
	.thread_path = thread_path,
	.edit_method = "PATCH",
	.list_threads = github_list_threads,
	.post_review = github_post_review,
	.reply = reply,
	.resolve = github_resolve,
	.suggestion_tag = suggestion_tag,
	.set_check = github_set_check,
	.check_health = github_check_health,
	.check_gate = github_check_gate,
	.register_hook = github_register_hook,
};

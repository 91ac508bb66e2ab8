#include "server/forge/github/github.h"

#include "base/text.h"
#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"
#include "server/forge/url.h"

#define MAX_CHECK_TITLE_BYTES 255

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

/* NULL while the check runs. */
static const char *conclusion_of(const struct forge_check *check)
{
	switch (check->state) {
	case FORGE_CHECK_SUCCESS:
		return "success";
	case FORGE_CHECK_FAILURE:
		return check->gating ? "failure" : "neutral";
	case FORGE_CHECK_NEUTRAL:
		return "neutral";
	case FORGE_CHECK_SKIPPED:
		return "skipped";
	default:
		return NULL;
	}
}

static json_t *check_run(target_ref target, const struct forge_check *check)
{
	const char *conclusion = conclusion_of(check);
	const char *waiting = check->state == FORGE_CHECK_QUEUED ? "queued" : "in_progress";
	const char *title = check->title ? check->title : target->forge->check_name;
	/* Re-run events name no pull request for a fork, so the run carries the number. */
	auto_free char *number = xformat("%" PRId64, target->number);
	return json_pack("{ss ss ss* ss ss* s{so so}}", "name", target->forge->check_name, "status",
			 conclusion ? "completed" : waiting, "conclusion", conclusion,
			 "external_id", number, "details_url", check->url, "output", "title",
			 payload_title(title, MAX_CHECK_TITLE_BYTES), "summary",
			 json_clean_string(check->summary ? check->summary : ""));
}

static int set_check_run(target_ref target, const struct forge_check *check, struct error *err)
{
	auto_free char *name = url_escape(target->forge->check_name, "");
	auto_free char *search =
		api_repo_path(target, "/commits/%s/check-runs?check_name=%s&app_id=%" PRId64,
			      check->commit, name, json_int(target->forge->settings, "app_id"));
	auto_json json_t *found = NULL;
	if (api_get(target, search, &found, err) < 0)
		return -1;

	const json_t *latest = json_array_get(json_at(found, "check_runs"), 0);
	json_t *run = check_run(target, check);
	/* A completed run cannot go back to running. */
	if (latest &&
	    (conclusion_of(check) || !text_equal(json_text(latest, "status"), "completed"))) {
		auto_free char *path =
			api_repo_path(target, "/check-runs/%" PRId64, json_int(latest, "id"));
		return api_write(target, "PATCH", path, run, NULL, err);
	}
	auto_free char *path = api_repo_path(target, "/check-runs");
	json_set_text(run, "head_sha", check->commit);
	return api_write(target, "POST", path, run, NULL, err);
}

static int set_check(target_ref target, const struct forge_check *check, struct error *err)
{
	static const char *const states[] = {
		[FORGE_CHECK_QUEUED] = "pending",  [FORGE_CHECK_RUNNING] = "pending",
		[FORGE_CHECK_SUCCESS] = "success", [FORGE_CHECK_FAILURE] = "failure",
		[FORGE_CHECK_NEUTRAL] = "error",   [FORGE_CHECK_SKIPPED] = "success",
	};
	/* Only Apps can make check runs. */
	if (target->forge->app)
		return set_check_run(target, check, err);
	return dialect_set_status(target, check, states[check->state], err);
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
	.set_check = set_check,
	.check_health = github_check_health,
	.register_hook = github_register_hook,
};

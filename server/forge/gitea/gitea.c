#include "server/forge/gitea/gitea.h"

#include <strings.h>

#include "base/text.h"
#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"

bool gitea_title_is_draft(const char *title)
{
	return title && (strncasecmp(title, "WIP:", strlen("WIP:")) == 0 ||
			 strncasecmp(title, "[WIP]", strlen("[WIP]")) == 0);
}

static int read_pull(target_ref target, const json_t *object, struct forge_pull *out,
		     struct error *err)
{
	if (dialect_read_pull(target, object, out, err) < 0)
		return -1;
	if (!json_at(object, "draft"))
		out->draft = gitea_title_is_draft(out->title);
	return 0;
}

static int list_repos(target_ref target, struct forge_repos *out, struct error *err)
{
	auto_api_pages struct api_pages pages = {.target = target, .path = "/user/repos"};
	return dialect_add_repos(&pages, out, err);
}

/* Assignees are those who can write, and also every member of a team that can read pull requests.
 * So they are exactly the writers when no team has less than write access to the code. */
static int assignees_are_writers(target_ref target, bool *out, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/teams");
	auto_api_call struct api_call call = {.path = path};
	*out = true;
	if (api_send(target, &call, err) < 0) {
		if (call.response.status != 405) /* a person's repository has no teams */
			return -1;
		error_clear(err);
	}
	for (size_t i = 0; i < json_array_size(call.reply); i++) {
		const json_t *units = json_at(json_array_get(call.reply, i), "units_map");
		const char *code = json_string_value(json_object_get(units, "repo.code"));
		if (!text_equal(code, "write") && !text_equal(code, "admin") &&
		    !text_equal(code, "owner"))
			*out = false;
	}
	return 0;
}

static int infer_access(target_ref target, const struct forge_user *user, enum forge_access *out,
			struct error *err)
{
	auto_free char *path = api_repo_path(target, "/assignees");
	auto_json json_t *assignees = NULL;
	if (api_get(target, path, &assignees, err) < 0)
		return -1;
	bool listed = false, exact = false;
	for (size_t i = 0; i < json_array_size(assignees); i++)
		listed |= json_int(json_array_get(assignees, i), "id") == user->id;
	if (!listed)
		return 0;
	if (assignees_are_writers(target, &exact, err) < 0)
		return -1;
	if (!exact)
		return error_set(err, ERR_DENIED,
				 "cannot tell who may write to %s: make Bulkhead's account one of "
				 "its administrators",
				 target->repo.name);
	*out = FORGE_ACCESS_WRITE;
	return 0;
}

static int get_access(target_ref target, const struct forge_user *user, enum forge_access *out,
		      struct error *err)
{
	if (dialect_get_access(target, user, out, err) == 0)
		return 0;
	if (err->kind != ERR_DENIED)
		return -1;
	/* Only a repository's administrators may ask. */
	error_clear(err);
	return infer_access(target, user, out, err);
}

const struct forge_driver gitea_driver = {
	/* Gitea sets no limit, but MySQL's TEXT column does in older installations. */
	.traits = {.kind = "gitea", .pull_noun = "pull request", .max_body_bytes = 65000},
	.api_path = "/api/v1",
	.auth_scheme = "token",
	.page_size = "limit=50",
	.git_user = "bulkhead",
	.pull_refs = "pull",
	.pull_page = "/pulls",
	.commit_page = "/commit",
	.file_page = "/src/commit",
	.range_mark = "-L",
	.repo_path = dialect_repo_path,
	.read_webhook = gitea_read_webhook,
	.read_pull = read_pull,
	.pulls_path = "/pulls",
	.open_pulls_query = "state=open&sort=recentupdate",
	.all_pulls_query = "state=all&sort=recentupdate",
	.list_repos = list_repos,
	.list_events = dialect_list_events,
	.files_path = "/contents",
	.branches_path = "/branches",
	.get_access = get_access,
	.list_comments = dialect_list_comments,
	.comment_path = dialect_comment_path,
	.thread_path = dialect_comment_path,
	.edit_method = "PATCH",
	.list_threads = gitea_list_threads,
	.post_review = gitea_post_review,
	.reply = gitea_reply,
	.resolve = gitea_resolve,
	.set_check = gitea_set_check,
	.check_health = gitea_check_health,
	.check_gate = gitea_check_gate,
	.register_hook = gitea_register_hook,
};

#include "server/forge/gitlab/gitlab.h"

#include "base/text.h"
#include "server/forge/github/dialect.h"
#include "server/forge/payload.h"
#include "server/forge/setup_parts.h"
#include "server/forge/url.h"

#define MAX_SUGGESTED_LINES_ABOVE 100

enum {
	LEVEL_GUEST = 10,
	LEVEL_DEVELOPER = 30,
	LEVEL_MAINTAINER = 40
};

static char *repo_path(const struct forge_repo *repo)
{
	if (repo->id)
		return xformat("/projects/%" PRId64, repo->id);
	auto_free char *name = url_escape(repo->name, "");
	return xformat("/projects/%s", name);
}

void gitlab_fill_pull(const json_t *request, struct forge_pull *out)
{
	struct arena *arena = &out->strings;
	const char *state = json_text(request, "state");
	if (text_equal(state, "merged"))
		out->state = FORGE_PULL_MERGED;
	else if (text_equal(state, "closed"))
		out->state = FORGE_PULL_CLOSED;
	out->number = json_int(request, "iid");
	out->draft = json_flag(request, "draft") || json_flag(request, "work_in_progress");
	out->from_fork = json_int(request, "source_project_id") != out->repo.id;
	out->fork_id = out->from_fork ? json_int(request, "source_project_id") : 0;
	out->title = payload_copy(arena, json_text_or(request, "title", ""));
	out->author = payload_user(arena, json_at(request, "author"));
	if (!out->author.id)
		out->author.id = json_int(request, "author_id");
	out->head = payload_copy(
		arena, json_text_or(request, "sha", json_text(request, "last_commit.id")));
	out->source_branch = payload_copy(arena, json_text_or(request, "source_branch", ""));
	out->target_branch = payload_copy(arena, json_text(request, "target_branch"));
	const char *base = json_text(request, "diff_refs.base_sha");
	out->base = payload_is_commit(base) ? payload_copy(arena, base) : NULL;
	out->created_ms = payload_time(json_text(request, "created_at"));
	out->updated_ms = payload_time(json_text(request, "updated_at"));
}

static int read_pull(target_ref target, const json_t *request, struct forge_pull *out,
		     struct error *err)
{
	/* "group/project!7" gives the project's present name. */
	const char *reference = json_text_or(request, "references.full", "");
	const char *name = arena_copy(&out->strings, reference, strcspn(reference, "!"));
	out->repo.name =
		payload_is_repo_name(name) ? name : payload_copy(&out->strings, target->repo.name);
	out->repo.id = json_int(request, "target_project_id");
	gitlab_fill_pull(request, out);
	if (out->number > 0 && !out->head && out->state == FORGE_PULL_OPEN)
		return error_set(err, ERR_UNAVAILABLE,
				 "GitLab is still preparing the merge request");
	return payload_check_pull(out, err);
}

static int list_repos(target_ref target, struct forge_repos *out, struct error *err)
{
	auto_api_pages struct api_pages pages = {
		.target = target,
		.path = "/projects",
		.query = "membership=true&archived=false&simple=true&with_merge_requests_enabled="
			 "true&order_by=id&sort=asc",
	};
	return dialect_add_repos(&pages, out, err);
}

static int get_access(target_ref target, const struct forge_user *user, enum forge_access *out,
		      struct error *err)
{
	auto_free char *path = api_repo_path(target, "/members/all/%" PRId64, user->id);
	auto_json json_t *member = NULL;
	if (api_get(target, path, &member, err) < 0)
		return -1;
	int64_t level = json_int(member, "access_level");
	if (!text_equal(json_text_or(member, "state", "active"), "active") ||
	    !text_equal(json_text_or(member, "membership_state", "active"), "active"))
		return 0;
	if (level >= LEVEL_MAINTAINER)
		*out = FORGE_ACCESS_ADMIN;
	else if (level >= LEVEL_DEVELOPER)
		*out = FORGE_ACCESS_WRITE;
	else if (level >= LEVEL_GUEST)
		*out = FORGE_ACCESS_READ;
	return 0;
}

/* A group's project has no owner. */
static int get_fork_owner(target_ref target, const struct forge_pull *pull, int64_t *out,
			  struct error *err)
{
	auto_free char *path = xformat("/projects/%" PRId64, pull->fork_id);
	auto_json json_t *project = NULL;
	if (api_get(target, path, &project, err) < 0)
		return -1;
	*out = json_int(project, "owner.id");
	return 0;
}

static char *note_path(target_ref target, int64_t id)
{
	auto_free char *suffix = id ? xformat("/notes/%" PRId64, id) : xstrdup("/notes");
	return api_pull_path(target, suffix);
}

/* The comment sits on the last line, and the tag reaches up from there. */
static char *suggestion_tag(const struct forge_draft *draft)
{
	uint32_t above = draft->start_line && draft->start_line < draft->line
				 ? draft->line - draft->start_line
				 : 0;
	return above > MAX_SUGGESTED_LINES_ABOVE ? NULL
						 : xformat("suggestion:-%" PRIu32 "+0", above);
}

const struct forge_driver gitlab_driver = {
	.traits =
		{
			.kind = "gitlab",
			.pull_noun = "merge request",
			.suggestions = true,
			.ranges = true,
			.quick_actions = true,
			.gates_by_approval = true,
			.max_body_bytes = 1000000,
		},
	.default_url = "https://gitlab.com",
	.api_path = "/api/v4",
	.auth_scheme = "Bearer",
	.page_size = "per_page=100",
	.git_user = "bulkhead",
	.pull_refs = "merge-requests",
	.pull_page = "/-/merge_requests",
	.commit_page = "/-/commit",
	.file_page = "/-/blob",
	.range_mark = "-",
	.repo_path = repo_path,
	.read_webhook = gitlab_read_webhook,
	.read_pull = read_pull,
	.pulls_path = "/merge_requests",
	.open_pulls_query = "state=opened&order_by=updated_at&sort=desc",
	.all_pulls_query = "state=all&order_by=updated_at&sort=desc",
	.list_repos = list_repos,
	.list_events = gitlab_list_events,
	.files_path = "/repository/files",
	.branches_path = "/repository/branches",
	.get_access = get_access,
	.get_fork_owner = get_fork_owner,
	.list_comments = gitlab_list_comments,
	.comment_path = note_path,
	.thread_path = note_path,
	.edit_method = "PUT",
	.list_threads = gitlab_list_threads,
	.post_review = gitlab_post_review,
	.reply = gitlab_reply,
	.resolve = gitlab_resolve,
	.suggestion_tag = suggestion_tag,
	.set_check = gitlab_set_check,
	.check_health = gitlab_check_health,
	.check_gate = gitlab_check_gate,
	.register_hook = gitlab_register_hook,
};

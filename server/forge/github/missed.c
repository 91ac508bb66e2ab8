/* Finding what lost webhooks would have told. */
#include "base/clock.h"
#include "base/text.h"
#include "server/forge/github/github.h"
#include "server/forge/payload.h"
#include "server/forge/url.h"

#define QUEUE_BRANCHES "gh-readonly-queue/"

int github_list_events(target_ref target, struct forge_events *out, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/comments");
	if (dialect_list_events(target, out, err) < 0)
		return -1;
	return dialect_add_comment_events(target, path, out, err);
}

int github_list_merge_groups(target_ref target, struct forge_events *out, struct error *err)
{
	auto_free char *path =
		api_repo_path(target, "/git/matching-refs/heads%%2F%s", "gh-readonly-queue");
	auto_json json_t *refs = NULL;
	if (api_get_if_shown(target, path, &refs, err) < 0)
		return -1;
	json_each (ref, refs) {
		const char *name = json_text_or(ref, "ref", ""),
			   *commit = json_text(ref, "object.sha");
		if (!text_starts_with(name, "refs/heads/" QUEUE_BRANCHES) ||
		    !payload_is_commit(commit))
			continue;
		struct forge_event *event =
			payload_add_event(out, target, FORGE_EVENT_MERGE_GROUP, NULL, NULL);
		struct arena *arena = &event->pull.strings;
		event->delivery = arena_format(arena, "queued-%s", commit);
		event->pull.head = payload_copy(arena, commit);
		event->pull.source_branch = payload_copy(arena, name + strlen("refs/heads/"));
	}
	return 0;
}

int github_find_active(target_ref target, int64_t since_ms, strings *names, struct error *err)
{
	auto_secret char *token = NULL;
	if (target->forge->app && github_app_search_token(target, &token, err) < 0)
		return -1;
	auto_free char *owner = path_parent(target->repo.name);
	auto_free char *since = clock_format(since_ms);
	auto_free char *terms =
		xformat("is:pr user:%s updated:>=%.*sZ", owner, (int)strcspn(since, "."), since);
	auto_free char *escaped = url_escape(terms, "");
	auto_free char *query = xformat("q=%s&sort=updated&order=desc", escaped);
	auto_api_pages struct api_pages pages = {.target = target,
						 .path = "/search/issues",
						 .query = query,
						 .key = "items",
						 .token = token};
	const json_t *item = NULL;
	int more;
	while ((more = api_next(&pages, &item, err)) > 0) {
		auto_free char *name = xformat("%s/%s", owner,
					       path_name(json_text_or(item, "repository_url", "")));
		strings_add(names, name);
	}
	/* A search gives its first 1,000 results, or fewer when it runs out of time. */
	if (more == 0 && (json_flag(pages.envelope, "incomplete_results") ||
			  json_int(pages.envelope, "total_count") > (int64_t)pages.received))
		return error_set(err, ERR_LIMIT, "the search did not give all its results");
	return more;
}

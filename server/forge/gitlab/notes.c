#include "base/text.h"
#include "server/forge/gitlab/gitlab.h"
#include "server/forge/payload.h"
#include "server/forge/url.h"

#define SAME_PUSH_MS 5000

static struct forge_comment *add_note(target_ref target, struct forge_comments *out,
				      const json_t *note, int64_t self_id)
{
	struct forge_comment *comment = payload_add_comment(out, note, self_id);
	auto_free char *page = forge_pull_url(target);
	comment->url = arena_format(&out->strings, "%s#note_%" PRId64, page, comment->id);
	return comment;
}

static bool is_inline(const json_t *note)
{
	return text_equal(json_text(note, "type"), "DiffNote");
}

int gitlab_list_comments(target_ref target, struct forge_comments *out, struct error *err)
{
	int64_t self_id = 0;
	if (forge_self_id(target, &self_id, err) < 0)
		return -1;
	auto_free char *path = api_pull_path(target, "/notes");
	auto_api_pages struct api_pages pages = {
		.target = target, .path = path, .query = "order_by=created_at&sort=asc"};
	const json_t *note = NULL;
	int more;
	while ((more = api_next(&pages, &note, err)) > 0)
		if (!json_flag(note, "system") && !is_inline(note))
			add_note(target, out, note, self_id);
	return more;
}

/* A project may resolve outdated threads on each push, in the name of whoever pushed. That is no
 * one's decision about the finding, and its only trace is the system note written with it. */
static const json_t *resolver_of(const json_t *discussion)
{
	const json_t *notes = json_at(discussion, "notes"), *first = json_array_get(notes, 0);
	int64_t resolved_ms = payload_time(json_text(first, "resolved_at"));
	for (size_t i = 1; i < json_array_size(notes); i++) {
		const json_t *note = json_array_get(notes, i);
		if (json_flag(note, "system") &&
		    llabs(payload_time(json_text(note, "created_at")) - resolved_ms) < SAME_PUSH_MS)
			return NULL;
	}
	return json_at(first, "resolved_by");
}

static void add_discussion(target_ref target, struct forge_comments *out, const json_t *discussion,
			   int64_t self_id)
{
	const json_t *notes = json_at(discussion, "notes"), *first = json_array_get(notes, 0);
	if (!is_inline(first))
		return;
	const char *id = payload_copy(&out->strings, json_text_or(discussion, "id", ""));
	struct forge_comment *thread = add_note(target, out, first, self_id);
	thread->thread = id;
	thread->path = payload_copy(&out->strings, json_text_or(first, "position.new_path", ""));
	thread->line = payload_line(first, "position.new_line");
	if (json_flag(first, "resolved"))
		payload_set_resolver(out, thread, resolver_of(discussion), self_id);
	json_each (note, notes) {
		if (note == first || json_flag(note, "system"))
			continue;
		add_note(target, out, note, self_id);
		payload_make_reply(out, id);
	}
}

int gitlab_list_threads(target_ref target, struct forge_comments *out, struct error *err)
{
	int64_t self_id = 0;
	if (forge_self_id(target, &self_id, err) < 0)
		return -1;
	auto_free char *path = api_pull_path(target, "/discussions");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *discussion = NULL;
	int more;
	while ((more = api_next(&pages, &discussion, err)) > 0)
		add_discussion(target, out, discussion, self_id);
	return more;
}

/* A system note is all that tells when someone decided. */
static void add_event(target_ref target, struct forge_events *out, const json_t *discussion,
		      const json_t *note)
{
	static const char *const words[] = {"approved this merge request",
					    "unapproved this merge request", "requested changes"};
	static const enum forge_event_kind kinds[] = {FORGE_EVENT_APPROVED, FORGE_EVENT_UNAPPROVED,
						      FORGE_EVENT_CHANGES_REQUESTED};
	if (!json_flag(note, "system")) {
		struct forge_event *event = payload_add_comment_event(out, target, note);
		if (event && is_inline(note))
			event->thread =
				payload_copy(&event->pull.strings, json_text(discussion, "id"));
		return;
	}
	int index = text_index(json_text_or(note, "body", ""), words, COUNT_OF(words));
	if (index >= 0)
		payload_add_event(out, target, kinds[index], json_at(note, "author"),
				  json_text(note, "created_at"));
}

int gitlab_list_events(target_ref target, struct forge_events *out, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/discussions");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *discussion = NULL;
	int more;
	while ((more = api_next(&pages, &discussion, err)) > 0)
		json_each (note, json_at(discussion, "notes"))
			add_event(target, out, discussion, note);
	return more;
}

static char *discussion_path(target_ref target, const struct forge_comment *thread,
			     const char *suffix)
{
	auto_free char *id = url_escape(thread->thread, "");
	auto_free char *below = xformat("/discussions/%s%s", id, suffix);
	return api_pull_path(target, below);
}

int gitlab_reply(target_ref target, const struct forge_comment *thread, const char *body,
		 struct error *err)
{
	auto_free char *path = discussion_path(target, thread, "/notes");
	return api_write(target, "POST", path, payload_body(body), NULL, err);
}

int gitlab_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
		   struct error *err)
{
	auto_free char *path = discussion_path(target, thread, "");
	return api_write(target, "PUT", path, json_pack("{sb}", "resolved", resolved), NULL, err);
}

/* The commits of the newest diff whose head was reviewed, as a position's common part. */
static int find_version(target_ref target, const char *commit, json_t **out, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/versions");
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *version = NULL;
	int more;
	while ((more = api_next(&pages, &version, err)) > 0) {
		if (!text_equal(json_text(version, "head_commit_sha"), commit))
			continue;
		*out = json_pack("{ss ss ss? ss?}", "position_type", "text", "head_sha", commit,
				 "base_sha", json_text(version, "base_commit_sha"), "start_sha",
				 json_text(version, "start_commit_sha"));
		return 0;
	}
	/* No wait is named, since tries after one are not counted and the diff may never come. */
	return more < 0 ? -1
			: error_set(err, ERR_UNAVAILABLE, "GitLab has no diff for %s yet", commit);
}

/* A new note with its text under `key`. */
static json_t *positioned(const char *key, const json_t *version, const struct forge_draft *draft)
{
	json_t *position = json_deep_copy(version);
	json_set_text(position, "new_path", draft->path);
	json_set_text(position, "old_path", draft->old_path ? draft->old_path : draft->path);
	json_set_int(position, "new_line", draft->line);
	if (draft->old_line)
		json_set_int(position, "old_line", draft->old_line);
	return json_pack("{so so}", key, json_clean_string(draft->body), "position", position);
}

/* GitLab answers 500 to some positions, every time. Unlike a gateway's 502 it means that the
 * request is over, so a listing will show what it did. That gives 0, and success 1. */
static int post_or_crash(target_ref target, const char *suffix, json_t *body, struct error *err)
{
	auto_json json_t *owned = body;
	auto_free char *path = api_pull_path(target, suffix);
	auto_api_call struct api_call call = {.method = "POST", .path = path, .body = owned};
	if (api_send(target, &call, err) == 0)
		return 1;
	if (call.response.status != 500)
		return -1;
	error_clear(err);
	return 0;
}

/* Deletes those that we left. Publishing takes all of the account's drafts, so it gives 1 only when
 * none remains, and 0 when a person has some, or before GitLab 15.9, which has none. */
static int discard_our_drafts(target_ref target, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/draft_notes");
	auto_json json_t *drafts = NULL;
	if (api_get_if_shown(target, path, &drafts, err) < 0)
		return -1;
	bool is_clear = drafts;
	json_each (draft, drafts) {
		auto_free char *one = xformat("%s/%" PRId64, path, json_int(draft, "id"));
		if (!text_starts_with(json_text_or(draft, "note", ""), FORGE_MARKER_OPENING))
			is_clear = false;
		else if (api_write(target, "DELETE", one, NULL, NULL, err) < 0)
			return -1;
	}
	return is_clear;
}

/* GitLab stores a body without its CRs and outer white space. */
static char *as_stored(const char *body)
{
	char *copy = xstrdup(body + strspn(body, " \t\r\n")), *end = copy;
	for (const char *c = copy; *c; c++)
		if (*c != '\r')
			*end++ = *c;
	while (end > copy && strchr(" \t\n", end[-1]))
		end--;
	*end = '\0';
	return copy;
}

/* Fills `posted` with the bodies of our threads. */
static int read_posted(target_ref target, struct map *posted, struct error *err)
{
	auto_forge_comments struct forge_comments threads = {0};
	if (gitlab_list_threads(target, &threads, err) < 0)
		return -1;
	vec_each (thread, &threads.comments) {
		auto_free char *body = as_stored(thread->body);
		if (thread->ours)
			map_insert(posted, body, strlen(body));
	}
	return 0;
}

static bool is_posted(const struct map *posted, const struct forge_draft *draft)
{
	auto_free char *body = as_stored(draft->body);
	return map_find(posted, body, strlen(body));
}

/* Drafts that are published together send one notification. Gives what post_or_crash does. */
static int post_together(target_ref target, const json_t *version, struct forge_draft *drafts,
			 size_t count, struct error *err)
{
	auto_free char *path = api_pull_path(target, "/draft_notes");
	for (struct forge_draft *draft = drafts; draft < drafts + count; draft++)
		if (!draft->rejected &&
		    api_write(target, "POST", path, positioned("note", version, draft), NULL, err) <
			    0 &&
		    api_reject_draft(draft, err) < 0)
			return -1;
	int published = post_or_crash(target, "/draft_notes/bulk_publish", json_object(), err);
	return published == 0 && discard_our_drafts(target, err) < 0 ? -1 : published;
}

static int post_missing(target_ref target, const json_t *version, struct forge_draft *drafts,
			size_t count, struct error *err)
{
	auto_map struct map posted = {0};
	if (read_posted(target, &posted, err) < 0)
		return -1;
	for (struct forge_draft *draft = drafts; draft < drafts + count; draft++)
		if (!draft->rejected && !is_posted(&posted, draft) &&
		    post_or_crash(target, "/discussions", positioned("body", version, draft), err) <
			    0 &&
		    api_reject_draft(draft, err) < 0)
			return -1;
	return 0;
}

int gitlab_post_review(target_ref target, const char *commit, const char *body,
		       struct forge_draft *drafts, size_t count, struct error *err)
{
	auto_json json_t *version = NULL;
	if (find_version(target, commit, &version, err) < 0)
		return -1;
	int is_clear = discard_our_drafts(target, err);
	if (is_clear < 0)
		return -1;
	int published = is_clear ? post_together(target, version, drafts, count, err) : 0;
	if (published < 0 ||
	    (published == 0 && post_missing(target, version, drafts, count, err) < 0))
		return -1;

	/* A draft with a wrong position is accepted, and silently dropped when it is published. */
	auto_map struct map posted = {0};
	if (read_posted(target, &posted, err) < 0)
		return -1;
	for (struct forge_draft *draft = drafts; draft < drafts + count; draft++)
		draft->rejected |= !is_posted(&posted, draft);
	return 0;
}

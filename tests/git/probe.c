/* Reads a request as JSON, makes the snapshot or prunes the cache, and prints what it finds. */
#include "base/pack/changeset.h"
#include "base/text.h"
#include "git/git.h"

static const char *const kind_names[] = {"none",  "input",   "not_found", "denied",      "conflict",
					 "limit", "timeout", "cancelled", "unavailable", "system"};
static const char *const flag_names[] = {"executable",   "symlink",
					 "submodule",    "binary",
					 "lfs",          "too_large",
					 "source",       "transcoded",
					 "escaped_path", "missing",
					 "large",        "script",
					 "lone_returns", "decoded_as_declared",
					 "undecoded"};
static const char *const tree_names[] = {"target", "base", "head"};

static json_t *describe_spans(const struct line_span *spans, size_t count)
{
	json_t *list = json_array();
	for (const struct line_span *span = spans; span < spans + count; span++)
		json_array_append_new(list, json_pack("[iiii]", span->old_start, span->old_count,
						      span->new_start, span->new_count));
	return list;
}

static json_t *describe_file(struct changeset *set, const struct tree_file *file)
{
	auto_error struct error err = {0};
	auto_free char *content = NULL;
	if (changeset_read(set, file, &content, &err) < 0)
		abort();
	json_t *flags = json_array();
	for (size_t bit = 0; bit < COUNT_OF(flag_names); bit++)
		if (file->flags & 1U << bit)
			json_array_append_new(flags, json_string(flag_names[bit]));
	return json_pack("{so so si sb}", "flags", flags, "text", json_clean_string(content),
			 "size", file->size, "in_delta", file->in_delta);
}

static json_t *describe_tree(struct changeset *set, enum tree tree)
{
	auto_error struct error err = {0};
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(set, tree, &files, &count, &err) < 0)
		abort();
	json_t *object = json_object();
	for (size_t i = 0; i < count; i++)
		json_object_set_new(object, files[i].path, describe_file(set, &files[i]));
	return object;
}

static json_t *describe_changes(const struct changeset *set)
{
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	json_t *object = json_object();
	for (const struct change *change = changes; change < changes + count; change++)
		json_object_set_new(
			object, change->path,
			json_pack("{ss ss ss so so}", "status", change_status_name(change->status),
				  "old_path", change->old_path, "first_path", change->first_path,
				  "edits", describe_spans(change->edits, change->edit_count),
				  "hunks", describe_spans(change->hunks, change->hunk_count)));
	return object;
}

static json_t *describe_commits(struct changeset *set)
{
	size_t count = 0;
	const struct commit *commits = changeset_commits(set, &count);
	json_t *list = json_array();
	for (const struct commit *commit = commits; commit < commits + count; commit++) {
		json_t *files = json_object();
		for (size_t i = 0; i < commit->file_count; i++) {
			const struct commit_file *file = &commit->files[i];
			json_t *described = describe_file(set, &file->file);
			json_object_set_new(described, "edits",
					    describe_spans(file->edits, file->edit_count));
			json_object_set_new(files, file->file.path, described);
		}
		json_array_append_new(list, json_pack("{ss ss so}", "id", commit->id, "message",
						      commit->message, "files", files));
	}
	return list;
}

static int describe(json_t *answer, const struct git_snapshot *snapshot, bool brief,
		    struct error *err)
{
	auto_changeset struct changeset *set = NULL;
	if (changeset_open_paths(&set, snapshot->pack_path, snapshot->delta_path, err) < 0)
		return -1;
	json_object_update_new(answer, git_snapshot_to_json(snapshot));
	json_set_flag(answer, "commits_truncated", changeset_info(set)->commits_truncated);
	json_object_set_new(answer, "changes", describe_changes(set));
	for (enum tree tree = 0; tree < TREE_COUNT && !brief; tree++)
		json_object_set_new(answer, tree_names[tree], describe_tree(set, tree));
	if (!brief)
		json_object_set_new(answer, "commits", describe_commits(set));
	return 0;
}

static int snapshot(json_t *answer, struct launcher *launcher, const json_t *ask, struct error *err)
{
	struct git_local local = {.path = json_text(ask, "path"),
				  .base = json_text(ask, "base"),
				  .head = json_text(ask, "head")};
	struct git_origin remote = {
		.url = json_text(ask, "url"),
		.user = json_text(ask, "user"),
		.token = json_text(ask, "token"),
		.target_branch = json_text(ask, "target_branch"),
		.head_ref = json_text(ask, "head_ref"),
		.head_id = json_text(ask, "head_id"),
		.target_id = json_text(ask, "target_id"),
		.proxy = json_text(ask, "proxy"),
		.no_proxy = json_text(ask, "no_proxy"),
		.ca_file = json_text(ask, "ca_file"),
	};
	CLEANUP(cancel_free) struct cancel *cancel = NULL;
	if (cancel_create(&cancel, err) < 0)
		return -1;
	if (json_flag(ask, "cancelled"))
		cancel_request(cancel);
	struct git_request request = {
		.local = local.path ? &local : NULL,
		.remote = local.path ? NULL : &remote,
		.all = json_flag(ask, "all"),
		.binaries = json_flag(ask, "binaries"),
		.cache_dir = json_text(ask, "cache"),
		.limits = git_limits_from_settings(json_at(ask, "limits")),
		.cancel = cancel,
	};
	auto_git_snapshot struct git_snapshot made = {0}, restored = {0};
	if (git_snapshot_create(&made, launcher, &request, err) < 0)
		return -1;
	auto_json json_t *stored = git_snapshot_to_json(&made);
	if (git_snapshot_from_json(&restored, stored, err) < 0 ||
	    describe(answer, &restored, json_flag(ask, "brief"), err) < 0)
		return -1;
	if (!json_flag(ask, "keep"))
		git_snapshot_remove(&made);
	return 0;
}

static int prune(json_t *answer, const json_t *ask, struct error *err)
{
	struct git_prune_result result = {0};
	if (git_prune(json_text(ask, "cache"), json_int(ask, "quota"), json_int(ask, "age_ms"),
		      &result, err) < 0)
		return -1;
	json_set_int(answer, "kept", result.kept_bytes);
	json_set_int(answer, "freed", result.freed_bytes);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct role *const tables[] = {git_roles, NULL};
	launcher_enter_role(tables, argc, argv);
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	if (launcher_start(&launcher, tables, &err) < 0)
		return 2;
	auto_json json_t *ask = json_loadf(stdin, 0, NULL);
	auto_json json_t *answer = json_object();
	if ((json_at(ask, "quota") ? prune(answer, ask, &err)
				   : snapshot(answer, launcher, ask, &err)) < 0) {
		json_set_text(answer, "error", err.message);
		json_set_text(answer, "kind", kind_names[err.kind]);
		json_set_int(answer, "retry_after_ms", err.retry_after_ms);
	}
	return json_dumpf(answer, stdout, JSON_COMPACT) < 0;
}

#include "server/forge/event.h"

#include "base/text.h"
#include "server/forge/payload.h"

static const char *const kind_names[] = {
	[FORGE_EVENT_IGNORED] = "ignored",
	[FORGE_EVENT_OPENED] = "opened",
	[FORGE_EVENT_PUSHED] = "pushed",
	[FORGE_EVENT_RETARGETED] = "retargeted",
	[FORGE_EVENT_READY] = "ready",
	[FORGE_EVENT_CLOSED] = "closed",
	[FORGE_EVENT_MERGED] = "merged",
	[FORGE_EVENT_APPROVED] = "approved",
	[FORGE_EVENT_CHANGES_REQUESTED] = "changes_requested",
	[FORGE_EVENT_UNAPPROVED] = "unapproved",
	[FORGE_EVENT_COMMENT] = "comment",
	[FORGE_EVENT_RESOLVED] = "resolved",
	[FORGE_EVENT_RERUN] = "rerun",
	[FORGE_EVENT_MERGE_GROUP] = "merge_group",
	[FORGE_EVENT_UNINSTALLED] = "uninstalled",
};

static const char *const state_names[] = {
	[FORGE_PULL_OPEN] = "open",
	[FORGE_PULL_CLOSED] = "closed",
	[FORGE_PULL_MERGED] = "merged",
};

const char *forge_event_kind_name(enum forge_event_kind kind)
{
	return kind_names[kind];
}

static json_t *user_to_json(const struct forge_user *user)
{
	json_t *object = json_object();
	json_set_int(object, "id", user->id);
	json_set_text(object, "login", user->login);
	json_set_flag(object, "bot", user->bot);
	return object;
}

json_t *forge_pull_to_json(const struct forge_pull *pull)
{
	json_t *object = json_object();
	json_set_int(object, "repo_id", pull->repo.id);
	json_set_text(object, "repo", pull->repo.name);
	json_set_int(object, "number", pull->number);
	json_set_text(object, "state", state_names[pull->state]);
	json_set_flag(object, "draft", pull->draft);
	json_set_flag(object, "from_fork", pull->from_fork);
	json_set_int(object, "fork_id", pull->fork_id);
	json_set_int(object, "fork_owner_id", pull->fork_owner_id);
	json_set_text(object, "title", pull->title);
	json_object_set_new(object, "author", user_to_json(&pull->author));
	json_set_text(object, "head", pull->head);
	json_set_text(object, "source_branch", pull->source_branch);
	json_set_text(object, "target_branch", pull->target_branch);
	json_set_text(object, "layer_below", pull->layer_below);
	json_set_text(object, "base", pull->base);
	json_set_int(object, "created_ms", pull->created_ms);
	json_set_int(object, "updated_ms", pull->updated_ms);
	return object;
}

void forge_pull_from_json(struct forge_pull *out, const json_t *stored)
{
	const char *name = json_text_or(stored, "state", "open");
	int state = text_index(name, state_names, COUNT_OF(state_names));
	*out = (struct forge_pull){
		.repo.id = json_int(stored, "repo_id"),
		.number = json_int(stored, "number"),
		.state = state < 0 ? FORGE_PULL_OPEN : (enum forge_pull_state)state,
		.draft = json_flag(stored, "draft"),
		.from_fork = json_flag(stored, "from_fork"),
		.fork_id = json_int(stored, "fork_id"),
		.fork_owner_id = json_int(stored, "fork_owner_id"),
		.created_ms = json_int(stored, "created_ms"),
		.updated_ms = json_int(stored, "updated_ms"),
	};
	struct arena *arena = &out->strings;
	out->repo.name = payload_copy(arena, json_text(stored, "repo"));
	out->title = payload_copy(arena, json_text(stored, "title"));
	out->author = payload_user(arena, json_at(stored, "author"));
	out->head = payload_copy(arena, json_text(stored, "head"));
	out->source_branch = payload_copy(arena, json_text(stored, "source_branch"));
	out->target_branch = payload_copy(arena, json_text(stored, "target_branch"));
	out->layer_below = payload_copy(arena, json_text(stored, "layer_below"));
	out->base = payload_copy(arena, json_text(stored, "base"));
}

bool forge_pulls_share_target(const struct forge_pull *a, const struct forge_pull *b)
{
	return text_equal(a->target_branch, b->target_branch) &&
	       text_equal(a->layer_below, b->layer_below);
}

json_t *forge_event_to_json(const struct forge_event *event)
{
	json_t *object = json_object(), *removed = json_array();
	json_set_text(object, "kind", kind_names[event->kind]);
	json_set_text(object, "delivery", event->delivery);
	json_set_text(object, "name", event->name);
	json_set_text(object, "reason", event->reason);
	json_object_set_new(object, "pull", forge_pull_to_json(&event->pull));
	json_object_set_new(object, "actor", user_to_json(&event->actor));
	json_set_int(object, "comment_id", event->comment_id);
	json_set_text(object, "comment", event->comment);
	json_set_text(object, "thread", event->thread);
	vec_each (id, &event->removed)
		json_array_append_new(removed, json_integer(*id));
	json_object_set_new(object, "removed", removed);
	return object;
}

int forge_event_from_json(struct forge_event *out, const json_t *stored, struct error *err)
{
	int kind = text_index(json_text_or(stored, "kind", ""), kind_names, COUNT_OF(kind_names));
	if (kind < 0)
		return error_set(err, ERR_INPUT, "the stored event is of no known kind");

	*out = (struct forge_event){.kind = (enum forge_event_kind)kind,
				    .comment_id = json_int(stored, "comment_id")};
	forge_pull_from_json(&out->pull, json_at(stored, "pull"));
	struct arena *arena = &out->pull.strings;
	out->delivery = payload_copy(arena, json_text_or(stored, "delivery", ""));
	out->name = payload_copy(arena, json_text_or(stored, "name", ""));
	out->reason = payload_copy(arena, json_text(stored, "reason"));
	out->actor = payload_user(arena, json_at(stored, "actor"));
	out->comment = payload_copy(arena, json_text(stored, "comment"));
	out->thread = payload_copy(arena, json_text(stored, "thread"));
	const json_t *removed = json_at(stored, "removed");
	for (size_t i = 0; i < json_array_size(removed); i++)
		vec_push(&out->removed, json_integer_value(json_array_get(removed, i)));
	return 0;
}

void forge_pull_release(struct forge_pull *pull)
{
	arena_release(&pull->strings);
	*pull = (struct forge_pull){0};
}

void forge_event_release(struct forge_event *event)
{
	forge_pull_release(&event->pull);
	vec_release(&event->removed);
	*event = (struct forge_event){0};
}

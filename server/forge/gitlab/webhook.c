#include "base/clock.h"
#include "base/text.h"
#include "server/forge/gitlab/gitlab.h"
#include "server/forge/payload.h"
#include "server/forge/signature.h"

#define MAX_AGE_SECONDS 300

static int verify_signed(const struct forge_webhook *webhook, const char *token, struct error *err)
{
	const char *id = webhook_header(webhook, "webhook-id");
	const char *timestamp = webhook_header(webhook, "webhook-timestamp");
	const char *signatures = webhook_header(webhook, "webhook-signature");
	if (!id || !timestamp || !signatures)
		return error_set(err, ERR_DENIED,
				 "no signature: set the webhook's signing token on the forge");
	if (!signature_standard_matches(signatures, token, id, timestamp, webhook->body,
					webhook->len))
		return error_set(err, ERR_DENIED, "the signature does not match webhook_secret");
	int64_t sent = 0, now = clock_wall_ms() / 1000;
	if (!text_to_int(timestamp, &sent) || sent < now - MAX_AGE_SECONDS ||
	    sent > now + MAX_AGE_SECONDS)
		return error_set(
			err, ERR_DENIED,
			"the signature's time is over %d seconds off: a replay, or a wrong clock",
			MAX_AGE_SECONDS);
	return 0;
}

/* The secret chooses the scheme, so a sender cannot pick the weaker one. */
static int verify(const struct forge_webhook *webhook, const char *secret, struct error *err)
{
	if (text_starts_with(secret, "whsec_"))
		return verify_signed(webhook, secret, err);
	if (!signature_secret_matches(webhook_header(webhook, "X-Gitlab-Token"), secret))
		return error_set(err, ERR_DENIED,
				 "X-Gitlab-Token is missing or does not match webhook_secret");
	return 0;
}

static bool asks_for_changes(const json_t *reviewers, int64_t user)
{
	for (size_t i = 0; i < json_array_size(reviewers); i++) {
		const json_t *reviewer = json_array_get(reviewers, i);
		if (json_int(reviewer, "id") == user &&
		    text_equal(json_text(reviewer, "state"), "requested_changes"))
			return true;
	}
	return false;
}

/* An update is also sent for labels, reviewers, titles and much else. */
static enum forge_event_kind kind_of_update(const json_t *payload)
{
	const json_t *changes = json_at(payload, "changes");
	int64_t user = json_int(payload, "user.id");
	if (json_at(changes, "target_branch"))
		return FORGE_EVENT_RETARGETED;
	if (json_text(payload, "object_attributes.oldrev"))
		return FORGE_EVENT_PUSHED;
	if (json_flag(changes, "draft.previous") && !json_flag(changes, "draft.current"))
		return FORGE_EVENT_READY;
	if (asks_for_changes(json_at(changes, "reviewers.current"), user) &&
	    !asks_for_changes(json_at(changes, "reviewers.previous"), user))
		return FORGE_EVENT_CHANGES_REQUESTED;
	/* Resolving the last thread sends an update with no changes. */
	if (json_object_size(changes) == 0 &&
	    json_flag(payload, "object_attributes.blocking_discussions_resolved"))
		return FORGE_EVENT_RESOLVED;
	return FORGE_EVENT_IGNORED;
}

static enum forge_event_kind kind_of_action(const json_t *payload)
{
	const char *action = json_text(payload, "object_attributes.action");
	if (text_equal(action, "open") || text_equal(action, "reopen"))
		return FORGE_EVENT_OPENED;
	if (text_equal(action, "close"))
		return FORGE_EVENT_CLOSED;
	if (text_equal(action, "merge"))
		return FORGE_EVENT_MERGED;
	if (text_equal(action, "approved") || text_equal(action, "approval"))
		return FORGE_EVENT_APPROVED;
	if (text_equal(action, "unapproved") || text_equal(action, "unapproval"))
		return FORGE_EVENT_UNAPPROVED;
	return text_equal(action, "update") ? kind_of_update(payload) : FORGE_EVENT_IGNORED;
}

static int read_request(const json_t *payload, const json_t *request, struct forge_event *out,
			struct error *err)
{
	struct forge_pull *pull = &out->pull;
	if (payload_repo(&pull->strings, json_at(payload, "project"), &pull->repo, err) < 0)
		return -1;
	gitlab_fill_pull(request, pull);
	if (pull->author.id == out->actor.id)
		pull->author = out->actor;
	/* There is no commit while GitLab prepares the diff, or once the source is gone. */
	if (!pull->head && pull->number > 0)
		return 0;
	return payload_check_pull(pull, err);
}

static int read_note(const json_t *payload, struct forge_event *out, struct error *err)
{
	const json_t *note = json_at(payload, "object_attributes");
	if (!text_equal(json_text(note, "noteable_type"), "MergeRequest"))
		return event_ignore(out, "the comment is not on a merge request");
	if (json_flag(note, "system") ||
	    !text_equal(json_text_or(note, "action", "create"), "create"))
		return event_ignore(out, "the comment is not new");
	event_set_comment(out, json_int(note, "id"), json_text_or(note, "note", ""));
	if (text_equal(json_text(note, "type"), "DiffNote"))
		out->thread = payload_copy(&out->pull.strings, json_text(note, "discussion_id"));
	return read_request(payload, json_at(payload, "merge_request"), out, err);
}

static int read_event(const char *type, const json_t *payload, struct forge_event *out,
		      struct error *err)
{
	if (text_equal(type, "note"))
		return read_note(payload, out, err);
	if (!text_equal(type, "merge_request"))
		return event_ignore(out, "not about a merge request");
	out->kind = kind_of_action(payload);
	if (out->kind == FORGE_EVENT_IGNORED)
		event_ignore(out, "the code under review did not change");
	return read_request(payload, json_at(payload, "object_attributes"), out, err);
}

static const char *delivery_id(const struct forge_webhook *webhook)
{
	const char *id = webhook_header(webhook, "webhook-id");
	return id ? id : webhook_header(webhook, "Idempotency-Key");
}

int gitlab_read_webhook(struct forge *forge, const struct forge_webhook *webhook,
			const char *secret, struct forge_event *out, struct error *err)
{
	(void)forge;
	auto_json json_t *payload = NULL;
	if (verify(webhook, secret, err) < 0 ||
	    payload_parse(&payload, webhook->body, webhook->len, err) < 0)
		return -1;
	/* The payload names its own kind, which also serves for system hooks. */
	const char *type = json_text_or(payload, "object_kind", "unknown");
	event_begin(out, webhook, delivery_id(webhook), type,
		    json_text(payload, "object_attributes.action"));
	out->actor = payload_user(&out->pull.strings, json_at(payload, "user"));
	return read_event(type, payload, out, err) < 0 ? error_wrap(err, "%s", out->name) : 0;
}

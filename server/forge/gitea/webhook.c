#include "base/text.h"
#include "server/forge/gitea/gitea.h"
#include "server/forge/payload.h"
#include "server/forge/signature.h"

#define REVIEW_ID_DIGITS 13 /* few enough for any reader of JSON */

/* Gitea also sends GitHub's headers, but its payloads differ. */
static const char *gitea_header(const struct forge_webhook *webhook, const char *suffix)
{
	auto_free char *gitea = xformat("X-Gitea-%s", suffix);
	auto_free char *forgejo = xformat("X-Forgejo-%s", suffix);
	const char *value = webhook_header(webhook, gitea);
	return value ? value : webhook_header(webhook, forgejo);
}

static bool is_draft(const json_t *payload)
{
	const json_t *draft = json_at(payload, "pull_request.draft");
	return draft ? json_is_true(draft)
		     : gitea_title_is_draft(json_text(payload, "pull_request.title"));
}

static enum forge_event_kind kind_of_action(const json_t *payload)
{
	const char *action = json_text(payload, "action");
	if (text_equal(action, "opened") || text_equal(action, "reopened"))
		return FORGE_EVENT_OPENED;
	if (text_equal(action, "synchronized"))
		return FORGE_EVENT_PUSHED;
	if (text_equal(action, "closed"))
		return FORGE_EVENT_CLOSED;
	if (!text_equal(action, "edited"))
		return FORGE_EVENT_IGNORED;
	if (json_is_object(json_at(payload, "changes.ref")))
		return FORGE_EVENT_RETARGETED;
	if (gitea_title_is_draft(json_text(payload, "changes.title.from")) && !is_draft(payload))
		return FORGE_EVENT_READY;
	return FORGE_EVENT_IGNORED;
}

/* The event gives no id, so the text is known by the digest of all that was sent. */
static int read_review(const json_t *payload, enum forge_event_kind kind, struct forge_event *out,
		       struct error *err)
{
	const char *text = json_text_or(payload, "review.content", "");
	if (kind == FORGE_EVENT_COMMENT && !*text)
		return event_ignore(out, "the review has no decision and no text");
	auto_free char *sent = json_dumps(payload, JSON_COMPACT);
	auto_free char *digest = signature_digest(sent, strlen(sent));
	digest[REVIEW_ID_DIGITS] = '\0';
	event_set_review_text(out, strtoll(digest, NULL, 16), text);
	return dialect_pull_event(payload, kind, out, err);
}

static int read_event(const char *type, const json_t *payload, struct forge_event *out,
		      struct error *err)
{
	if (text_equal(type, "pull_request"))
		return dialect_pull_event(payload, kind_of_action(payload), out, err);
	if (text_equal(type, "pull_request_approved"))
		return read_review(payload, FORGE_EVENT_APPROVED, out, err);
	if (text_equal(type, "pull_request_rejected"))
		return read_review(payload, FORGE_EVENT_CHANGES_REQUESTED, out, err);
	if (text_equal(type, "issue_comment"))
		return dialect_issue_comment_event(payload, out, err);
	if (text_equal(type, "pull_request_comment"))
		return read_review(payload, FORGE_EVENT_COMMENT, out, err);
	return event_ignore(out, "not about a pull request");
}

int gitea_read_webhook(struct forge *forge, const struct forge_webhook *webhook, const char *secret,
		       struct forge_event *out, struct error *err)
{
	(void)forge;
	const char *signature = gitea_header(webhook, "Signature");
	if (!signature || !*signature)
		return error_set(err, ERR_DENIED,
				 "no signature: set the webhook's secret on the forge");
	/* Unlike GitHub, Gitea signs the JSON within a form. */
	auto_free char *form = dialect_form_payload(webhook);
	const char *text = form ? form : webhook->body;
	size_t len = form ? strlen(form) : webhook->len;
	if (!signature_hmac_matches(signature, secret, text, len))
		return error_set(err, ERR_DENIED, "the signature does not match webhook_secret");

	const char *type = gitea_header(webhook, "Event");
	if (!type)
		return error_set(err, ERR_INPUT, "no X-Gitea-Event header");
	auto_json json_t *payload = NULL;
	if (payload_parse(&payload, text, len, err) < 0)
		return -1;
	event_begin(out, webhook, gitea_header(webhook, "Delivery"), type,
		    json_text(payload, "action"));
	out->actor = payload_user(&out->pull.strings, json_at(payload, "sender"));
	if (read_event(type, payload, out, err) < 0)
		return error_wrap(err, "%s", out->name);
	out->pull.draft = is_draft(payload);
	return 0;
}

#include "server/workflow/requests.h"

#include "server/forge/event.h"
#include "server/store/steps.h"

static int queue(struct db *db, const json_t *review, const char *subject, const json_t *input,
		 struct error *err)
{
	const struct step_draft draft = {.review = json_int(review, "id"),
					 .name = STEP_EVENT,
					 .subject = subject,
					 .pool = POOL_FORGE,
					 .input = input};
	return step_add(db, &draft, err);
}

int request_rerun(struct db *db, const json_t *review, struct error *err)
{
	const struct forge_event event = {.kind = FORGE_EVENT_RERUN, .delivery = ""};
	auto_json json_t *input =
		json_pack("{so sb}", "event", forge_event_to_json(&event), "by_operator", true);
	return queue(db, review, forge_event_kind_name(event.kind), input, err);
}

int request_override(struct db *db, const json_t *review, const char *who, const char *reason,
		     struct error *err)
{
	const char *head = json_text(review, "head");
	if (!head)
		return error_set(err, ERR_CONFLICT,
				 "no commit of this pull request has been seen yet");
	auto_json json_t *input =
		json_pack("{s{ss ss? ss ss}}", "override", "head", head, "target",
			  json_text(review, "pull.target_branch"), "who", who, "reason", reason);
	return queue(db, review, "override", input, err);
}

#include "agents/model/model.h"

#include "agents/model/briefing.h"
#include "agents/model/loop.h"
#include "agents/model/reading.h"
#include "agents/model/reproduce.h"
#include "agents/model/review.h"
#include "agents/model/tools.h"

static void answer(json_t *record, struct session *session, const parts *all)
{
	auto_buf struct buf system = BUF_INIT(MIB);
	buf_add_text(&system, prompt("answerer.md"));
	show_guidelines(&system, session);
	describe_commands(&system, session);

	auto_buf struct buf files = BUF_INIT(session->context_bytes / 8);
	show_changed_files(&files, session->job);
	auto_buf struct buf question = BUF_INIT(8 * MIB);
	show_intent(&question, session);
	buf_printf(&question, "The changed files:\n%s\nThe diff%s:\n", buf_text(&files),
		   all->len > 1 ? " starts" : "");
	if (all->len)
		part_show(&question, &all->items[0]);
	buf_printf(&question, "\nThe maintainer asks: %s",
		   json_text(session->briefing, "question"));

	auto_error struct error err = {0};
	auto_free char *reply = NULL;
	if (converse(&reply, session, buf_text(&system), buf_text(&question), &err) < 0)
		buf_printf(&session->missed, "It did not finish: %.300s.", reason_of(&err));
	else
		set_shortened(record, "answer", reply, FINDING_MAX_ANSWER_BYTES);
}

int model_consult(struct job *job, struct error *err)
{
	auto_session struct session session = session_start(job);
	auto_parts parts all = {0};
	auto_json json_t *record = json_pack("{ss}", "type", "model");
	bool asked = json_text(session.briefing, "question");
	parts_split(&all, &session, session.context_bytes / 3);
	if (asked || all.len)
		tools_offer(&session);
	if (!json_flag(session.model, "mcp_only"))
		(asked ? answer : review_change)(record, &session, &all);
	set_shortened(record, "missed", buf_text(&session.missed), FINDING_MAX_MESSAGE_BYTES);
	json_set_int(record, "tool_calls", (int64_t)session.tool_calls);
	job->sink(record, job->sink_context);
	return 0;
}

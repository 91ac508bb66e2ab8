#include "agents/model/model.h"

#include "agents/model/chat.h"
#include "agents/model/diff.h"
#include "agents/model/loop.h"
#include "agents/model/reading.h"
#include "agents/model/reproduce.h"
#include "agents/model/tools.h"

#define MAX_WALKTHROUGH_BYTES 1500
#define MAX_FAILURES_IN_A_ROW 3
#define MAX_FILES_NAMED 5
#define MAX_REASONS_NAMED 5

static bool concerns(const char *pattern, const strings *paths)
{
	vec_each (path, paths)
		if (path_matches(pattern, *path))
			return true;
	return false;
}

/* `paths` are the files that the conversation is about. */
static char *instructions(const struct session *session, const char *task, const strings *paths)
{
	struct buf text = BUF_INIT(MIB);
	buf_add_text(&text, task);
	describe_commands(&text, session);
	auto_buf struct buf own = BUF_INIT(session->context_bytes / 6);
	json_each (entry, json_at(session->job->settings, "instructions")) {
		const char *pattern = json_text_or(entry, "match", "**");
		if (concerns(pattern, paths))
			buf_printf(&own, "\nThe maintainers say, for %s: %s\n", pattern,
				   json_text(entry, "text"));
	}
	buf_add_text(&text, buf_text(&own));
	return buf_detach(&text);
}

static const char *reason_of(const struct error *err)
{
	return err->kind == ERR_TIMEOUT ? "its time ran out" : err->message;
}

/* Sets `key` to as much of `text` as `max_bytes` allows, unless it is blank. */
static void set_reply(json_t *record, const char *key, const char *text, size_t max_bytes)
{
	text += strspn(text, " \t\r\n");
	size_t len = strlen(text), kept = utf8_prefix(text, len, max_bytes - strlen("\u2026"));
	auto_free char *shown = xformat("%.*s%s", (int)kept, text, kept < len ? "\u2026" : "");
	if (len)
		json_set_text(record, key, shown);
}

/* A finding outside the diff, such as a stale caller, goes with the first part. */
static void list_findings(struct buf *out, const struct session *session,
			  const struct diff_part *part, bool is_first)
{
	json_each (finding, json_at(session->briefing, "findings")) {
		const char *path = json_text(finding, "path");
		if (changeset_change(session->job->set, path) ? strings_contain(&part->paths, path)
							      : is_first)
			buf_printf(out, "%zu. %s:%d: %s\n", finding_index + 1, path,
				   (int)json_int(finding, "line"), json_text(finding, "message"));
	}
}

static int review_part(char **reply, struct session *session, const diff_parts *parts, size_t index,
		       struct error *err)
{
	const struct diff_part *part = &parts->items[index];
	auto_free char *subject = xformat("%s.md", session->agent);
	auto_free char *task = xformat("%s\n%s", prompt("reviewer.md"), prompt(subject));
	auto_free char *system = instructions(session, task, &part->paths);
	auto_buf struct buf known = BUF_INIT(session->context_bytes / 8);
	list_findings(&known, session, part, index == 0);
	auto_free char *question =
		xformat("The analysers have reported:\n%s\nThe diff, part %zu of %zu:\n%s",
			known.len ? known.data : "nothing\n", index + 1, parts->len, part->text);
	error_clear(&session->failed_check);
	if (converse(reply, session, system, question, err) < 0)
		return -1;
	if (!session->failed_check.message)
		return 0;
	free(STEAL(*reply));
	return error_set(err, ERR_LIMIT, "a finding's second check failed, as %s",
			 session->failed_check.message);
}

struct progress {
	size_t finished;
	strings unread;
	strings reasons;  /* why parts failed, each once */
	struct buf notes; /* the last reply to each part */
};

static void review_parts(struct progress *progress, struct session *session,
			 const diff_parts *parts)
{
	int failures = 0;
	for (size_t i = 0; i < parts->len; i++) {
		auto_free char *reply = NULL;
		auto_error struct error err = {0};
		if (failures < MAX_FAILURES_IN_A_ROW &&
		    review_part(&reply, session, parts, i, &err) < 0) {
			failures = err.kind == ERR_LIMIT ? failures + 1 : MAX_FAILURES_IN_A_ROW;
			if (!strings_contain(&progress->reasons, reason_of(&err)))
				strings_add(&progress->reasons, reason_of(&err));
		}
		if (reply) {
			failures = 0;
			progress->finished++;
			buf_printf(&progress->notes, "%s%.*s", progress->notes.len ? " " : "",
				   (int)utf8_prefix(reply, strlen(reply), MAX_WALKTHROUGH_BYTES),
				   reply);
			continue;
		}
		vec_each (path, &parts->items[i].paths)
			if (!strings_contain(&progress->unread, *path))
				strings_add(&progress->unread, *path);
	}
}

static void name_files(struct buf *out, const strings *paths)
{
	for (size_t i = 0; i < MIN_OF(paths->len, MAX_FILES_NAMED); i++)
		buf_printf(out, "%s `%.100s`", i ? "," : "", paths->items[i]);
	if (paths->len > MAX_FILES_NAMED)
		buf_printf(out, " and %zu more", paths->len - MAX_FILES_NAMED);
	buf_add_char(out, '.');
}

static void say_what_was_cut(struct buf *out, const diff_parts *parts)
{
	auto_strings strings cut = {0};
	vec_each (part, parts)
		vec_each (path, &part->cut)
			if (!strings_contain(&cut, *path))
				strings_add(&cut, *path);
	if (!cut.len)
		return;
	buf_printf(out, "%sIt saw only the first %d bytes of some added lines in",
		   text_ends_with(buf_text(out), ".") ? " " : "", MAX_SHOWN_LINE_BYTES);
	name_files(out, &cut);
}

static void say_what_was_missed(struct session *session, const struct progress *progress,
				const diff_parts *parts)
{
	struct buf *out = &session->missed;
	if (session->turned_away)
		buf_printf(out, "It had %zu more findings than one agent may report. ",
			   session->turned_away);
	if (progress->finished < parts->len) {
		buf_printf(out, "It finished %zu of %zu parts of the diff", progress->finished,
			   parts->len);
		for (size_t i = 0; i < MIN_OF(progress->reasons.len, MAX_REASONS_NAMED); i++)
			buf_printf(out, "%s %.200s", i ? ";" : ":", progress->reasons.items[i]);
		buf_add_text(out, ". Not fully read:");
		name_files(out, &progress->unread);
	}
	say_what_was_cut(out, parts);
}

/* Several parts' accounts are made into one, if the model can still be asked. */
static void write_walkthrough(json_t *record, struct session *session,
			      const struct progress *progress)
{
	const char *notes = buf_text(&progress->notes);
	auto_error struct error err = {0};
	auto_turn struct turn turn = {0};
	auto_chat struct chat chat = chat_start(session, prompt("walkthrough.md"), notes, NULL);
	if (progress->finished > 1 && !progress->unread.len && chat_next(&chat, &turn, &err) == 0 &&
	    !turn.cut)
		notes = buf_text(&turn.text);
	set_reply(record, "walkthrough", notes, MAX_WALKTHROUGH_BYTES);
}

static void review(json_t *record, struct session *session, const diff_parts *parts)
{
	struct progress progress = {.notes = BUF_INIT(session->context_bytes / 2)};
	review_parts(&progress, session, parts);
	say_what_was_missed(session, &progress, parts);
	if (text_equal(session->agent, "correctness"))
		write_walkthrough(record, session, &progress);
	strings_release(&progress.unread);
	strings_release(&progress.reasons);
	buf_release(&progress.notes);
}

static void answer(json_t *record, struct session *session, const diff_parts *parts)
{
	auto_strings strings paths = {0};
	for (size_t i = 0; i < session->job->change_count; i++)
		strings_add(&paths, session->job->changes[i].path);
	auto_buf struct buf files = BUF_INIT(session->context_bytes / 8);
	show_changed_files(&files, session->job);
	auto_free char *system = instructions(session, prompt("answerer.md"), &paths);
	auto_free char *question = xformat(
		"The changed files:\n%s\nThe diff%s:\n%s\nThe maintainer asks: %s",
		buf_text(&files), parts->len > 1 ? " starts" : "",
		parts->len ? parts->items[0].text : "", json_text(session->briefing, "question"));
	auto_error struct error err = {0};
	auto_free char *reply = NULL;
	if (converse(&reply, session, system, question, &err) < 0)
		buf_printf(&session->missed, "It did not finish: %.300s.", reason_of(&err));
	else
		set_reply(record, "answer", reply, FINDING_MAX_ANSWER_BYTES);
}

int model_consult(struct job *job, struct error *err)
{
	auto_session struct session session = session_start(job);
	auto_diff_parts diff_parts parts = {0};
	auto_json json_t *record = json_pack("{ss}", "type", "model");
	bool asked = json_text(session.briefing, "question");
	split_diff(&parts, &session, session.context_bytes / 3);
	if (asked || parts.len)
		tools_offer(&session);
	if ((asked || parts.len) && !json_flag(session.model, "mcp_only"))
		(asked ? answer : review)(record, &session, &parts);
	set_reply(record, "missed", buf_text(&session.missed), FINDING_MAX_MESSAGE_BYTES);
	json_set_int(record, "tool_calls", (int64_t)session.tool_calls);
	job->sink(record, job->sink_context);
	return 0;
}

#include "agents/model/review.h"

#include "agents/model/briefing.h"
#include "agents/model/chat.h"
#include "agents/model/claims.h"
#include "agents/model/loop.h"
#include "agents/model/reading.h"
#include "agents/model/related.h"
#include "agents/model/reproduce.h"

#define MAX_WALKTHROUGH_BYTES 1500
#define MAX_FAILURES_IN_A_ROW 3
#define MAX_FILES_NAMED 5
#define MAX_REASONS_NAMED 5
#define TOOLS_PROBE "Call the search tool with the text `ping`."

struct progress {
	size_t finished;
	struct map unread, cut; /* paths */
	strings reasons;        /* why parts failed, each once */
	struct buf notes;       /* the last reply to each part */
	size_t note_count;
};

static void list_finding(struct buf *out, size_t number, const json_t *finding)
{
	buf_printf(out, "%zu. %s:%d: %s\n", number, json_text(finding, "path"),
		   (int)json_int(finding, "line"), json_text(finding, "message"));
}

/* A finding outside the diff, such as a stale caller, goes with the first part. */
static void list_findings(struct buf *out, const struct session *session, const struct part *part,
			  bool is_first)
{
	const json_t *findings = json_at(session->briefing, "findings");
	auto_buf struct buf list = BUF_INIT(session->context_bytes / 8);
	json_each (finding, findings) {
		const char *path = json_text(finding, "path");
		if (changeset_change(session->job->set, path) ? part_has_path(part, path)
							      : is_first)
			list_finding(&list, finding_index + 1, finding);
	}
	buf_printf(out, "The analysers have reported:\n%s\n", list.len ? list.data : "nothing\n");
	buf_truncate(&list, 0);
	json_each (finding, json_at(session->briefing, "standing"))
		if (!json_flag(finding, "withdrawn"))
			list_finding(&list, json_array_size(findings) + finding_index + 1, finding);
	if (list.len)
		buf_printf(out, "You reported these before. Doubt any that is mended now:\n%s\n",
			   list.data);
}

/* What every part's conversation starts from. */
struct groundwork {
	const parts *all;
	struct buf system;
	struct mentions mentions;
	size_t diff_bytes;
};

/* A first request may fill five eighths of the context, and all of them half of the budget. The
 * rest is for the model's own reading, and for second checks. */
static size_t room_for_related(const struct session *session, const struct groundwork *ground,
			       size_t question_bytes, const struct part *part)
{
	size_t fixed = ground->system.len + json_dumpb(session->tools, NULL, 0, JSON_COMPACT) +
		       question_bytes;
	size_t in_context = session->context_bytes / 8 * 5;
	size_t spare =
		session->budget_bytes / 2 - MIN_OF(ground->diff_bytes, session->budget_bytes / 2);
	size_t in_budget = part->bytes + spare / ground->all->len;
	size_t most = MIN_OF(in_context, in_budget);
	return most - MIN_OF(fixed, most);
}

/* What all parts share comes first, so that a provider can cache it. */
static int review_part(char **reply, struct session *session, const struct groundwork *ground,
		       const struct part *part, struct error *err)
{
	const parts *all = ground->all;
	size_t index = (size_t)(part - all->items);
	auto_buf struct buf question = BUF_INIT(8 * MIB);
	show_intent(&question, session);
	list_findings(&question, session, part, index == 0);
	if (json_object_size(json_at(session->briefing, "new_lines")))
		buf_add_text(&question,
			     "You reviewed an earlier push. Only what is new is shown.\n");
	buf_printf(&question, "The diff, part %zu of %zu:\n", index + 1, all->len);
	part_show(&question, part);
	related_show(&question, session, &ground->mentions, part,
		     room_for_related(session, ground, question.len, part));

	error_clear(&session->failed_check);
	if (converse(reply, session, buf_text(&ground->system), buf_text(&question), err) < 0)
		return -1;
	if (!session->failed_check.message)
		return 0;
	free(STEAL(*reply));
	return error_set(err, ERR_LIMIT, "a finding's second check failed, as %s",
			 session->failed_check.message);
}

static void add_note(struct progress *progress, const char *note)
{
	progress->note_count++;
	buf_printf(&progress->notes, "%s%.*s", progress->notes.len ? " " : "",
		   (int)utf8_prefix(note, strlen(note), MAX_WALKTHROUGH_BYTES), note);
}

static void add_reason(struct progress *progress, const struct error *err)
{
	if (!strings_contain(&progress->reasons, reason_of(err)))
		strings_add(&progress->reasons, reason_of(err));
}

static void leave_unread(struct progress *progress, const struct part *part)
{
	vec_each (piece, &part->pieces)
		map_put(&progress->unread, piece->change->path, NULL);
}

static void review_parts(struct progress *progress, struct session *session, const parts *all)
{
	auto_free char *subject = xformat("%s.md", session->agent);
	struct groundwork ground = {.all = all, .system = BUF_INIT(MIB)};
	buf_printf(&ground.system, "%s\n%s", prompt("reviewer.md"), prompt(subject));
	show_guidelines(&ground.system, session);
	describe_commands(&ground.system, session);
	vec_each (part, all)
		ground.diff_bytes += part->bytes;
	if (ground.diff_bytes < session->budget_bytes / 2)
		related_scan(&ground.mentions, session, all);
	int failures = 0;
	vec_each (part, all) {
		auto_free char *reply = NULL;
		auto_error struct error err = {0};
		if (failures < MAX_FAILURES_IN_A_ROW &&
		    review_part(&reply, session, &ground, part, &err) < 0) {
			failures = err.kind == ERR_LIMIT ? failures + 1 : MAX_FAILURES_IN_A_ROW;
			add_reason(progress, &err);
		}
		if (!reply) {
			leave_unread(progress, part);
			continue;
		}
		failures = 0;
		progress->finished++;
		add_note(progress, reply);
	}
	buf_release(&ground.system);
	mentions_release(&ground.mentions);
}

/* A server drops the tools without a word when the model's chat template has none. The model can
 * then report nothing, and its silence must not pass a gate. */
static int check_tools_arrive(struct session *session, struct error *err)
{
	auto_chat struct chat chat =
		chat_start(session, "Do as you are told.", TOOLS_PROBE, session->tools);
	auto_turn struct turn turn = {0};
	if (chat_next(&chat, &turn, err) < 0)
		return -1;
	return json_array_size(turn.calls) || chat_counted_tools(&chat)
		       ? 0
		       : error_set(err, ERR_INPUT,
				   "its server drops the tools, so it can report nothing");
}

static void doubt_silence(struct progress *progress, struct session *session, const parts *all)
{
	auto_error struct error err = {0};
	if (!progress->finished || session->tool_calls || !json_flag(session->briefing, "gates") ||
	    check_tools_arrive(session, &err) == 0)
		return;
	add_reason(progress, &err);
	progress->finished = 0;
	vec_each (part, all)
		leave_unread(progress, part);
}

/* Tells the host which files need not be read again. False if any must. */
static bool report_finished(struct progress *progress, const struct session *session,
			    const parts *all)
{
	auto_map struct map whole = {0};
	vec_each (part, all) {
		vec_each (piece, &part->pieces) {
			const char *path = piece->change->path;
			if (piece->cut)
				map_put(&progress->cut, path, NULL);
			bool hides_code = map_find(&progress->cut, path, strlen(path)) &&
					  piece->change->new_file->flags & FILE_SOURCE;
			bool read = !hides_code && !session->turned_away &&
				    !map_find(&progress->unread, path, strlen(path));
			map_put(&whole, path, read ? progress : NULL);
		}
	}
	bool all_read = true;
	map_each (file, &whole) {
		auto_json json_t *record =
			json_pack("{ssss}", "type", "finished", "path", file->key);
		if (file->value)
			session->job->sink(record, session->job->sink_context);
		all_read &= file->value != NULL;
	}
	return all_read;
}

static void name_files(struct buf *out, const struct map *paths)
{
	size_t count = paths->entries.len;
	for (size_t i = 0; i < MIN_OF(count, MAX_FILES_NAMED); i++)
		buf_printf(out, "%s `%.100s`", i ? "," : "", paths->entries.items[i].key);
	if (count > MAX_FILES_NAMED)
		buf_printf(out, " and %zu more", count - MAX_FILES_NAMED);
	buf_add_text(out, ". ");
}

static void say_what_was_missed(struct session *session, const struct progress *progress,
				const parts *all)
{
	struct buf *out = &session->missed;
	if (session->turned_away)
		buf_printf(out, "It had %zu more findings than one agent may report. ",
			   session->turned_away);
	if (progress->finished < all->len) {
		buf_printf(out, "It finished %zu of %zu parts of the diff", progress->finished,
			   all->len);
		for (size_t i = 0; i < MIN_OF(progress->reasons.len, MAX_REASONS_NAMED); i++)
			buf_printf(out, "%s %.200s", i ? ";" : ":", progress->reasons.items[i]);
		buf_add_text(out, ". Not fully read:");
		name_files(out, &progress->unread);
	}
	if (progress->cut.entries.len) {
		buf_printf(out, "It saw only the first %d bytes of some added lines in",
			   MAX_SHOWN_LINE_BYTES);
		name_files(out, &progress->cut);
	}
}

/* Several accounts are made into one, if the model can still be asked. */
static void write_walkthrough(json_t *record, struct session *session,
			      const struct progress *progress)
{
	const char *notes = buf_text(&progress->notes);
	auto_error struct error err = {0};
	auto_turn struct turn turn = {0};
	auto_chat struct chat chat = chat_start(session, prompt("walkthrough.md"), notes, NULL);
	if (progress->note_count > 1 && !progress->unread.entries.len &&
	    chat_next(&chat, &turn, &err) == 0 && !turn.cut)
		notes = buf_text(&turn.text);
	set_shortened(record, "walkthrough", notes, MAX_WALKTHROUGH_BYTES);
}

void review_change(json_t *record, struct session *session, const parts *all)
{
	auto_error struct error err = {0};
	if (take_standing(session, &err) < 0 || session->failed_check.message)
		buf_printf(&session->missed,
			   "It could not check an earlier finding again: %.200s. ",
			   reason_of(err.message ? &err : &session->failed_check));

	struct progress progress = {.notes = BUF_INIT(session->context_bytes / 2)};
	if (json_text(session->briefing, "walkthrough"))
		add_note(&progress, json_text(session->briefing, "walkthrough"));
	review_parts(&progress, session, all);
	doubt_silence(&progress, session, all);
	json_set_flag(record, "unread", !report_finished(&progress, session, all));
	say_what_was_missed(session, &progress, all);
	if (text_equal(session->agent, "correctness"))
		write_walkthrough(record, session, &progress);
	map_release(&progress.unread);
	map_release(&progress.cut);
	strings_release(&progress.reasons);
	buf_release(&progress.notes);
}

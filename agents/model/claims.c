#include "agents/model/claims.h"

#include <strings.h>

#include "agents/model/chat.h"
#include "agents/model/diff.h"
#include "agents/model/reading.h"
#include "base/secret/mask.h"

#define MAX_FINDINGS 10
#define LINES_AROUND_A_CLAIM 40
#define MIN_QUOTE_OF_A_CUT_LINE 200
#define MAX_NOTE_CODE_BYTES 400
#define LINE_END_MARK " \u21b5 "

/* A check that was deleted leaves no added line to point at, so the lines around it count too. */
static bool is_changed(const struct change *change, uint32_t line)
{
	const struct line_span *hunk = change_hunk_at(change, line);
	return change_adds(change, line, line) ||
	       (hunk && hunk->old_count &&
		change_removes(change, hunk->old_start, hunk->old_start + hunk->old_count - 1));
}

static bool quotes(const char *quote, const char *line)
{
	auto_free char *quoted = finding_quote_anchor(quote);
	auto_free char *actual = finding_quote_anchor(line);
	if (strlen(line) > MAX_SHOWN_LINE_BYTES && strlen(quoted) >= MIN_QUOTE_OF_A_CUT_LINE)
		actual[MIN_OF(strlen(quoted), strlen(actual))] = '\0';
	return *quoted && mask_matches(quoted, actual);
}

static const struct reproduction *cited(const struct session *session, const json_t *claim)
{
	int64_t number = json_int(claim, "command");
	return number >= 1 && (size_t)number <= session->reproductions.len
		       ? &session->reproductions.items[number - 1]
		       : NULL;
}

/* Why a claim cannot stand, in words for the model, or NULL. */
static const char *vet(const struct session *session, const json_t *claim, const struct lines *file)
{
	enum severity severity;
	int64_t line = json_int(claim, "line");
	if (!severity_parse(json_text(claim, "severity"), &severity))
		return "Give a severity of low, medium, high or critical.";
	const struct change *change = changeset_change(session->job->set, json_text(claim, "path"));
	if (!change || line < 1 || (size_t)line > file->each.len ||
	    !is_changed(change, (uint32_t)line))
		return "The change does not add that line, or remove any near it.";
	if (!quotes(json_text(claim, "quote"), lines_at(file, line)))
		return "That is not the code at that line. Quote the whole line, exactly.";
	if (json_int(claim, "command") && !cited(session, claim))
		return "No command with that number has run.";
	return NULL;
}

static void show_evidence(struct buf *out, struct session *session, const json_t *claim,
			  const struct lines *file)
{
	int64_t line = json_int(claim, "line");
	const char *path = json_text(claim, "path");
	const struct reproduction *run = cited(session, claim);
	buf_printf(out, "The claim, about line %d of %s: %.2000s\n", (int)line, path,
		   json_text(claim, "message"));
	if (run)
		buf_printf(out, "\nThis command was run for it, and %s:\n%s\nIts output:\n%s\n",
			   run->outcome, run->script, run->output);

	auto_buf struct buf code = BUF_INIT(session->context_bytes / 3);
	for (int64_t around = LINES_AROUND_A_CLAIM; !code.len || code.overflowed; around /= 2) {
		buf_truncate(&code, 0);
		show_lines(&code, file, line - around, line + around);
	}
	buf_printf(out, "\nThe code:\n%s", buf_text(&code));

	auto_buf struct buf diff = BUF_INIT(session->context_bytes / 6);
	show_diff(&diff, session, path, line - CHANGESET_CONTEXT_LINES,
		  line + CHANGESET_CONTEXT_LINES);
	buf_printf(out, "\nWhat the change does there:%s", buf_text(&diff));
}

/* The second check is a fresh conversation, which has seen none of the first one's reasoning. */
static int confirm(struct session *session, const json_t *claim, const struct lines *file,
		   bool *confirmed, struct error *err)
{
	auto_buf struct buf question = BUF_INIT(8 * MIB);
	show_evidence(&question, session, claim, file);
	auto_chat struct chat chat =
		chat_start(session, prompt("verifier.md"), buf_text(&question), NULL);
	auto_turn struct turn turn = {0};
	if (chat_next(&chat, &turn, err) < 0)
		return -1;
	const char *verdict = buf_text(&turn.text);
	verdict += strspn(verdict, " \n*#");
	*confirmed = strncasecmp(verdict, "CONFIRMED", strlen("CONFIRMED")) == 0;
	if (*confirmed || strncasecmp(verdict, "REJECTED", strlen("REJECTED")) == 0)
		return 0;
	return error_set(err, ERR_LIMIT, "%s", turn.cut ? REPLY_TOO_LONG : "it gave no verdict");
}

/* A note is one line, so the code's own line ends are shown as marks. */
static void add_note(struct finding *finding, const char *words, const char *code, bool keep_end)
{
	auto_buf struct buf span = BUF_INIT(MIB);
	for (const char *at = code; at[strspn(at, " \r\n")]; at++) {
		if (*at == '\n')
			buf_add_text(&span, LINE_END_MARK);
		else if (*at != '\r')
			buf_add_char(&span, (char)(*at == '`' ? '\'' : *at));
	}
	const char *text = buf_text(&span);
	size_t kept = utf8_prefix(text, span.len, MAX_NOTE_CODE_BYTES);
	auto_free char *note =
		keep_end ? xformat("%s `%s`", words, text_end(text, MAX_NOTE_CODE_BYTES))
			 : xformat("%s `%.*s%s`", words, (int)kept, text,
				   kept < span.len ? "\u2026" : "");
	finding_add_evidence(finding, finding->path, finding->line, note);
}

static void add_reproduction(struct finding *finding, const struct reproduction *run)
{
	auto_free char *words = xformat("The model ran this, which %s:", run->outcome);
	add_note(finding, words, run->script, false);
	if (*run->output)
		add_note(finding, "Its output ended:", run->output, true);
}

static void report(struct session *session, const json_t *claim, const char *line)
{
	auto_finding struct finding finding = {
		.rule = xformat("%s/model", session->agent),
		.origin = ORIGIN_MODEL,
		.path = xstrdup(json_text(claim, "path")),
		.line = (uint32_t)json_int(claim, "line"),
		.end_line = (uint32_t)json_int(claim, "line"),
		.message = xstrdup(json_text(claim, "message")),
		.fix = *json_text_or(claim, "fix", "") ? xstrdup(json_text(claim, "fix")) : NULL,
		.symbol = xstrdup(""),
		.tokens = finding_quote_anchor(line),
	};
	severity_parse(json_text(claim, "severity"), &finding.severity);
	if (cited(session, claim))
		add_reproduction(&finding, cited(session, claim));
	job_report(session->job, &finding);
	session->reported++;
}

int take_claim(struct session *session, const json_t *claim, struct buf *out, struct error *err)
{
	auto_lines struct lines file = {0};
	int64_t line = json_int(claim, "line");
	lines_read(&file, session, TREE_HEAD, json_text(claim, "path"));
	const char *refusal = vet(session, claim, &file);
	auto_free char *place = xformat("%s:%d", json_text(claim, "path"), (int)line);
	if (refusal || strings_contain(&session->claimed, place)) {
		buf_add_text(out, refusal ? refusal : "That line has been dealt with.");
		return 0;
	}
	strings_add(&session->claimed, place);
	if (session->reported == MAX_FINDINGS) {
		session->turned_away++;
		buf_add_text(out, "No more findings are taken.");
		return 0;
	}
	bool confirmed = false;
	if (confirm(session, claim, &file, &confirmed, err) < 0) {
		if (err->kind != ERR_LIMIT)
			return -1;
		error_clear(&session->failed_check);
		error_record(&session->failed_check, err->kind, "%s", err->message);
		error_clear(err);
		buf_add_text(out, "It could not be checked. Go on with the rest.");
		return 0;
	}
	auto_free char *code = lines_raw_at(&file, line);
	if (confirmed)
		report(session, claim, code);
	buf_add_text(out, confirmed ? "Reported." : "A second check rejected it.");
	return 0;
}

void take_doubt(struct session *session, const json_t *doubt, struct buf *out)
{
	const json_t *finding = json_array_get(json_at(session->briefing, "findings"),
					       (size_t)json_int(doubt, "finding") - 1);
	if (!finding) {
		buf_add_text(out, "No finding has that number.");
		return;
	}
	const char *reason = json_text(doubt, "reason");
	auto_free char *kept =
		xmemdup(reason, utf8_prefix(reason, strlen(reason), FINDING_MAX_NOTE_BYTES));
	auto_json json_t *record = json_pack("{sssOss}", "type", "doubt", "fingerprint",
					     json_at(finding, "fingerprint"), "reason", kept);
	session->job->sink(record, session->job->sink_context);
	buf_add_text(out, "The doubt will be shown beside the finding, which stands.");
}

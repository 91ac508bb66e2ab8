#include "server/review/commands/answers.h"

#include <string.h>

#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/verdict.h"
#include "server/review/publish/wording.h"

#define MAX_SETTING_BYTES 1000
#define MAX_SETTINGS_BYTES (8 * KIB)
#define MAX_QUESTION_BYTES 200
#define FENCE "```"

static void write_standing(struct buf *out, const struct posting *posting,
			   const struct tracked_finding *finding)
{
	buf_printf(out, "- Found by %s in the ", finding->from_model ? "a model" : "an analyser");
	inert_code(out, finding->agent);
	buf_add_text(out, " agent, under the rule ");
	inert_code(out, finding->rule);
	buf_add_text(out, ", first in ");
	write_commit(out, posting->target, finding->first_commit);
	buf_add_text(out, ".\n- ");
	if (finding->dismissal.by) {
		buf_add_text(out, "Dismissed ");
		write_decision(out, &finding->dismissal);
	} else if (finding->gone_in) {
		buf_add_text(out, "Gone since ");
		write_commit(out, posting->target, finding->gone_in);
		buf_add_char(out, '.');
	} else if (conduct_gates(&posting->conduct, finding)) {
		buf_printf(out, "It blocks merging, as does every finding rated %s or above.",
			   severity_name(posting->conduct.gate_severity));
	} else {
		buf_add_text(out, "It does not block merging.");
	}
	buf_add_text(out, "\n\n");
}

void answer_finding(struct buf *out, const struct posting *posting,
		    const struct tracked_finding *finding)
{
	write_severity(out, (enum severity)finding->severity);
	buf_add_text(out, DOT);
	write_place(out, posting->target, finding->commit, finding->path, (uint32_t)finding->line,
		    (uint32_t)finding->end_line);
	buf_add_text(out, "\n\n");
	inert_prose(out, finding->message);
	buf_printf(out, "\n\n%s**Standing**\n\n", finding->details ? finding->details : "");
	write_standing(out, posting, finding);
	write_silencing(out, finding);
	buf_add_text(out, " To turn the rule down for a whole folder or repository, use `rules` in "
			  "`.bulkhead.yml` on the target branch.");
}

void answer_verdict(struct buf *out, const struct posting *posting)
{
	const struct ledger *ledger = &posting->ledger;
	if (ledger->head.phase == HEAD_RUNNING) {
		buf_add_text(out, "A review of ");
		write_commit(out, posting->target, ledger->head.commit);
		buf_add_text(out, " is running.\n\n");
	} else if (!text_equal(ledger->result.commit, posting->pull->head)) {
		const char *filter = conduct_filter(posting->settings, posting->pull);
		bool waits = posting->pull->draft && !posting->conduct.drafts;
		buf_add_text(out, "The head has not been reviewed");
		if (filter || ledger->paused_by || waits)
			buf_printf(out, ", because %s",
				   filter  ? filter
				   : waits ? "it is a draft"
					   : "reviews are paused");
		buf_add_text(out, ". `/bulkhead review` reviews it now.\n\n");
	}
	if (!ledger->result.commit)
		return;
	buf_add_text(out, "The last review was of ");
	write_commit(out, posting->target, ledger->result.commit);
	buf_add_text(out, ": **");
	verdict_write_headline(out, posting);
	buf_add_text(out, "**.\n\n");
	verdict_write_gate(out, posting);
	if (!posting->conduct.gating)
		buf_add_text(out,
			     "Merge gating is off, so nothing that I post blocks a merge.\n\n");
	buf_add_text(out, "`/bulkhead explain ID` explains one finding.");
}

void answer_settings(struct buf *out, const struct posting *posting)
{
	/* One key a line, its value in JSON, is valid YAML. */
	auto_buf struct buf text = BUF_INIT(MAX_SETTINGS_BYTES);
	json_t *settings = (json_t *)posting->settings, *value;
	const char *key;
	json_object_foreach (settings, key, value) {
		auto_free char *dumped = json_dumps(value, JSON_ENCODE_ANY);
		bool fits = dumped && strlen(dumped) <= MAX_SETTING_BYTES;
		buf_printf(&text, "%s: %s\n", key, fits ? dumped : "# too long to show");
	}
	trim_body(&text);

	buf_add_text(out, posting->ledger.settings
				  ? "The settings of the last review, from the operator and from "
				    "`.bulkhead.yml` on the target branch:\n\n"
				  : "The operator's settings. No review has read the repository's "
				    "own yet:\n\n");
	inert_block(out, "yaml", buf_text(&text));
	if (text.overflowed)
		buf_add_text(out, "\nSome keys did not fit.");
}

/* Only its lines, bullets and fenced code are kept of the model's formatting. */
static void write_models_text(struct buf *out, const char *text)
{
	auto_free char *copy = mask_secrets(text);
	auto_buf struct buf code = BUF_INIT(MIB);
	bool fenced = false;
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		const char *start = line + strspn(line, " \t\r");
		bool is_fence = text_starts_with(start, FENCE);
		if (fenced && !is_fence) {
			buf_printf(&code, "%s%s", code.len ? "\n" : "", line);
		} else if (!is_fence && *start) {
			bool is_item =
				text_starts_with(start, "- ") || text_starts_with(start, "* ");
			buf_add_text(out, is_item ? "- " : "");
			inert_prose(out, start + (is_item ? strlen("- ") : 0));
			buf_add_text(out, "\n\n");
		}
		if (code.len && (is_fence || !rest)) {
			inert_block(out, "text", code.data);
			buf_add_char(out, '\n');
			buf_truncate(&code, 0);
		}
		fenced ^= is_fence;
	}
}

void answer_question(struct buf *out, const struct posting *posting, const char *question,
		     const json_t *model, const char *commit)
{
	auto_free char *first_line = xmemdup(question, strcspn(question, "\r\n"));
	auto_free char *missed = log_mask(json_text_or(model, "missed", ""));
	const char *answer = json_text(model, "answer");
	buf_add_text(out, "> ");
	write_brief(out, first_line, MAX_QUESTION_BYTES);
	buf_add_text(out, "\n\n");
	if (answer)
		write_models_text(out, answer);
	else
		buf_add_text(out, "The model gave no answer. ");
	inert_prose(out, missed);
	trim_body(out);
	buf_printf(out, "\n\n<sub>%s", answer ? "A model's answer, which may be wrong. " : "");
	buf_add_text(out, "Asked about ");
	write_commit(out, posting->target, commit);
	buf_printf(out, ", with %lld tokens.</sub>", (long long)json_int(model, "tokens"));
}

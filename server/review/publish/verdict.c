#include "server/review/publish/verdict.h"

#include "base/text.h"
#include "server/review/publish/wording.h"
#include "server/review/report.h"

struct tally verdict_tally(const struct posting *posting)
{
	struct tally tally = {0};
	vec_each (finding, &posting->ledger.findings) {
		if (!conduct_is_open(&posting->conduct, finding))
			continue;
		tally.open++;
		tally.by_severity[MIN_OF(finding->severity, SEVERITY_CRITICAL)]++;
		tally.severe += conduct_is_severe(&posting->conduct, finding);
	}
	return tally;
}

void verdict_write_headline(struct buf *out, const struct posting *posting)
{
	struct tally tally = verdict_tally(posting);
	if (posting->ledger.result.partial)
		buf_add_text(out, posting->ledger.head.phase == HEAD_RUNNING ? "So far: "
									     : "Stopped early: ");
	write_outcome(out, tally.by_severity, posting->ledger.result.incomplete,
		      posting->ledger.findings.len ? "No open findings" : "No findings");
	report_write_unread(out, (size_t)posting->ledger.result.changed_files,
			    (size_t)posting->ledger.result.unread_files);
}

void verdict_write_gate(struct buf *out, const struct posting *posting)
{
	if (!posting->conduct.gating)
		return;
	const struct ledger *ledger = &posting->ledger;
	const char *threshold = severity_name(posting->conduct.gate_severity);
	size_t severe = verdict_tally(posting).severe;
	if (ledger->refusal) {
		buf_add_text(out, "**The merge gate is not in force**, because the forge refused "
				  "the check: ");
		write_brief(out, ledger->refusal, KIB);
	} else if (posting_is_overridden(posting, ledger->result.commit)) {
		buf_add_text(out, "**Merge gate overridden** ");
		write_decision(out, &ledger->override.decision);
	} else if (posting->presumed) {
		buf_add_text(out,
			     "`.bulkhead.yml` could not be read. If it turns the merge gate on, "
			     "merging is blocked.");
	} else if (severe) {
		buf_add_text(out, "**Merging is blocked** by ");
		write_count(out, severe, "finding");
		buf_printf(out,
			   " rated %s or above. Fix or dismiss %s, or comment "
			   "`/bulkhead override REASON`.",
			   threshold, severe == 1 ? "it" : "them");
	} else if (ledger->result.partial) {
		buf_add_text(out, "The merge gate passes only once every agent has finished.");
	} else if (ledger->result.incomplete) {
		buf_add_text(out, "**Merging is blocked** because part of the change was not read. "
				  "Comment `/bulkhead review` to try again, or "
				  "`/bulkhead override REASON`.");
	} else {
		buf_printf(out, "The merge gate passes: nothing open is rated %s or above.",
			   threshold);
	}
	buf_add_text(out, "\n\n");
}

bool verdict_has_result(const struct posting *posting, const char *commit)
{
	const struct ledger *ledger = &posting->ledger;
	return !ledger->result.partial && text_equal(ledger->result.commit, commit) &&
	       text_equal(ledger->result.branch, posting->pull->target_branch);
}

/* A required check lets "neutral" and "skipped" through, so with gating they stand only where the
 * settings say that no review is wanted. */
static enum forge_check_state unreviewed_state(const struct conduct *conduct, enum head_phase phase)
{
	if (phase == HEAD_DRAFT && conduct->gating)
		return FORGE_CHECK_QUEUED;
	if (phase == HEAD_FILTERED || phase == HEAD_DRAFT)
		return FORGE_CHECK_SKIPPED;
	return conduct->gating ? FORGE_CHECK_FAILURE : FORGE_CHECK_NEUTRAL;
}

enum forge_check_state verdict_judge(const struct posting *posting, const char *commit,
				     struct buf *title)
{
	static const char *const unreviewed[] = {
		[HEAD_UNSEEN] = "Not reviewed: comment /bulkhead review",
		[HEAD_REPORTED] = "Not reviewed for this target branch: comment /bulkhead review",
		[HEAD_PAUSED] = "Not reviewed while paused: comment /bulkhead resume",
		[HEAD_DRAFT] = "Not reviewed while it is a draft",
		[HEAD_FILTERED] = "Not reviewed: the settings leave this author or branch out",
		[HEAD_SUPERSEDED] = "Not reviewed: a newer push took over",
		[HEAD_CANCELLED] = "Not reviewed: the review was cancelled",
	};
	const struct ledger *ledger = &posting->ledger;
	enum head_phase phase = HEAD_UNSEEN;
	if (text_equal(ledger->head.commit, commit) && ledger->head.phase <= HEAD_QUEUED &&
	    (!ledger->head.branch || text_equal(ledger->head.branch, posting->pull->target_branch)))
		phase = (enum head_phase)ledger->head.phase;

	if (posting_is_overridden(posting, commit)) {
		auto_free char *who = text_printable(ledger->override.decision.by);
		buf_printf(title, "Overridden by %s", who);
		return FORGE_CHECK_SUCCESS;
	}
	if (phase == HEAD_QUEUED || phase == HEAD_RUNNING) {
		buf_add_text(title, "Reviewing");
		return phase == HEAD_QUEUED ? FORGE_CHECK_QUEUED : FORGE_CHECK_RUNNING;
	}
	if (!verdict_has_result(posting, commit)) {
		buf_add_text(title, unreviewed[phase]);
		return unreviewed_state(&posting->conduct, phase);
	}
	verdict_write_headline(title, posting);
	if (!ledger->result.incomplete && !verdict_tally(posting).severe)
		return FORGE_CHECK_SUCCESS;
	return posting->conduct.gating ? FORGE_CHECK_FAILURE : FORGE_CHECK_NEUTRAL;
}

static json_t *blocking_findings(const struct posting *posting)
{
	json_t *list = json_array();
	vec_each (finding, &posting->ledger.findings)
		if (conduct_is_open(&posting->conduct, finding) &&
		    conduct_gates(&posting->conduct, finding))
			json_array_append_new(
				list,
				json_pack(
					"{ss? ss? ss so sI so}", "fingerprint",
					finding->fingerprint, "rule", finding->rule, "severity",
					severity_name(MIN_OF(finding->severity, SEVERITY_CRITICAL)),
					"path", json_clean_string(finding->path), "line",
					(json_int_t)finding->line, "message",
					json_clean_string(finding->message)));
	return list;
}

static const char *gate_state(const struct posting *posting, enum forge_check_state state)
{
	const struct ledger *ledger = &posting->ledger;
	/* Until the fetch, the settings are only those last seen. */
	bool is_fetching = ledger->head.phase == HEAD_QUEUED && state == FORGE_CHECK_QUEUED;
	if (!is_fetching && (!posting->conduct.gating || posting->conduct.shadow))
		return "off";
	if (posting_is_overridden(posting, posting->pull->head))
		return "overridden";
	switch (state) {
	case FORGE_CHECK_QUEUED:
		return is_fetching ? "pending" : "draft";
	case FORGE_CHECK_RUNNING:
		return "pending";
	case FORGE_CHECK_SUCCESS:
		return "passed";
	case FORGE_CHECK_SKIPPED:
		return "skipped";
	default:
		return "blocked";
	}
}

json_t *publish_gate(const struct publisher *publisher, json_t *state, bool scanning)
{
	auto_posting struct posting posting = {0};
	posting_recall(&posting, publisher, state);
	const struct ledger *ledger = &posting.ledger;
	const char *head = publisher->pull->head;
	if (scanning && ledger->generation < publisher->generation)
		posting_take_up(&posting, head, HEAD_QUEUED);

	auto_buf struct buf title = BUF_INIT(KIB);
	enum forge_check_state judged = verdict_judge(&posting, head, &title);
	bool is_current = text_equal(ledger->result.commit, head) &&
			  text_equal(ledger->result.branch, publisher->pull->target_branch);
	json_t *gate = json_object(), *override = json_null();
	if (posting_is_overridden(&posting, head))
		override =
			json_pack("{so so}", "by", json_clean_string(ledger->override.decision.by),
				  "reason", json_clean_string(ledger->override.decision.reason));
	json_set_flag(gate, "enabled", posting.conduct.gating && !posting.conduct.shadow);
	json_set_text(gate, "state", gate_state(&posting, judged));
	json_set_text(gate, "title", buf_text(&title));
	json_set_text(gate, "commit", head);
	json_set_text(gate, "target_branch", publisher->pull->target_branch);
	json_set_text(gate, "severity", severity_name(posting.conduct.gate_severity));
	json_set_flag(gate, "incomplete", is_current && ledger->result.incomplete);
	json_object_set_new(gate, "findings",
			    is_current ? blocking_findings(&posting) : json_array());
	json_object_set_new(gate, "override", override);
	json_set_text(gate, "refusal", ledger->refusal);
	return gate;
}

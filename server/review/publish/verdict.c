#include "server/review/publish/verdict.h"

#include <string.h>

#include "base/text.h"
#include "server/review/publish/summary.h"
#include "server/review/publish/wording.h"
#include "server/review/report.h"

#define ANCHOR_DIGITS 16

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
	if (posting_is_overridden(posting, ledger->result.commit)) {
		buf_add_text(out, "**Merge gate overridden** ");
		write_decision(out, &ledger->override.decision);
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

static bool has_result(const struct posting *posting, const char *commit)
{
	const struct ledger *ledger = &posting->ledger;
	return !ledger->result.partial && text_equal(ledger->result.commit, commit) &&
	       text_equal(ledger->result.branch, posting->pull->target_branch);
}

/* A required check lets "neutral" and "skipped" through, so with gating they stand only where the
 * settings say that no review is wanted. */
static enum forge_check_state unreviewed_state(const struct conduct *conduct, enum head_phase phase)
{
	if (phase == HEAD_FILTERED ||
	    (phase == HEAD_DRAFT && (!conduct->gating || conduct->author_may_dismiss)))
		return FORGE_CHECK_SKIPPED;
	return conduct->gating ? FORGE_CHECK_FAILURE : FORGE_CHECK_NEUTRAL;
}

static enum forge_check_state judge(const struct posting *posting, const char *commit,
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
	if (text_equal(ledger->head.commit, commit) && ledger->head.phase <= HEAD_CANCELLED)
		phase = (enum head_phase)ledger->head.phase;

	if (posting_is_overridden(posting, commit)) {
		auto_free char *who = text_printable(ledger->override.decision.by);
		buf_printf(title, "Overridden by %s", who);
		return FORGE_CHECK_SUCCESS;
	}
	if (phase == HEAD_RUNNING) {
		buf_add_text(title, "Reviewing");
		return FORGE_CHECK_RUNNING;
	}
	if (!has_result(posting, commit)) {
		buf_add_text(title, unreviewed[phase]);
		return unreviewed_state(&posting->conduct, phase);
	}
	verdict_write_headline(title, posting);
	if (!ledger->result.incomplete && !verdict_tally(posting).severe)
		return FORGE_CHECK_SUCCESS;
	return posting->conduct.gating ? FORGE_CHECK_FAILURE : FORGE_CHECK_NEUTRAL;
}

/* A commit status has only a title, and after a clean review it is all that the forge holds. */
static void write_short_anchor(struct buf *title, const char *anchor)
{
	const char *hash = anchor ? strrchr(anchor, ':') : NULL;
	if (hash)
		buf_printf(title, DOT "audit %.*s", (int)(hash - anchor) + 1 + ANCHOR_DIGITS,
			   anchor);
}

/* A check belongs to a commit, and anyone can open a second pull request on one. Gives 1 when
 * another's gate decides this commit. */
static int is_gated_elsewhere(const struct posting *posting, const char *commit, struct error *err)
{
	const struct publish_store *store = &posting->publisher->store;
	auto_json json_t *states = json_array();
	if (store->load_sharing && store->load_sharing(store->context, commit, states, err) < 0)
		return -1;
	json_each (state, states) {
		auto_ledger struct ledger other = {0};
		ledger_from_json(&other, json_incref((json_t *)state));
		const json_t *operator_settings = posting->publisher->operator_settings;
		struct conduct conduct = conduct_read(
			operator_settings, other.settings ? other.settings : operator_settings);
		if (conduct.gating && !conduct.shadow && text_equal(other.head.commit, commit) &&
		    unreviewed_state(&conduct, (enum head_phase)other.head.phase) ==
			    FORGE_CHECK_FAILURE)
			return 1;
	}
	return 0;
}

static int send_check(const struct posting *posting, const struct forge_target *target,
		      const char *commit, const char *shown_on, bool *settled, struct error *err)
{
	const struct ledger *ledger = &posting->ledger;
	auto_buf struct buf title = BUF_INIT(KIB);
	auto_buf struct buf summary = BUF_INIT(forge_traits(target->forge)->max_body_bytes);
	enum forge_check_state state = judge(posting, commit, &title);
	bool reported = state != FORGE_CHECK_RUNNING && has_result(posting, commit);
	if (reported) {
		summary_write(&summary, posting);
		write_short_anchor(&title, ledger->audit_head);
	} else if (posting_is_overridden(posting, commit)) {
		buf_add_text(&summary, "Overridden ");
		write_decision(&summary, &ledger->override.decision);
	}
	*settled = state != FORGE_CHECK_RUNNING;
	if (!posting->conduct.gating || state == FORGE_CHECK_SKIPPED) {
		int gated = is_gated_elsewhere(posting, shown_on, err);
		if (gated)
			return gated < 0 ? -1 : 0;
	}

	const char *url = posting->publisher->details_url;
	struct forge_check check = {
		.commit = shown_on,
		.state = state,
		.gating = posting->conduct.gating,
		.title = buf_text(&title),
		.summary = summary.len ? summary.data : NULL,
		.url = !url && reported ? ledger->summary_url : url,
	};
	return forge_set_check(target, &check, err);
}

int check_update(struct posting *posting, const char *commit, struct error *err)
{
	if (posting->silent)
		return 0;
	bool settled = false;
	if (send_check(posting, posting->target, commit, commit, &settled, err) < 0)
		return error_wrap(err, "setting the check");
	if (settled && text_equal(posting->ledger.pending_commit, commit))
		posting->ledger.pending_commit = NULL;
	return 0;
}

int check_copy(struct posting *posting, const char *commit, const char *queued, struct error *err)
{
	if (posting->silent)
		return 0;
	struct forge_target repository = *posting->target;
	repository.number = 0;
	bool settled = false;
	if (send_check(posting, &repository, commit, queued, &settled, err) < 0)
		return error_wrap(err, "setting the merge queue's check");
	if (!settled)
		return error_set(err, ERR_UNAVAILABLE, "the queued pull request is being reviewed");
	return 0;
}

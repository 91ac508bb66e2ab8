#include "server/review/publish/publish.h"

#include <string.h>

#include "base/text.h"
#include "server/review/publish/absorb.h"
#include "server/review/publish/check.h"
#include "server/review/publish/sync.h"
#include "server/review/report.h"

static bool is_late(const struct posting *posting)
{
	return posting->publisher->generation < posting->ledger.generation;
}

static bool is_waiting(const struct ledger *ledger)
{
	return ledger->head.phase == HEAD_QUEUED || ledger->head.phase == HEAD_RUNNING ||
	       ledger->head.phase == HEAD_DRAFT;
}

/* Makes `commit` the head, after settling any check that an earlier review left pending. */
static int take_up(struct posting *posting, const char *commit, enum head_phase phase,
		   struct error *err)
{
	struct ledger *ledger = &posting->ledger;
	if (ledger->pending_commit && !text_equal(ledger->pending_commit, commit)) {
		if (is_waiting(ledger))
			ledger->head.phase = HEAD_SUPERSEDED;
		if (check_update(posting, ledger->pending_commit, err) < 0)
			return -1;
	}
	ledger->generation = posting->publisher->generation;
	posting_take_up(posting, commit, phase);
	if (is_waiting(ledger) && !posting->silent)
		ledger->pending_commit = commit;
	return 0;
}

static int show_phase(struct posting *posting, enum head_phase phase, struct error *err)
{
	const char *commit = posting->pull->head;
	if (take_up(posting, commit, phase, err) < 0 || posting_save(posting, err) < 0)
		return -1;
	return check_update(posting, commit, err);
}

int publish_hold(const struct publisher *publisher, struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	const struct ledger *ledger = &posting.ledger;
	if (is_late(&posting) ||
	    (ledger->generation == publisher->generation && ledger->head.phase != HEAD_QUEUED))
		return 0; /* the review has got further already */
	return show_phase(&posting, HEAD_QUEUED, err);
}

static enum head_phase triage(const struct posting *posting, const char **skipped)
{
	if (!posting->publisher->settings_unknown &&
	    (*skipped = conduct_filter(posting->settings, posting->pull)))
		return HEAD_FILTERED;
	if (posting->ledger.paused_by) {
		*skipped = "reviews of this pull request are paused";
		return HEAD_PAUSED;
	}
	if (posting->pull->draft && !posting->conduct.drafts) {
		*skipped = "it is a draft";
		return HEAD_DRAFT;
	}
	return HEAD_RUNNING;
}

int publish_begin(const struct publisher *publisher, bool requested, const char **skipped,
		  struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	*skipped = NULL;
	if (is_late(&posting)) {
		*skipped = "a newer review has begun";
		return 0;
	}

	return show_phase(&posting, requested ? HEAD_RUNNING : triage(&posting, skipped), err);
}

int publish_report(const struct publisher *publisher, const struct report *report,
		   struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	if (is_late(&posting))
		return 0;
	const struct ledger *ledger = &posting.ledger;
	bool partial = json_array_size(publisher->awaited) > 0;
	if (partial && ledger->generation == publisher->generation &&
	    text_equal(ledger->head.commit, report->head_id) && !is_waiting(ledger))
		return 0; /* the whole result, or the review's end, came first */
	if (take_up(&posting, report->head_id, partial ? HEAD_RUNNING : HEAD_REPORTED, err) < 0)
		return -1;
	absorb_report(&posting, report);
	return posting_sync(&posting, report, err);
}

static int publish_failure(struct posting *posting, const char *commit, const char *reason,
			   struct error *err)
{
	const struct ledger *ledger = &posting->ledger;
	const char *skipped = NULL;
	/* If it was publishing that failed, the result stands. */
	bool reported = text_equal(ledger->result.commit, commit) &&
			ledger->result.generation == posting->publisher->generation &&
			ledger->head.phase == HEAD_REPORTED;
	bool begun = text_equal(ledger->head.commit, commit) &&
		     ledger->head.phase == HEAD_RUNNING &&
		     ledger->generation == posting->publisher->generation;
	enum head_phase phase = reported || begun ? HEAD_RUNNING : triage(posting, &skipped);
	if (take_up(posting, commit, skipped ? phase : HEAD_REPORTED, err) < 0)
		return -1;
	if (!reported && !skipped)
		absorb_failure(posting, commit, reason);
	/* The check goes first, as comments may be the very thing that keeps failing. */
	if (posting_save(posting, err) < 0 || check_update(posting, commit, err) < 0)
		return -1;
	if (posting_sync(posting, NULL, err) == 0)
		return 0;
	return posting_tolerate("reporting a failed review", err);
}

int publish_abandon(const struct publisher *publisher, const char *commit,
		    enum publish_ending ending, const char *reason, struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	struct ledger *ledger = &posting.ledger;
	if (is_late(&posting))
		return 0;
	bool is_head = text_equal(commit, publisher->pull->head);
	if (ending == PUBLISH_FAILED && is_head)
		return publish_failure(&posting, commit, reason, err);
	/* The commit may still have a pass from before this review. */
	if (ending == PUBLISH_CANCELLED && is_head && !publisher->ended &&
	    ledger->generation < publisher->generation)
		return show_phase(&posting, HEAD_CANCELLED, err);
	/* A newer review of the same commit settles the check itself. */
	if (!text_equal(ledger->pending_commit, commit) ||
	    (ending == PUBLISH_SUPERSEDED && is_head))
		return 0;

	if (is_waiting(ledger) && text_equal(ledger->head.commit, commit))
		ledger->head.phase = is_head ? HEAD_CANCELLED : HEAD_SUPERSEDED;
	return posting_save(&posting, err) < 0 ? -1 : check_update(&posting, commit, err);
}

int publish_override(const struct publisher *publisher, const char *who, const char *reason,
		     struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	if (!posting_is_overridden(&posting, publisher->pull->head))
		posting_override(&posting, who, reason);
	return posting_sync(&posting, NULL, err);
}

int64_t publish_queued_pull(const char *branch)
{
	/* gh-readonly-queue/TARGET/pr-NUMBER-COMMIT */
	const char *name = path_name(branch ? branch : "");
	if (!text_starts_with(name, "pr-"))
		return 0;
	name += strlen("pr-");
	auto_free char *digits = xmemdup(name, strcspn(name, "-"));
	int64_t number = 0;
	return text_to_int(digits, &number) ? number : 0;
}

int publish_merge_queue(const struct publisher *publisher, const char *commit, struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	return check_copy(&posting, publisher->pull->head, commit, err);
}

int publish_refresh(const struct publisher *publisher, struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	return posting_sync(&posting, NULL, err);
}

#include "server/review/publish/sync.h"

#include "base/log.h"
#include "base/text.h"
#include "server/review/publish/check.h"
#include "server/review/publish/inline.h"
#include "server/review/publish/summary.h"
#include "server/review/publish/threads.h"

static int sync_threads(struct posting *posting, const struct report *report, struct error *err)
{
	if (!posting->ledger.findings.len)
		return 0;
	auto_forge_comments struct forge_comments threads = {0};
	if (threads_read(posting, &threads, err) < 0 || threads_update(posting, &threads, err) < 0)
		return -1;
	/* A first summary goes up before the threads, to stand above them on the page. */
	if (report && !posting->ledger.summary_url && summary_update(posting, err) < 0 &&
	    posting_tolerate("posting the summary", err) < 0)
		return -1;
	bool posted = false;
	if (report && inline_post(posting, report, &posted, err) < 0)
		return error_wrap(err, "posting the inline comments");
	return posted ? threads_read(posting, &threads, err) : 0;
}

/* Whatever else the forge refuses for good, the check is still settled. */
static int sync_forge(struct posting *posting, const struct report *report, struct error *err)
{
	struct ledger *ledger = &posting->ledger;
	/* An override is urgent, and may be for a commit that no review has reached. */
	const char *head = posting->pull->head;
	if (posting_is_overridden(posting, head) && check_update(posting, head, err) < 0)
		return -1;
	if (sync_threads(posting, report, err) < 0) {
		auto_free char *message = log_mask(err->message);
		if (posting_tolerate("updating the threads", err) < 0)
			return -1;
		ledger->trouble = ledger_keep(ledger, message);
	}

	auto_error struct error refused = {0};
	if (summary_update(posting, err) < 0) {
		if (posting_may_retry(err) || err->kind == ERR_NOT_FOUND)
			return error_wrap(err, "posting the summary");
		refused = *err;
		*err = (struct error){0};
	}
	const char *earlier_refusal = ledger->refusal;
	if (ledger->head.commit && check_update(posting, ledger->head.commit, err) < 0)
		return -1;
	if (refused.kind)
		return error_set(err, refused.kind, "posting the summary: %s", refused.message);
	return text_equal(ledger->refusal, earlier_refusal) ? 0 : summary_update(posting, err);
}

/* An author may have dismissed a finding while it was milder, or for another target branch. */
static void revoke_authors_dismissals(struct posting *posting)
{
	if (posting->conduct.author_may_dismiss)
		return;
	vec_each (finding, &posting->ledger.findings)
		if (finding->dismissed_by_author && conduct_gates(&posting->conduct, finding))
			posting_restore(posting, finding, NULL);
}

int posting_sync(struct posting *posting, const struct report *report, struct error *err)
{
	revoke_authors_dismissals(posting);
	if (posting_save(posting, err) < 0)
		return -1;
	if (posting->silent)
		return 0;
	auto_error struct error failure = {0};
	int result = sync_forge(posting, report, &failure);
	/* Also after a failure, so that what was learnt is not learnt and recorded again. */
	if (posting_save(posting, err) < 0)
		return -1;
	if (result < 0) {
		*err = failure;
		failure = (struct error){0};
	}
	return result;
}

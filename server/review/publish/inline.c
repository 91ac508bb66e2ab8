#include "server/review/publish/inline.h"

#include "base/text.h"
#include "server/review/publish/describe.h"
#include "server/review/publish/marker.h"
#include "server/review/publish/wording.h"

/* Left free for the line that later marks a thread fixed or dismissed. */
#define BANNER_ROOM (8 * KIB)
#define MAX_RANGE_LINES 8

struct batch {
	VEC(struct forge_draft) drafts;
	VEC(struct tracked_finding *) findings; /* one for each draft */
	strings bodies;
};

static void batch_release(struct batch *batch)
{
	vec_release(&batch->drafts);
	vec_release(&batch->findings);
	strings_release(&batch->bodies);
}

static struct forge_draft place(const struct posting *posting,
				const struct reported_finding *reported)
{
	const struct placement *placement = &reported->placement;
	/* A comment shows below its last line, which after a long range is far from the point. */
	bool wanted = reported->finding.suggestion ||
		      placement->last_line - placement->first_line < MAX_RANGE_LINES;
	bool range = wanted && placement->first_line < placement->last_line &&
		     forge_traits(posting->target->forge)->ranges;
	/* Where only one line can be marked, the first says most. */
	return (struct forge_draft){
		.path = placement->path,
		.old_path = text_equal(placement->old_path, placement->path) ? NULL
									     : placement->old_path,
		.line = range ? placement->last_line : placement->first_line,
		.old_line = range ? placement->old_last_line : placement->old_first_line,
		.start_line = range ? placement->first_line : 0,
	};
}

static char *suggestion_tag(const struct posting *posting, const struct placement *placement,
			    const struct forge_draft *draft)
{
	bool covered = draft->start_line || placement->first_line == placement->last_line;
	if (!posting->conduct.suggestions || !placement->exact || !covered)
		return NULL;
	return forge_suggestion_tag(posting->target->forge, draft);
}

static void write_body(const struct description *page, const struct reported_finding *reported,
		       const struct tracked_finding *tracked, const char *tag)
{
	struct buf *out = page->out;
	const struct finding *finding = &reported->finding;
	const struct placement *placement = &reported->placement;
	marker_write(out, MARKER_FINDING, tracked->fingerprint);
	write_finding_head(out, finding);
	if (!text_equal(placement->path, finding->path) || placement->last_line < finding->line ||
	    placement->first_line > finding->end_line) {
		buf_add_text(out, "This line leads to it. The finding itself is at ");
		write_place(out, page->target, tracked->commit, finding->path, finding->line, 0);
		buf_add_text(out, ".\n\n");
	}
	size_t without_details = out->len;
	describe_details(page, reported, tag);
	if (out->len + BANNER_ROOM > forge_traits(page->target->forge)->max_body_bytes)
		buf_truncate(out, without_details);
	buf_add_text(out, "<sub>");
	write_silencing(out, tracked);
	buf_add_text(out, "</sub>");
	write_doubt(out, tracked->doubt);
}

static void add_draft(struct batch *batch, const struct posting *posting,
		      const struct report *report, size_t rank)
{
	const struct reported_finding *reported = &report->findings.items[rank];
	struct tracked_finding *tracked = &posting->ledger.findings.items[rank];
	struct forge_draft draft = place(posting, reported);
	auto_free char *tag = suggestion_tag(posting, &reported->placement, &draft);
	auto_buf struct buf body = BUF_INIT(MIB);
	write_body(&(struct description){&body, report, posting->target, true}, reported, tracked,
		   tag);
	draft.body = *vec_push(&batch->bodies, buf_detach(&body));
	vec_push(&batch->drafts, draft);
	vec_push(&batch->findings, tracked);
}

static bool wants_thread(const struct posting *posting, const struct reported_finding *reported,
			 const struct tracked_finding *tracked)
{
	return (tracked->thread == THREAD_NONE || tracked->thread == THREAD_INTENDED) &&
	       conduct_is_open(&posting->conduct, tracked) && reported->placement.in_diff &&
	       !reported->summary_only && !reported->suppressed &&
	       reported->finding.severity > SEVERITY_LOW;
}

/* A model's threads do not count against an analyser's finding: a steered model could otherwise use
 * them all before a slow analyser reports. */
static void choose(struct batch *batch, struct posting *posting, const struct report *report)
{
	size_t by_all = 0, by_analysers = 0;
	vec_each (tracked, &posting->ledger.findings) {
		bool counts = tracked->thread == THREAD_POSTED &&
			      text_equal(tracked->thread_commit, report->head_id);
		by_all += counts;
		by_analysers += counts && !tracked->from_model;
	}
	for (size_t rank = 0; rank < report->findings.len; rank++) {
		struct tracked_finding *tracked = &posting->ledger.findings.items[rank];
		if (!wants_thread(posting, &report->findings.items[rank], tracked))
			continue;
		tracked->thread_commit = report->head_id;
		size_t used = tracked->from_model ? by_all : by_analysers;
		tracked->thread =
			used < posting->conduct.max_inline ? THREAD_INTENDED : THREAD_FOLDED;
		if (tracked->thread == THREAD_FOLDED)
			continue;
		by_all++;
		by_analysers += !tracked->from_model;
		add_draft(batch, posting, report, rank);
	}
}

int inline_post(struct posting *posting, const struct report *report, bool *posted,
		struct error *err)
{
	__attribute__((cleanup(batch_release))) struct batch batch = {0};
	choose(&batch, posting, report);
	if (!batch.drafts.len)
		return 0;
	if (posting_save(posting, err) < 0)
		return -1;

	auto_buf struct buf heading = BUF_INIT(4 * KIB);
	marker_write(&heading, MARKER_REVIEW, report->head_id);
	buf_add_text(&heading, "Bulkhead has ");
	write_count(&heading, batch.drafts.len, "comment");
	buf_add_text(&heading, " on ");
	write_commit(&heading, posting->target, report->head_id);
	buf_add_char(&heading, '.');
	if (forge_post_review(posting->target, report->head_id, buf_text(&heading),
			      batch.drafts.items, batch.drafts.len, err) < 0)
		return -1;

	for (size_t i = 0; i < batch.drafts.len; i++)
		batch.findings.items[i]->thread =
			batch.drafts.items[i].rejected ? THREAD_FOLDED : THREAD_POSTED;
	*posted = true;
	return 0;
}

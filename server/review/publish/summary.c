#include "server/review/publish/summary.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/marker.h"
#include "server/review/publish/verdict.h"
#include "server/review/publish/wording.h"

#define MAX_LISTED 128
#define MAX_SHOWN_UNFOLDED 10
#define MAX_MESSAGE_BYTES 400

enum group {
	GROUP_NEW,
	GROUP_STILL_OPEN,
	GROUP_FIXED,
	GROUP_SILENCED,
	GROUP_DISMISSED,
	GROUP_COUNT
};

static const char *const group_titles[] = {"New", "Still open", "Fixed", "Silenced in the code",
					   "Dismissed"};
static const char *const group_words[] = {"new", "still open", "fixed", "silenced", "dismissed"};

struct page {
	struct buf *out;
	const struct posting *posting;
	size_t counts[GROUP_COUNT];
	size_t allowance; /* how many findings each group may list */
};

static enum group group_of(const struct posting *posting, const struct tracked_finding *finding)
{
	const struct ledger *ledger = &posting->ledger;
	if (finding->dismissal.by)
		return GROUP_DISMISSED;
	if (finding->gone_in)
		return GROUP_FIXED;
	if (!conduct_is_open(&posting->conduct, finding))
		return GROUP_SILENCED;
	return text_equal(finding->first_commit, ledger->result.commit) ? GROUP_NEW
									: GROUP_STILL_OPEN;
}

static void write_indented(struct buf *out, const char *markdown)
{
	while (*markdown) {
		size_t len = strcspn(markdown, "\n");
		buf_printf(out, "%s%.*s\n", len ? "  " : "", (int)len, markdown);
		markdown += len + (markdown[len] == '\n');
	}
}

/* A finding with no thread is told in full here, since there is nowhere else. */
static void write_folded_details(struct buf *out, const struct tracked_finding *finding)
{
	auto_buf struct buf fold = BUF_INIT(MIB);
	write_fold_start(&fold, "Details");
	buf_add_text(&fold, finding->details);
	write_silencing(&fold, finding);
	write_fold_end(&fold);
	write_indented(out, buf_text(&fold));
}

static void write_standing(const struct page *page, const struct tracked_finding *finding)
{
	struct buf *out = page->out;
	if (finding->dismissal.by) {
		buf_printf(out, "<br>`%.*s` was dismissed ", FINDING_ID_DIGITS,
			   finding->fingerprint);
		write_decision(out, &finding->dismissal);
	} else if (finding->gone_in) {
		buf_add_text(out, "<br>Gone in ");
		write_commit(out, page->posting->target, finding->gone_in);
	} else if (finding->suppressed && conduct_gates(&page->posting->conduct, finding)) {
		buf_add_text(out, "<br>*This change silences it. A maintainer accepts that by "
				  "dismissing it.*");
	} else if (finding->unconfirmed) {
		buf_add_text(out, "<br>*This review could not check it again.*");
	}
}

static void write_item(const struct page *page, const struct tracked_finding *finding)
{
	struct buf *out = page->out;
	bool only_here = !finding->thread_url && conduct_is_open(&page->posting->conduct, finding);
	buf_add_text(out, "- ");
	write_severity(out, (enum severity)finding->severity);
	buf_add_text(out, DOT);
	write_place(out, page->posting->target, finding->commit, finding->path,
		    (uint32_t)finding->line, 0);
	buf_add_text(out, DOT);
	inert_code(out, finding->rule);
	if (finding->from_model)
		buf_add_text(out, DOT MODEL_LABEL);
	if (finding->thread_url) {
		buf_add_text(out, DOT);
		inert_labelled_link(out, "thread", finding->thread_url);
	} else if (only_here && !finding->details) {
		buf_printf(out, DOT "`%.*s`", FINDING_ID_DIGITS, finding->fingerprint);
	}
	buf_add_text(out, "<br>");
	write_brief(out, finding->message, MAX_MESSAGE_BYTES);
	if (finding->doubt && conduct_is_open(&page->posting->conduct, finding)) {
		buf_add_text(out, "<br>" DOUBT_LABEL);
		write_brief(out, finding->doubt, MAX_MESSAGE_BYTES);
	}
	write_standing(page, finding);
	buf_add_char(out, '\n');
	if (only_here && finding->details)
		write_folded_details(out, finding);
}

static void write_group(const struct page *page, enum group group)
{
	const struct ledger *ledger = &page->posting->ledger;
	size_t count = page->counts[group], listed = 0;
	if (!count)
		return;
	bool folded = group >= GROUP_FIXED;
	auto_free char *title = xformat("%s (%zu)", group_titles[group], count);
	if (folded)
		write_fold_start(page->out, title);
	else
		buf_printf(page->out, "#### %s\n\n", title);

	vec_each (finding, &ledger->findings) {
		if (group_of(page->posting, finding) != group || listed == page->allowance ||
		    page->out->overflowed)
			continue;
		if (!folded && listed == MAX_SHOWN_UNFOLDED) {
			auto_free char *rest = xformat("%zu more", count - listed);
			buf_add_char(page->out, '\n');
			write_fold_start(page->out, rest);
			folded = true;
		}
		write_item(page, finding);
		listed++;
	}
	if (listed < count)
		buf_printf(
			page->out,
			"\n\u2026and %zu that do not fit here. `bulkhead review` lists them all.\n",
			count - listed);
	if (folded)
		write_fold_end(page->out);
	else
		buf_add_char(page->out, '\n');
}

static void write_opening(const struct page *page)
{
	struct buf *out = page->out;
	buf_add_text(out, "### Bulkhead: ");
	verdict_write_headline(out, page->posting);
	buf_add_text(out, "\n\nCommit ");
	write_commit(out, page->posting->target, page->posting->ledger.result.commit);
	const char *separator = ": ";
	for (int group = 0; group < GROUP_COUNT; group++) {
		if (!page->counts[group])
			continue;
		buf_printf(out, "%s%zu %s", separator, page->counts[group], group_words[group]);
		separator = ", ";
	}
	buf_add_text(out, ".\n\n");
	verdict_write_gate(out, page->posting);
}

static void write_closing(const struct page *page)
{
	struct buf *out = page->out;
	const struct ledger *ledger = &page->posting->ledger;
	if (ledger->trouble) {
		buf_add_text(out, "**For the operator:** ");
		write_brief(out, ledger->trouble, MAX_MESSAGE_BYTES);
		buf_add_text(out, "\n\n");
	}
	buf_add_text(out, "<sub>Comment `/bulkhead help` for commands.");
	if (ledger->audit_head) {
		buf_add_text(out, " Audit anchor: ");
		inert_code(out, ledger->audit_head);
	}
	buf_add_text(out, "</sub>");
}

static void write_page(const struct page *page, bool with_notes)
{
	const struct ledger *ledger = &page->posting->ledger;
	write_opening(page);
	if (with_notes && ledger->result.overview)
		buf_add_text(page->out, ledger->result.overview);
	for (int group = 0; group < GROUP_COUNT; group++)
		write_group(page, (enum group)group);
	if (with_notes && ledger->result.notes)
		buf_add_text(page->out, ledger->result.notes);
	write_closing(page);
}

void summary_write(struct buf *out, const struct posting *posting)
{
	struct page page = {.out = out, .posting = posting, .allowance = MAX_LISTED};
	vec_each (finding, &posting->ledger.findings)
		page.counts[group_of(posting, finding)]++;

	/* Whole items go, so that no cut can leave a code span or a fold open. */
	size_t start = out->len;
	for (;;) {
		write_page(&page, true);
		if (!out->overflowed)
			return;
		buf_truncate(out, start);
		if (!page.allowance)
			break;
		page.allowance = page.allowance * 2 / 3;
	}
	write_page(&page, false);
}

static bool is_double(struct map *seen, const struct forge_comment *comment)
{
	auto_free char *key = marker_matches(comment, MARKER_SUMMARY, NULL)
				      ? xstrdup(MARKER_SUMMARY)
				      : marker_key(comment, MARKER_REPLY);
	size_t before = seen->entries.len;
	if (key)
		map_put(seen, key, NULL);
	return key && seen->entries.len == before;
}

/* Finds the oldest summary, and deletes the doubles that a late write can leave. */
static int find_summary(struct posting *posting, struct forge_comments *comments,
			const struct forge_comment **out, struct error *err)
{
	forge_comments_release(comments);
	*comments = (struct forge_comments){0};
	*out = NULL;
	if (forge_list_comments(posting->target, comments, err) < 0)
		return -1;
	auto_map struct map seen = {0};
	vec_each (comment, &comments->comments) {
		if (!*out && marker_matches(comment, MARKER_SUMMARY, NULL))
			*out = comment;
		if (is_double(&seen, comment) &&
		    forge_delete_comment(posting->target, comment->id, err) < 0 &&
		    posting_tolerate("deleting a doubled comment", err) < 0)
			return -1;
	}
	posting->ledger.summary_url = *out ? ledger_keep(&posting->ledger, (*out)->url) : NULL;
	return 0;
}

int summary_update(struct posting *posting, struct error *err)
{
	struct ledger *ledger = &posting->ledger;
	bool wanted = ledger->result.noteworthy || verdict_tally(posting).open > 0 ||
		      (ledger->refusal && posting->conduct.gating);
	if (posting->silent || !ledger->result.commit || (!wanted && !ledger->summary_intended))
		return 0;

	auto_buf struct buf body = BUF_INIT(forge_traits(posting->target->forge)->max_body_bytes);
	marker_write(&body, MARKER_SUMMARY, NULL);
	summary_write(&body, posting);

	auto_forge_comments struct forge_comments comments = {0};
	const struct forge_comment *summary = NULL;
	if (find_summary(posting, &comments, &summary, err) < 0)
		return -1;
	if (!ledger->summary_intended) {
		ledger->summary_intended = true;
		if (posting_save(posting, err) < 0)
			return -1;
	}
	if (summary && text_equal(summary->body, body.data))
		return 0;
	if (summary)
		return forge_edit_comment(posting->target, summary->id, body.data, err);
	if (!wanted)
		return 0;
	if (forge_post_comment(posting->target, body.data, NULL, err) < 0)
		return -1;
	return find_summary(posting, &comments, &summary, err);
}

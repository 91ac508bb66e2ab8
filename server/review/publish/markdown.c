#include "server/review/publish/markdown.h"

#include "server/review/publish/describe.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/wording.h"

static void write_headline(struct buf *out, const struct report *report)
{
	size_t by_severity[SEVERITY_COUNT] = {0};
	vec_each (reported, &report->findings)
		by_severity[reported->finding.severity]++;
	buf_add_text(out, "## Bulkhead: ");
	write_outcome(out, by_severity, report->status == REPORT_INCOMPLETE, "No findings");
	report_write_unread(out, report->changed_files, report->unread_files);
	buf_add_text(out, "\n\nCommit ");
	write_commit(out, NULL, report->head_id);
	buf_add_text(out, ", with ");
	write_count(out, report->changed_files, "changed file");
	buf_add_text(out, ".\n\n");
}

static void write_finding(const struct description *page, const struct reported_finding *reported)
{
	struct buf *out = page->out;
	const struct finding *finding = &reported->finding;
	buf_add_text(out, "### ");
	write_place(out, NULL, NULL, finding->path, finding->line, finding->end_line);
	buf_add_text(out, "\n\n");
	write_finding_head(out, finding);
	if (reported->excerpt && *reported->excerpt) {
		inert_block(out, "text", reported->excerpt);
		buf_add_char(out, '\n');
	}
	describe_details(page, reported, NULL);
	if (reported->doubt) {
		write_doubt(out, reported->doubt);
		buf_add_text(out, "\n\n");
	}
	if (reported->suppressed)
		buf_add_text(out, "*This change silences it, which lifts no merge gate.*\n\n");
}

void report_write_markdown(struct buf *out, const struct report *report)
{
	struct description page = {.out = out, .report = report};
	write_headline(out, report);
	describe_overview(&page);
	vec_each (reported, &report->findings)
		write_finding(&page, reported);
	if (!json_is_false(json_at(report->settings, "comments.diagram")))
		describe_dependencies(&page);
	describe_notes(&page);
	trim_body(out);
	buf_add_char(out, '\n');
}

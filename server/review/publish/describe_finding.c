#include <string.h>

#include "base/text.h"
#include "server/review/publish/describe.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/wording.h"

#define MAX_EVIDENCE_BYTES (8 * KIB)
#define MAX_CODE_BYTES 120

const char *reported_commit(const struct report *report, const struct reported_finding *reported)
{
	return reported->finding.commit ? reported->finding.commit : report->head_id;
}

static void write_code_line(struct buf *out, const char *code)
{
	code += strspn(code, " \t");
	size_t len = strlen(code), kept = utf8_prefix(code, len, MAX_CODE_BYTES);
	auto_free char *shown = xformat("%.*s%s", (int)kept, code, kept < len ? "\u2026" : "");
	if (len) {
		buf_add_text(out, "<br>");
		inert_code(out, shown);
	}
}

static void write_evidence(const struct description *page, const struct reported_finding *reported)
{
	struct buf *out = page->out;
	size_t count = reported->finding.evidence.len, start = out->len;
	if (!count)
		return;
	buf_add_text(out, "**Evidence**\n\n");
	for (size_t i = 0; i < count; i++) {
		/* The last step is where the harm is done, so the cut goes before it. */
		if (page->abridged && out->len - start > MAX_EVIDENCE_BYTES && i + 1 < count) {
			buf_printf(out, "%zu. \u2026\n", i + 1);
			i = count - 1;
		}
		const struct evidence *step = &reported->finding.evidence.items[i];
		buf_printf(out, "%zu. ", i + 1);
		write_place(out, page->target, reported_commit(page->report, reported), step->path,
			    step->line, 0);
		buf_add_text(out, *step->note ? ": " : "");
		inert_prose(out, step->note);
		if (i < reported->evidence_code.len)
			write_code_line(out, reported->evidence_code.items[i]);
		buf_add_char(out, '\n');
	}
	buf_add_char(out, '\n');
}

static void write_suggestion(struct buf *out, const struct finding *finding, const char *tag)
{
	if (tag && inert_block_is_exact(finding->suggestion)) {
		inert_block(out, tag, finding->suggestion);
	} else {
		buf_printf(out, "**Suggestion:** %s line",
			   *finding->suggestion ? "replace" : "delete");
		if (finding->end_line > finding->line)
			buf_printf(out, "s %u to", finding->line);
		buf_printf(out, " %u%s\n", MAX_OF(finding->line, finding->end_line),
			   *finding->suggestion ? " with\n" : ".");
		if (*finding->suggestion)
			inert_block(out, "text", finding->suggestion);
	}
	buf_add_char(out, '\n');
}

void describe_details(const struct description *page, const struct reported_finding *reported,
		      const char *suggestion_tag)
{
	struct buf *out = page->out;
	const struct finding *finding = &reported->finding;
	if (finding->side == SIDE_COMMIT && finding->commit) {
		buf_add_text(out, "It is gone from the head, but still in the history, in ");
		write_commit(out, page->target, finding->commit);
		buf_add_text(out, ".\n\n");
	}
	if (finding->test) {
		buf_add_text(out, "**Reproduced.** When this was found, the test failed on the "
				  "head and passed on the base:\n\n");
		inert_block(out, "sh", finding->test);
		buf_add_char(out, '\n');
	}
	write_evidence(page, reported);
	if (finding->fix) {
		buf_add_text(out, "**Fix:** ");
		inert_prose(out, finding->fix);
		buf_add_text(out, "\n\n");
	}
	if (finding->suggestion)
		write_suggestion(out, finding, suggestion_tag);
}

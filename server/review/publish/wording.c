#include "server/review/publish/wording.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "server/review/publish/inert.h"

#define MAX_SHOWN_PATH_BYTES 160
#define MAX_LINK_BYTES 1000

void write_count(struct buf *out, size_t count, const char *noun)
{
	buf_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void write_severity(struct buf *out, enum severity severity)
{
	static const char *const labels[] = {
		[SEVERITY_LOW] = "\u26aa **Low**",
		[SEVERITY_MEDIUM] = "\U0001f7e1 **Medium**",
		[SEVERITY_HIGH] = "\U0001f7e0 **High**",
		[SEVERITY_CRITICAL] = "\U0001f534 **Critical**",
	};
	buf_add_text(out, labels[MIN_OF(severity, SEVERITY_CRITICAL)]);
}

void write_outcome(struct buf *out, const size_t by_severity[SEVERITY_COUNT], bool incomplete,
		   const char *clean)
{
	size_t total = 0;
	for (int severity = 0; severity < SEVERITY_COUNT; severity++)
		total += by_severity[severity];
	if (!total) {
		buf_add_text(out, incomplete ? "Review incomplete" : clean);
		return;
	}
	buf_add_text(out, incomplete ? "Review incomplete, with " : "");
	write_count(out, total, "finding");
	const char *separator = " (";
	for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_LOW; severity--) {
		if (!by_severity[severity])
			continue;
		buf_printf(out, "%s%zu %s", separator, by_severity[severity],
			   severity_name((enum severity)severity));
		separator = ", ";
	}
	buf_add_char(out, ')');
}

void write_finding_head(struct buf *out, const struct finding *finding)
{
	write_severity(out, finding->severity);
	buf_add_text(out, DOT);
	inert_code(out, finding->rule);
	if (finding->cwe)
		buf_printf(out, DOT "`CWE-%u`", finding->cwe);
	if (finding->origin == ORIGIN_MODEL)
		buf_add_text(out, DOT MODEL_LABEL);
	buf_add_text(out, "\n\n");
	inert_prose(out, finding->message);
	buf_add_text(out, "\n\n");
}

void write_commit(struct buf *out, const struct forge_target *target, const char *commit)
{
	auto_free char *label = xformat("%.7s", commit);
	auto_free char *url = target ? forge_commit_url(target, commit) : NULL;
	inert_link(out, label, url);
}

void write_place(struct buf *out, const struct forge_target *target, const char *commit,
		 const char *path, uint32_t line, uint32_t end_line)
{
	size_t len = strlen(path);
	size_t cut =
		len > MAX_SHOWN_PATH_BYTES ? utf8_prefix(path, len, len - MAX_SHOWN_PATH_BYTES) : 0;
	auto_buf struct buf label = BUF_INIT(KIB);
	buf_printf(&label, "%s%s", cut ? "\u2026" : "", path + cut);
	if (line)
		buf_printf(&label, ":%u", line);
	if (end_line > line)
		buf_printf(&label, "-%u", end_line);

	auto_free char *url =
		target ? forge_file_url(target, commit, path, line, end_line > line ? end_line : 0)
		       : NULL;
	inert_link(out, buf_text(&label), url && strlen(url) <= MAX_LINK_BYTES ? url : NULL);
}

void write_decision(struct buf *out, const struct decision *decision)
{
	buf_add_text(out, "by ");
	inert_code(out, decision->by);
	if (decision->reason) {
		buf_add_text(out, ": ");
		inert_prose(out, decision->reason);
	}
}

void write_brief(struct buf *out, const char *text, size_t max_bytes)
{
	size_t len = strlen(text), kept = utf8_prefix(text, len, max_bytes);
	auto_free char *brief = xformat("%.*s%s", (int)kept, text, kept < len ? "\u2026" : "");
	inert_prose(out, brief);
}

void write_doubt(struct buf *out, const char *doubt)
{
	if (!doubt)
		return;
	trim_body(out);
	buf_add_text(out, "\n\n" DOUBT_LABEL);
	inert_prose(out, doubt);
	trim_body(out);
}

void write_silencing(struct buf *out, const struct tracked_finding *finding)
{
	auto_free char *command =
		xformat("/bulkhead dismiss %.*s REASON", FINDING_ID_DIGITS, finding->fingerprint);
	auto_free char *directive = xformat("bulkhead: ignore %s", finding->rule);
	buf_add_text(out, "Not a problem? Comment ");
	inert_code(out, command);
	buf_add_text(out, ", or mark the line with ");
	inert_code(out, directive);
	buf_add_char(out, '.');
}

void write_fold_start(struct buf *out, const char *summary)
{
	buf_printf(out, "<details><summary>%s</summary>\n\n", summary);
}

void write_fold_end(struct buf *out)
{
	trim_body(out);
	buf_add_text(out, FOLD_END "\n\n");
}

void trim_body(struct buf *out)
{
	size_t len = out->len;
	while (len > 0 && isspace((unsigned char)out->data[len - 1]))
		len--;
	bool overflowed = out->overflowed;
	buf_truncate(out, len);
	out->overflowed = overflowed;
}

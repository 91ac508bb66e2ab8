/* The report in the forms that CI systems show beside the code. */
#include "base/text.h"
#include "server/review/format/format.h"

/* A newline would let the text start a command of its own. */
static void add_escaped(struct buf *out, const char *text, const char *also)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		buf_printf(out, *c < ' ' || *c == '%' || strchr(also, *c) ? "%%%02X" : "%c", *c);
}

static char *describe(const struct finding *finding, const char *separator)
{
	return xformat("%s%s%s", finding->message, finding->fix ? separator : "",
		       finding->fix ? finding->fix : "");
}

static void annotate(struct buf *out, const char *level, const struct finding *about,
		     const char *text)
{
	buf_printf(out, "::%s title=", level);
	add_escaped(out, about->rule, ":,");
	if (*about->path) {
		buf_add_text(out, ",file=");
		add_escaped(out, about->path, ":,");
		buf_printf(out, ",line=%u,endLine=%u", about->line, about->end_line);
	}
	buf_add_text(out, "::");
	add_escaped(out, text, "");
	buf_add_char(out, '\n');
}

/* What was not read or run is shown as a finding is, so that an empty list means a pass. */
static void each_gap(const struct report *report,
		     void (*visit)(const struct finding *gap, void *context), void *context)
{
	struct finding gap = {.rule = "incomplete",
			      .severity = SEVERITY_HIGH,
			      .path = "",
			      .line = 1,
			      .end_line = 1};
	vec_each (agent, &report->agents) {
		auto_free char *text =
			xformat("%s: %s", agent->name, agent->error ? agent->error : "");
		gap.message = text;
		if (agent->status != AGENT_OK)
			visit(&gap, context);
	}
	vec_each (skipped, &report->skipped) {
		gap.rule = skipped->blocking ? "incomplete" : "not-read";
		gap.severity = skipped->blocking ? SEVERITY_HIGH : SEVERITY_LOW;
		gap.path = skipped->path;
		gap.message = skipped->reason;
		visit(&gap, context);
	}
	auto_free char *count = xformat("Changed files not read: %zu of %zu", report->unread_files,
					report->changed_files);
	gap = (struct finding){.rule = "not-read",
			       .severity = SEVERITY_LOW,
			       .path = "",
			       .line = 1,
			       .end_line = 1,
			       .message = count};
	if (report->unread_files)
		visit(&gap, context);
	gap.rule = "settings";
	gap.severity = SEVERITY_MEDIUM;
	vec_each (problem, &report->problems) {
		auto_free char *text =
			xformat("Settings %s: %s",
				problem->in_change ? "in this change" : "on the target branch",
				problem->message);
		gap.message = text;
		visit(&gap, context);
	}
}

static void annotate_finding(const struct finding *finding, void *out)
{
	static const char *const levels[] = {"notice", "warning", "error", "error"};
	auto_free char *text = describe(finding, "\n");
	annotate(out, levels[finding->severity], finding, text);
}

void report_write_annotations(struct buf *out, const struct report *report)
{
	each_gap(report, annotate_finding, out);
	vec_each (reported, &report->findings)
		annotate_finding(&reported->finding, out);
}

static json_t *quality_issue(const struct finding *finding, const char *fingerprint)
{
	static const char *const severities[] = {"minor", "major", "critical", "blocker"};
	auto_free char *text = describe(finding, " ");
	return json_pack("{ss ss ss ss s{ss s{sIsI}}}", "description", text, "check_name",
			 finding->rule, "fingerprint", fingerprint, "severity",
			 severities[finding->severity], "location", "path",
			 *finding->path ? finding->path : ".", "lines", "begin",
			 (json_int_t)finding->line, "end", (json_int_t)finding->end_line);
}

static void add_gap_issue(const struct finding *gap, void *issues)
{
	auto_free char *fingerprint = xformat("%s:%s", gap->path, gap->message);
	json_array_append_new(issues, quality_issue(gap, fingerprint));
}

json_t *report_to_code_quality(const struct report *report)
{
	json_t *issues = json_array();
	each_gap(report, add_gap_issue, issues);
	vec_each (reported, &report->findings)
		json_array_append_new(issues,
				      quality_issue(&reported->finding, reported->fingerprint));
	return issues;
}

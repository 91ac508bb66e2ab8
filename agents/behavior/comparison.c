#include "agents/behavior/comparison.h"

#include "agents/behavior/place.h"
#include "base/text.h"

struct finding comparison_draft(const struct comparison *sides, const char *rule,
				enum severity severity, const char *subject, char *message)
{
	return (struct finding){.rule = xformat("behavior/%s", rule),
				.severity = severity,
				.message = message,
				.symbol = xstrdup(sides->prefix),
				.tokens = xstrdup(subject)};
}

int comparison_report(const struct comparison *sides, struct finding *finding, const char *clue,
		      const char *script, const char *excerpt, struct error *err)
{
	if (!finding->path && place_in_change(finding, sides->job, sides->prefix, clue, err) < 0)
		return -1;
	auto_free char *note =
		xformat("`%.100s` printed%s%s", script, *excerpt ? ": " : " nothing", excerpt);
	finding_add_evidence(finding, finding->path, finding->line, note);
	job_report(sides->job, finding);
	return 0;
}

void project_note(struct job *job, const json_t *project, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	auto_free char *said = xvformat(format, arguments);
	va_end(arguments);
	const char *path = json_text(project, "path");
	auto_free char *text =
		*path ? xformat("In `%.200s`: %.1000s", path, said) : xformat("%.1000s", said);
	auto_json json_t *record =
		json_pack("{ss so}", "type", "note", "text", json_clean_string(text));
	job->sink(record, job->sink_context);
}

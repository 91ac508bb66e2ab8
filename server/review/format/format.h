/* A report as a page of output. */
#pragma once
#include "server/review/report.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_SARIF,
	FORMAT_MARKDOWN,
	FORMAT_GITHUB,
	FORMAT_GITLAB,
};

bool report_format_parse(const char *name, enum report_format *out);
/* Writes to standard output; text is coloured there if it is a terminal. */
MUST_CHECK int report_print(const struct report *report, enum report_format format,
			    struct error *err);

void report_write_text(struct buf *out, const struct report *report, bool colour);
/* As the workflow commands of GitHub Actions. */
void report_write_annotations(struct buf *out, const struct report *report);
/* A new Code Quality report, for GitLab. */
json_t *report_to_code_quality(const struct report *report);
/* A new SARIF 2.1.0 log. */
json_t *report_to_sarif(const struct report *report);

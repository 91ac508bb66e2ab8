/* A report as a page of output. */
#pragma once
#include "server/review/report.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_SARIF,
	FORMAT_MARKDOWN
};

bool report_format_parse(const char *name, enum report_format *out);
/* Writes to standard output; text is coloured there if it is a terminal. */
MUST_CHECK int report_print(const struct report *report, enum report_format format,
			    struct error *err);

void report_write_text(struct buf *out, const struct report *report, bool colour);
/* A new SARIF 2.1.0 log. */
json_t *report_to_sarif(const struct report *report);

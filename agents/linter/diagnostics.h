/* Reads a linter's report, in SARIF 2.1.0 or reviewdog's rdjson. */
#pragma once
#include "base/wire/finding.h"

/* Borrowed for the call, and unchecked: any text may be NULL, and any line wrong. */
struct diagnostic {
	const char *rule, *message, *path;
	int64_t line, end_line;
	enum {
		LEVEL_NOTE,
		LEVEL_WARNING,
		LEVEL_ERROR
	} level;
};

typedef int diagnostic_visitor(void *context, const struct diagnostic *diagnostic,
			       struct error *err);

/* ERR_INPUT for what is neither format, or says that the tool failed. */
MUST_CHECK int diagnostics_read(const struct buf *report, diagnostic_visitor *visit, void *context,
				struct error *err);

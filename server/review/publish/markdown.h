/* A whole report as one Markdown page, for `bulkhead review --format markdown`. */
#pragma once
#include "base/buf.h"

struct report;

void report_write_markdown(struct buf *out, const struct report *report);

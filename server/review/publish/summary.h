/* The one summary comment, edited in place. */
#pragma once
#include "server/review/publish/posting.h"

/* Appends the text, listing fewer findings until it fits the buffer's limit. */
void summary_write(struct buf *out, const struct posting *posting);
/* Posts or edits it. A change with nothing to say gets none. */
MUST_CHECK int summary_update(struct posting *posting, struct error *err);

/* Opens threads for a report's new findings, as one review. */
#pragma once
#include "server/review/publish/posting.h"

/* Call after threads_read, so that nothing that the forge has already is sent again. */
MUST_CHECK int inline_post(struct posting *posting, const struct report *report, bool *posted,
			   struct error *err);

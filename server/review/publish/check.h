/* Puts the verdict on the forge. A check belongs to a commit, which several pull requests may
 * share, so it shows the worst of their verdicts. */
#pragma once
#include "server/review/publish/posting.h"

/* Saves the ledger if that changes it. A refusal that retrying cannot mend is noted there, and is
 * no error: a review is worth having even where we may not set checks. */
MUST_CHECK int check_update(struct posting *posting, const char *commit, struct error *err);
/* Puts the check that `commit` has earned on `queued`. */
MUST_CHECK int check_copy(struct posting *posting, const char *commit, const char *queued,
			  struct error *err);

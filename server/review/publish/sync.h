/* Brings the forge in line with the ledger. */
#pragma once
#include "server/review/publish/posting.h"

/* Saves, updates the threads, the summary and the check, and saves again. New threads are opened
 * only when there is a `report` to place them by. */
MUST_CHECK int posting_sync(struct posting *posting, const struct report *report,
			    struct error *err);

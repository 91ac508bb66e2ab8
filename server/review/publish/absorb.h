/* Takes a review's outcome into the ledger. */
#pragma once
#include "server/review/publish/posting.h"

/* Afterwards the ledger borrows from the report, and its findings start with the report's, in the
 * same order. */
void absorb_report(struct posting *posting, const struct report *report);
/* A review that gave no report: incomplete, with every earlier finding still standing. */
void absorb_failure(struct posting *posting, const char *commit, const char *reason);

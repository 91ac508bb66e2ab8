/* What an operator asks of a review. Each queues a step, in the caller's transaction with the
 * review locked, and takes its row as review_load gives it. */
#pragma once
#include "server/store/db.h"

MUST_CHECK int request_rerun(struct db *db, const json_t *review, struct error *err);
/* Passes the commit that the review is at now, and no later one. */
MUST_CHECK int request_override(struct db *db, const json_t *review, const char *who,
				const char *reason, struct error *err);

/* The switch that stops all posting, on every node. All run inside the caller's transaction. */
#pragma once
#include "server/store/db.h"

/* Returns 1 while posting is stopped. */
MUST_CHECK int posting_is_stopped(struct db *db, struct error *err);
MUST_CHECK int posting_set_stopped(struct db *db, bool stopped, const char *actor,
				   struct error *err);
/* In milliseconds since the epoch; 0 while posting is on. */
MUST_CHECK int posting_stopped_since(int64_t *out, struct db *db, struct error *err);

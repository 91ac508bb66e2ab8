/* The nodes that share a database. Every function runs inside the caller's transaction. */
#pragma once
#include "server/store/db.h"

/* Also ends the leases that the node held before it last stopped. A drained node stays drained. */
MUST_CHECK int node_register(struct db *db, const char *name, const json_t *labels,
			     int64_t lease_ms, struct error *err);
MUST_CHECK int node_heartbeat(struct db *db, const char *name, int64_t lease_ms, struct error *err);
/* A write that changes nothing of note, to learn whether the database takes any. */
MUST_CHECK int node_try_writing(struct db *db, const char *name, struct error *err);
MUST_CHECK int node_is_drained(struct db *db, const char *name, struct error *err);
MUST_CHECK int node_retire(struct db *db, const char *name, struct error *err);
/* `actor` is for the audit record. */
MUST_CHECK int node_set_drained(struct db *db, const char *name, bool drained, const char *actor,
				struct error *err);
/* Rows of name, labels, state (active, draining, drained or down) and running. */
MUST_CHECK int nodes_list(json_t **out, struct db *db, struct error *err);

/* Returns 1 to one caller in each interval, or when `now` is set. *done_at tells when the last
 * complete round began, or is 0. */
MUST_CHECK int duty_take(int64_t *done_at, struct db *db, const char *name, int64_t interval_ms,
			 bool now, struct error *err);
/* `began_at` is 0 after a round that failed, which makes the duty due again. */
MUST_CHECK int duty_end(struct db *db, const char *name, int64_t began_at, struct error *err);

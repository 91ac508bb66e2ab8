/* The audit record. Each review's events form a hash chain, and signed checkpoints cover all
 * events in order. schema/openapi.json gives the format, under /api/v1/events/export. */
#pragma once
#include "server/store/db.h"

#define AUDIT_SERVICE_CHAIN 0
#define AUDIT_KEY_BYTES 32
#define AUDIT_CHECKPOINT_EVENTS 1000 /* at most */
#define AUDIT_EVENT_COLUMNS "id, review, seq, at, node, type, data_json, prev, hash"

/* An Ed25519 key pair. */
struct audit_key {
	uint8_t seed[AUDIT_KEY_BYTES], public_key[AUDIT_KEY_BYTES];
};

struct vault;

/* The same in every copy of the vault, and never in the database. The caller wipes it. */
MUST_CHECK int audit_key_from_vault(struct audit_key *key, struct vault *vault, struct error *err);

/* Names this process in the events that it appends. Call it once, before any thread starts. */
void audit_set_node(const char *name);
/* Takes over `data`, an object; NULL is an empty one. */
MUST_CHECK int audit_append(struct db *db, int64_t review, const char *type, json_t *data,
			    struct error *err);
/* Gives the caller the chain's head as an anchor, "REVIEW:SEQ:HASH", or NULL for an empty chain. */
MUST_CHECK int audit_head(char **out, struct db *db, int64_t review, struct error *err);

/* Signs a batch of the events that no checkpoint covers, and returns how many. */
MUST_CHECK int audit_checkpoint(struct db *db, const struct audit_key *key, struct error *err);
/* As audit_checkpoint, but first adds an AUDIT_REWOUND event if the checkpoint that `seen` names,
 * which may be NULL, is gone or replaced. Gives the caller what to pass next time, or NULL. */
MUST_CHECK int audit_checkpoint_after(json_t **latest, struct db *db, const struct audit_key *key,
				      const json_t *seen, struct error *err);
#define AUDIT_REWOUND "audit.rewound"
/* Signs that the checkpoints from before `before_ms` may go. Returns 0 if there are none. */
MUST_CHECK int audit_expire(struct db *db, const struct audit_key *key, int64_t before_ms,
			    struct error *err);
/* Removes the oldest expired checkpoint with its events. Returns 0 if there is none. */
MUST_CHECK int audit_prune(struct db *db, const struct audit_key *key, struct error *err);

/* Lends every record of an export in turn. Call it inside a read transaction. */
MUST_CHECK int audit_export(struct db *db, const uint8_t *public_key, db_row_visitor *visit,
			    void *context, struct error *err);

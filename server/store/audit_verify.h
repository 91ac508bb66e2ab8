/* Checks the records of an export, one at a time. Tampering is ERR_DENIED, and says where. */
#pragma once
#include "server/store/audit.h"

struct audit_verifier;

struct audit_summary {
	int64_t events, unsigned_events, checkpoints, anchors, rewinds;
	bool pruned;
	uint8_t public_key[AUDIT_KEY_BYTES];
};

/* Without a `public_key`, the one that the export names is believed. */
struct audit_verifier *audit_verifier_create(const uint8_t *public_key);
void audit_verifier_free(struct audit_verifier *verifier);
DEFINE_CLEANUP(struct audit_verifier *, audit_verifier_free)

/* Requires the event that a posted anchor names. */
MUST_CHECK int audit_verifier_expect(struct audit_verifier *verifier, const char *anchor,
				     struct error *err);
/* Lets the AUDIT_REWOUND event that the anchor names pass, as after a restore. Any other fails. */
MUST_CHECK int audit_verifier_accept_rewind(struct audit_verifier *verifier, const char *anchor,
					    struct error *err);
/* Requires a checkpoint that a node has seen, unless retention has removed it. */
void audit_verifier_expect_checkpoint(struct audit_verifier *verifier, const json_t *seen);
/* A db_row_visitor. */
MUST_CHECK int audit_verifier_take(json_t *record, void *verifier, struct error *err);
MUST_CHECK int audit_verifier_finish(struct audit_verifier *verifier, struct audit_summary *out,
				     struct error *err);

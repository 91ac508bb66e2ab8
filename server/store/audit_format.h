/* What writing and verifying the audit record must agree on. The caller frees each string. */
#pragma once
#include <openssl/evp.h>

#include "server/store/audit.h"

#define AUDIT_FORMAT_VERSION 1

/* SHA-256 of an event's canonical JSON, leaving out "record", "id" and "hash". */
char *audit_event_hash(const json_t *event);

/* Hashes the ids and hashes of the events under one checkpoint, in order. Zeroed, it is empty. */
struct audit_digest {
	EVP_MD_CTX *context;
	int64_t events;
};
void audit_digest_add(struct audit_digest *digest, const json_t *event);
/* Leaves the digest empty again. */
char *audit_digest_finish(struct audit_digest *digest);

/* These two cover a checkpoint's canonical JSON, leaving out "record" and "signature". */
char *audit_checkpoint_hash(const json_t *checkpoint);
MUST_CHECK int audit_checkpoint_sign(json_t *checkpoint, const struct audit_key *key,
				     struct error *err);
bool audit_checkpoint_is_signed(const json_t *checkpoint, const uint8_t *public_key);

/* Secrets at rest: one file of AES-256-GCM records, each bound to its name, and a key file kept
 * elsewhere. Every call reads both anew, so a change is seen at once and any thread may call. */
#pragma once
#include <stdint.h>

#include "base/json.h"
#include "base/vec.h"

#define VAULT_REFERENCE_PREFIX "vault:"
#define VAULT_MAX_SECRET_BYTES (64 * KIB)
#define VAULT_KEY_BYTES 32

struct vault;

/* Neither touches a file: a vault that does not exist yet is empty. The caller owns the result. */
NEVER_NULL struct vault *vault_new(const char *key_file, const char *store_file);
/* From the operator's loaded settings. */
NEVER_NULL struct vault *vault_from_settings(const json_t *settings);
void vault_free(struct vault *vault);
DEFINE_CLEANUP(struct vault *, vault_free)
#define auto_vault CLEANUP(vault_free)

/* `name` is "NAME" or "vault:NAME" throughout. Gives the text, which the log masks from then on and
 * the caller frees with secret_free. ERR_NOT_FOUND when it was never set. */
MUST_CHECK int vault_get(struct vault *vault, const char *name, char **out, struct error *err);
/* Creates the key and the store if both are absent. */
MUST_CHECK int vault_set(struct vault *vault, const char *name, const char *value,
			 struct error *err);
MUST_CHECK int vault_remove(struct vault *vault, const char *name, struct error *err);
/* A new array of {"name", "updated_ms"}, sorted by name. */
MUST_CHECK int vault_list(struct vault *vault, json_t **out, struct error *err);
/* Encrypts everything under a new key and forgets the old. A crash at any point loses nothing. */
MUST_CHECK int vault_rotate(struct vault *vault, struct error *err);

/* An internal key for `purpose`, such as "snapshot". It is the same after a rotation and in every
 * copy of the vault. Creates the vault if it is absent. The caller wipes the key. */
MUST_CHECK int vault_key(struct vault *vault, const char *purpose, uint8_t key[VAULT_KEY_BYTES],
			 struct error *err);

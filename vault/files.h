/* The vault's two files. The key file has one hex key a line, the current one first; it has more
 * than one only while a rotation is unfinished. The store is JSON, and each record names its key.
 */
#pragma once
#include "vault/vault.h"

#define KEYRING_MAX_KEYS 2

struct vault {
	char *key_file, *store_file;
};

struct keyring {
	uint8_t keys[KEYRING_MAX_KEYS][VAULT_KEY_BYTES];
	size_t count;
};

/* An absent key file gives no keys. */
MUST_CHECK int keyring_read(struct keyring *ring, const struct vault *vault, struct error *err);
MUST_CHECK int keyring_write(const struct keyring *ring, const struct vault *vault,
			     struct error *err);
void keyring_wipe(struct keyring *ring);
#define auto_keyring __attribute__((cleanup(keyring_wipe)))

/* Gives the caller an object from names to records; an absent store gives an empty one. */
MUST_CHECK int records_read(json_t **out, const struct vault *vault, struct error *err);
MUST_CHECK int records_write(json_t *records, const struct vault *vault, struct error *err);

/* Excludes other writers until the returned descriptor is closed. */
MUST_CHECK int vault_lock(const struct vault *vault, struct error *err);

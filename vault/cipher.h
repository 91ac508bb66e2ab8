/* AES-256-GCM as nonce, ciphertext and tag, and key derivation. Both directions append to `out`. */
#pragma once
#include "vault/vault.h"

#define CIPHER_OVERHEAD 28

MUST_CHECK int cipher_seal(const uint8_t key[VAULT_KEY_BYTES], const char *context,
			   const void *data, size_t len, struct buf *out, struct error *err);
/* ERR_DENIED, with nothing appended, unless key, context and every byte match. */
MUST_CHECK int cipher_open(const uint8_t key[VAULT_KEY_BYTES], const char *context,
			   const void *data, size_t len, struct buf *out, struct error *err);
void cipher_derive(const uint8_t key[VAULT_KEY_BYTES], const char *label,
		   uint8_t derived[VAULT_KEY_BYTES]);

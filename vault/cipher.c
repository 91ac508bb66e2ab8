#include "vault/cipher.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <string.h>

#include "base/text.h"

#define NONCE_BYTES 12
#define TAG_BYTES 16

_Static_assert(NONCE_BYTES + TAG_BYTES == CIPHER_OVERHEAD, "the header states the overhead");

DEFINE_CLEANUP(EVP_CIPHER_CTX *, EVP_CIPHER_CTX_free)

static EVP_CIPHER_CTX *begin(const uint8_t *key, const uint8_t *nonce, const char *context,
			     bool encrypt)
{
	CLEANUP(EVP_CIPHER_CTX_free) EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	int ignored;
	if (!cipher || !EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, key, nonce, encrypt) ||
	    !EVP_CipherUpdate(cipher, NULL, &ignored, (const uint8_t *)context,
			      (int)strlen(context)))
		return NULL;
	return STEAL(cipher);
}

int cipher_seal(const uint8_t key[VAULT_KEY_BYTES], const char *context, const void *data,
		size_t len, struct buf *out, struct error *err)
{
	uint8_t *nonce = len < INT_MAX ? (uint8_t *)buf_extend(out, len + CIPHER_OVERHEAD) : NULL;
	if (!nonce)
		return error_set(err, ERR_LIMIT, "too large to encrypt");
	uint8_t *body = nonce + NONCE_BYTES;
	random_bytes(nonce, NONCE_BYTES);

	CLEANUP(EVP_CIPHER_CTX_free) EVP_CIPHER_CTX *cipher = begin(key, nonce, context, true);
	int written;
	if (!cipher || !EVP_CipherUpdate(cipher, body, &written, data, (int)len) ||
	    !EVP_CipherFinal_ex(cipher, body + len, &written) ||
	    !EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, body + len))
		return error_set(err, ERR_SYSTEM, "AES-256-GCM is not available");
	return 0;
}

int cipher_open(const uint8_t key[VAULT_KEY_BYTES], const char *context, const void *data,
		size_t len, struct buf *out, struct error *err)
{
	if (len < CIPHER_OVERHEAD || len >= INT_MAX)
		return error_set(err, ERR_DENIED, "the ciphertext is cut short");
	const uint8_t *body = (const uint8_t *)data + NONCE_BYTES;
	size_t start = out->len, text_len = len - CIPHER_OVERHEAD;
	uint8_t *text = (uint8_t *)buf_extend(out, text_len);
	if (!text)
		return error_set(err, ERR_LIMIT, "too large to decrypt");

	CLEANUP(EVP_CIPHER_CTX_free) EVP_CIPHER_CTX *cipher = begin(key, data, context, false);
	int written;
	if (cipher && EVP_CipherUpdate(cipher, text, &written, body, (int)text_len) &&
	    EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_BYTES,
				(void *)(body + text_len)) &&
	    EVP_CipherFinal_ex(cipher, text + text_len, &written))
		return 0;
	explicit_bzero(text, text_len);
	buf_truncate(out, start);
	return error_set(err, ERR_DENIED, "it was altered, or encrypted for another name or key");
}

void cipher_derive(const uint8_t key[VAULT_KEY_BYTES], const char *label,
		   uint8_t derived[VAULT_KEY_BYTES])
{
	if (!HMAC(EVP_sha256(), key, VAULT_KEY_BYTES, (const uint8_t *)label, strlen(label),
		  derived, NULL))
		abort();
}

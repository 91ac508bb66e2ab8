/* The cryptography of webhooks and App logins. The caller frees each `char *`. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

/* In constant time. `given` may be NULL. */
bool signature_secret_matches(const char *given, const char *secret);
/* Whether `hex`, which may be NULL, is the HMAC-SHA256 of the data. */
bool signature_hmac_matches(const char *hex, const char *secret, const char *data, size_t len);
/* Standard Webhooks: whether an entry of `signatures` signs "ID.TIMESTAMP.BODY" with the whsec_
 * token. */
bool signature_standard_matches(const char *signatures, const char *token, const char *id,
				const char *timestamp, const char *body, size_t len);

/* A new random whsec_ token. */
char *signature_standard_token(void);

/* SHA-256, in hex. */
char *signature_digest(const char *data, size_t len);
/* An RS256 JSON Web Token. ERR_INPUT unless `pem` is an unencrypted RSA private key. */
MUST_CHECK int signature_jwt(const char *pem, const char *claims, char **out, struct error *err);

#include "server/forge/signature.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include "base/alloc.h"
#include "base/text.h"

DEFINE_CLEANUP(BIO *, BIO_free_all)
DEFINE_CLEANUP(EVP_PKEY *, EVP_PKEY_free)
DEFINE_CLEANUP(EVP_MD_CTX *, EVP_MD_CTX_free)

struct digest {
	unsigned char bytes[SHA256_DIGEST_LENGTH];
};

static struct digest sha256(const char *data, size_t len)
{
	struct digest digest = {0};
	SHA256((const unsigned char *)data, len, digest.bytes);
	return digest;
}

static bool hmac(struct digest *out, const void *key, size_t key_len, const char *data, size_t len)
{
	return HMAC(EVP_sha256(), key, (int)key_len, (const unsigned char *)(data ? data : ""), len,
		    out->bytes, NULL) != NULL;
}

static char *base64(const void *data, size_t len)
{
	char *text = xmalloc((len + 2) / 3 * 4 + 1);
	EVP_EncodeBlock((unsigned char *)text, data, (int)len);
	return text;
}

static char *base64url(const void *data, size_t len)
{
	char *text = base64(data, len);
	text[strcspn(text, "=")] = '\0';
	for (char *c = text; (c = strpbrk(c, "+/"));)
		*c = *c == '+' ? '-' : '_';
	return text;
}

char *signature_digest(const char *data, size_t len)
{
	struct digest digest = sha256(data, len);
	return hex_encode(digest.bytes, sizeof(digest.bytes));
}

bool signature_secret_matches(const char *given, const char *secret)
{
	if (!given)
		return false;
	/* Comparing digests hides the secret's length too. */
	struct digest a = sha256(given, strlen(given)), b = sha256(secret, strlen(secret));
	return CRYPTO_memcmp(a.bytes, b.bytes, sizeof(a.bytes)) == 0;
}

bool signature_hmac_matches(const char *hex, const char *secret, const char *data, size_t len)
{
	struct digest given = {0}, expected = {0};
	return hex && hex_decode(hex, given.bytes, sizeof(given.bytes)) &&
	       hmac(&expected, secret, strlen(secret), data, len) &&
	       CRYPTO_memcmp(given.bytes, expected.bytes, sizeof(given.bytes)) == 0;
}

static bool standard_hmac(struct digest *out, const char *token, const struct buf *message)
{
	const char *encoded = token + strlen("whsec_");
	size_t len = strlen(encoded), padding = len - strcspn(encoded, "=");
	auto_secret_buf struct buf key = BUF_INIT(len + 1);
	unsigned char *bytes = (unsigned char *)buf_extend(&key, len);
	int decoded = bytes ? EVP_DecodeBlock(bytes, (const unsigned char *)encoded, (int)len) : -1;
	return decoded > (int)padding &&
	       hmac(out, bytes, (size_t)decoded - padding, message->data, message->len);
}

bool signature_standard_matches(const char *signatures, const char *token, const char *id,
				const char *timestamp, const char *body, size_t len)
{
	auto_buf struct buf message = BUF_INIT(strlen(id) + strlen(timestamp) + len + 3);
	buf_printf(&message, "%s.%s.", id, timestamp);
	buf_add(&message, body, len);
	struct digest digest = {0};
	if (!standard_hmac(&digest, token, &message))
		return false;

	auto_secret char *expected = base64(digest.bytes, sizeof(digest.bytes));
	auto_free char *entries = xstrdup(signatures);
	char *rest = entries;
	for (const char *entry; (entry = strsep(&rest, " "));)
		if (text_starts_with(entry, "v1,") && signature_secret_matches(entry + 3, expected))
			return true;
	return false;
}

char *signature_standard_token(void)
{
	struct digest key = {0};
	random_bytes(key.bytes, sizeof(key.bytes));
	auto_secret char *encoded = base64(key.bytes, sizeof(key.bytes));
	explicit_bzero(&key, sizeof(key));
	return xformat("whsec_%s", encoded);
}

int signature_jwt(const char *pem, const char *claims, char **out, struct error *err)
{
	static const char header[] = "{\"alg\":\"RS256\",\"typ\":\"JWT\"}";
	static char no_password[] = ""; /* or OpenSSL would ask at the terminal */
	CLEANUP(BIO_free_all) BIO *source = BIO_new_mem_buf(pem, -1);
	CLEANUP(EVP_PKEY_free)
	EVP_PKEY *key = PEM_read_bio_PrivateKey(source, NULL, NULL, no_password);
	ERR_clear_error();
	if (!key || !EVP_PKEY_is_a(key, "RSA"))
		return error_set(err, ERR_INPUT, "not an unencrypted RSA private key in PEM");

	auto_free char *head = base64url(header, strlen(header));
	auto_free char *payload = base64url(claims, strlen(claims));
	auto_free char *message = xformat("%s.%s", head, payload);
	size_t len = (size_t)EVP_PKEY_get_size(key);
	auto_free unsigned char *raw = xmalloc(len);
	CLEANUP(EVP_MD_CTX_free) EVP_MD_CTX *signer = EVP_MD_CTX_new();
	if (!signer || EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) != 1 ||
	    EVP_DigestSign(signer, raw, &len, (const unsigned char *)message, strlen(message)) !=
		    1) {
		ERR_clear_error();
		return error_set(err, ERR_INPUT, "cannot sign with this key");
	}
	auto_secret char *signature = base64url(raw, len);
	*out = xformat("%s.%s", message, signature);
	return 0;
}

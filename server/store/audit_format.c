#include "server/store/audit_format.h"

#include <openssl/sha.h>

#include "base/text.h"
#include "vault/vault.h"

#define SIGNATURE_BYTES 64

DEFINE_CLEANUP(EVP_PKEY *, EVP_PKEY_free)
DEFINE_CLEANUP(EVP_MD_CTX *, EVP_MD_CTX_free)

static const char *const unhashed_event_keys[] = {"record", "id", "hash", NULL};
static const char *const unsigned_checkpoint_keys[] = {"record", "signature", NULL};

static char *canonical(const json_t *record, const char *const *left_out)
{
	auto_json json_t *copy = json_copy((json_t *)record);
	for (; *left_out; left_out++)
		json_object_del(copy, *left_out);
	return json_dumps(copy, JSON_COMPACT | JSON_SORT_KEYS);
}

static char *hash_of(const json_t *record, const char *const *left_out)
{
	auto_free char *text = canonical(record, left_out);
	uint8_t hash[SHA256_DIGEST_LENGTH];
	SHA256((const uint8_t *)text, strlen(text), hash);
	return hex_encode(hash, sizeof(hash));
}

char *audit_event_hash(const json_t *event)
{
	return hash_of(event, unhashed_event_keys);
}

char *audit_checkpoint_hash(const json_t *checkpoint)
{
	return hash_of(checkpoint, unsigned_checkpoint_keys);
}

static EVP_MD_CTX *started(struct audit_digest *digest)
{
	if (!digest->context) {
		digest->context = EVP_MD_CTX_new();
		if (!digest->context || !EVP_DigestInit_ex(digest->context, EVP_sha256(), NULL))
			abort();
	}
	return digest->context;
}

void audit_digest_add(struct audit_digest *digest, const json_t *event)
{
	auto_free char *line = xformat("%lld %s\n", (long long)json_int(event, "id"),
				       json_text_or(event, "hash", ""));
	EVP_DigestUpdate(started(digest), line, strlen(line));
	digest->events++;
}

char *audit_digest_finish(struct audit_digest *digest)
{
	uint8_t hash[SHA256_DIGEST_LENGTH];
	EVP_DigestFinal_ex(started(digest), hash, NULL);
	EVP_MD_CTX_free(digest->context);
	*digest = (struct audit_digest){0};
	return hex_encode(hash, sizeof(hash));
}

static EVP_PKEY *private_half(const struct audit_key *key)
{
	return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, key->seed, sizeof(key->seed));
}

int audit_key_from_vault(struct audit_key *key, struct vault *vault, struct error *err)
{
	if (vault_key(vault, "audit", key->seed, err) < 0)
		return -1;
	CLEANUP(EVP_PKEY_free) EVP_PKEY *pair = private_half(key);
	size_t len = sizeof(key->public_key);
	if (!pair || !EVP_PKEY_get_raw_public_key(pair, key->public_key, &len))
		return error_set(err, ERR_SYSTEM, "OpenSSL has no Ed25519");
	return 0;
}

int audit_checkpoint_sign(json_t *checkpoint, const struct audit_key *key, struct error *err)
{
	auto_free char *text = canonical(checkpoint, unsigned_checkpoint_keys);
	CLEANUP(EVP_PKEY_free) EVP_PKEY *pair = private_half(key);
	CLEANUP(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
	uint8_t signature[SIGNATURE_BYTES];
	size_t len = sizeof(signature);
	if (!pair || !context || EVP_DigestSignInit(context, NULL, NULL, NULL, pair) != 1 ||
	    EVP_DigestSign(context, signature, &len, (const uint8_t *)text, strlen(text)) != 1)
		return error_set(err, ERR_SYSTEM, "OpenSSL could not sign a checkpoint");
	auto_free char *hex = hex_encode(signature, len);
	json_set_text(checkpoint, "signature", hex);
	return 0;
}

bool audit_checkpoint_is_signed(const json_t *checkpoint, const uint8_t *public_key)
{
	auto_free char *text = canonical(checkpoint, unsigned_checkpoint_keys);
	CLEANUP(EVP_PKEY_free)
	EVP_PKEY *key =
		EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, public_key, AUDIT_KEY_BYTES);
	CLEANUP(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
	uint8_t signature[SIGNATURE_BYTES];
	return key && context &&
	       hex_decode(json_text_or(checkpoint, "signature", ""), signature,
			  sizeof(signature)) &&
	       EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
	       EVP_DigestVerify(context, signature, sizeof(signature), (const uint8_t *)text,
				strlen(text)) == 1;
}

#include "server/store/tokens.h"

#include <openssl/sha.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

#define TOKEN_RANDOM_BYTES 32

/* Tokens are random and long, so a fast hash is enough. */
char *token_hash(const char *token)
{
	uint8_t digest[SHA256_DIGEST_LENGTH];
	SHA256((const uint8_t *)token, strlen(token), digest);
	return hex_encode(digest, sizeof(digest));
}

int token_create(char **token, struct db *db, const char *name, const char *scope,
		 struct error *err)
{
	auto_secret char *random = random_hex(TOKEN_RANDOM_BYTES);
	auto_secret char *made = xformat("bulkhead_%s", random);
	auto_free char *hash = token_hash(made);
	int added = db_exec(db,
			    "INSERT INTO tokens (name, hash, scope, created_at) VALUES ($1, $2, "
			    "$3, $4) ON CONFLICT DO NOTHING",
			    ARGS(name, hash, scope, clock_wall_ms()), err);
	if (added <= 0)
		return added < 0 ? -1
				 : error_set(err, ERR_CONFLICT, "there is already a token named %s",
					     name);
	*token = STEAL(made);
	return 0;
}

int token_find(json_t **out, struct db *db, const char *token, struct error *err)
{
	auto_free char *hash = token_hash(token);
	return db_row(out, db, "SELECT name, scope FROM tokens WHERE hash = $1", ARGS(hash), err);
}

int token_revoke(struct db *db, const char *name, struct error *err)
{
	int removed = db_exec(db, "DELETE FROM tokens WHERE name = $1", ARGS(name), err);
	return removed ? removed
		       : error_set(err, ERR_NOT_FOUND, "there is no token named %s", name);
}

int tokens_list(json_t **out, struct db *db, struct error *err)
{
	return db_rows(out, db, "SELECT name, scope, created_at FROM tokens ORDER BY name", NO_ARGS,
		       err);
}

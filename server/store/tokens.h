/* The admin API's tokens. Every function runs inside the caller's transaction. */
#pragma once
#include "server/store/db.h"

/* Gives the caller the token, which cannot be had again. ERR_CONFLICT if the name is taken. */
MUST_CHECK int token_create(char **token, struct db *db, const char *name, const char *scope,
			    struct error *err);
/* Gives the caller a row of name and scope, or returns 0 for a token that is not ours. */
MUST_CHECK int token_find(json_t **out, struct db *db, const char *token, struct error *err);
MUST_CHECK int token_revoke(struct db *db, const char *name, struct error *err);
MUST_CHECK int tokens_list(json_t **out, struct db *db, struct error *err);

/* The caller frees the hex digits. */
char *token_hash(const char *token);

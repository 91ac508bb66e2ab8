/* Where the model's tokens are counted against `model.day_tokens`. */
#pragma once
#include "base/json.h"
#include "server/settings/settings.h"

struct token_ledger {
	/* Adds *tokens, negative for a refund, to the count of `day`, after token_ledger_fit. */
	int (*charge)(const void *context, int64_t day, int64_t ceiling, int64_t *tokens,
		      struct error *err);
	const void *context;
};

/* Lowers *tokens to what is left of `ceiling` after `spent`, and gives the new count. */
int64_t token_ledger_fit(int64_t ceiling, int64_t spent, int64_t *tokens);
/* For commands, which have no database: a file in the cache folder. Borrows the settings. */
struct token_ledger token_ledger_in_file(const struct settings *settings);

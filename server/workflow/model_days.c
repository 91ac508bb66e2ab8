#include "server/workflow/model_days.h"

static int charge_row(struct db *db, int64_t day, int64_t ceiling, int64_t *tokens,
		      struct error *err)
{
	int64_t spent = 0;
	/* The update changes nothing, but locks the row against other nodes. */
	if (db_integer(&spent, db,
		       "INSERT INTO model_days (day, tokens) VALUES ($1, 0) ON CONFLICT (day)"
		       " DO UPDATE SET tokens = model_days.tokens RETURNING tokens",
		       ARGS(day), err) < 0)
		return -1;
	int64_t total = token_ledger_fit(ceiling, spent, tokens);
	return db_exec(db, "UPDATE model_days SET tokens = $2 WHERE day = $1", ARGS(day, total),
		       err);
}

static int charge(const void *context, int64_t day, int64_t ceiling, int64_t *tokens,
		  struct error *err)
{
	const struct service *service = context;
	return STORE_WRITE(service->store, err, charge_row(db, day, ceiling, tokens, err));
}

struct token_ledger model_days_ledger(const struct service *service)
{
	return (struct token_ledger){charge, service};
}

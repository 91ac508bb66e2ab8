#include "server/store/controls.h"

#include "base/clock.h"

int posting_stopped_since(int64_t *out, struct db *db, struct error *err)
{
	return db_integer(
		out, db,
		"SELECT COALESCE(MAX(created_at), 0) FROM controls WHERE name = 'posting_stopped'",
		NO_ARGS, err);
}

int posting_is_stopped(struct db *db, struct error *err)
{
	int64_t since_ms = 0;
	return posting_stopped_since(&since_ms, db, err) < 0 ? -1 : since_ms > 0;
}

int posting_set_stopped(struct db *db, bool stopped, const char *actor, struct error *err)
{
	if (!stopped)
		return db_exec(db, "DELETE FROM controls WHERE name = 'posting_stopped'", NO_ARGS,
			       err);
	return db_exec(db,
		       "INSERT INTO controls (name, actor, created_at) VALUES ('posting_stopped', "
		       "$1, $2) ON CONFLICT DO NOTHING",
		       ARGS(actor, clock_wall_ms()), err);
}

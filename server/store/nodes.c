#include "server/store/nodes.h"

#include "base/clock.h"
#include "server/store/audit.h"
#include "server/store/steps.h"

int node_register(struct db *db, const char *name, const json_t *labels, int64_t lease_ms,
		  struct error *err)
{
	int64_t now = clock_wall_ms();
	if (db_exec(db,
		    "INSERT INTO nodes (name, labels_json, started_at, alive_until) VALUES ($1, "
		    "COALESCE($2, '[]'), $3, $4)"
		    " ON CONFLICT (name) DO UPDATE SET labels_json = excluded.labels_json, "
		    "started_at = $3, alive_until = $4",
		    ARGS(name, labels, now, now + lease_ms), err) < 0 ||
	    steps_expire_owned(db, name, err) < 0)
		return -1;
	return audit_append(db, AUDIT_SERVICE_CHAIN, "node.started", NULL, err);
}

int node_heartbeat(struct db *db, const char *name, int64_t lease_ms, struct error *err)
{
	return db_exec(db, "UPDATE nodes SET alive_until = $2 WHERE name = $1",
		       ARGS(name, clock_wall_ms() + lease_ms), err);
}

int node_try_writing(struct db *db, const char *name, struct error *err)
{
	/* SQLite does not write a row that stays the same. */
	return db_exec(db, "UPDATE nodes SET alive_until = alive_until + 1 WHERE name = $1",
		       ARGS(name), err);
}

int node_is_drained(struct db *db, const char *name, struct error *err)
{
	int64_t drained = 0;
	if (db_integer(&drained, db, "SELECT draining FROM nodes WHERE name = $1", ARGS(name),
		       err) < 0)
		return -1;
	return drained != 0;
}

int node_retire(struct db *db, const char *name, struct error *err)
{
	if (node_heartbeat(db, name, 0, err) < 0 || db_notify(db, err) < 0)
		return -1;
	return audit_append(db, AUDIT_SERVICE_CHAIN, "node.stopped", NULL, err);
}

int node_set_drained(struct db *db, const char *name, bool drained, const char *actor,
		     struct error *err)
{
	int changed = db_exec(db, "UPDATE nodes SET draining = $2 WHERE name = $1",
			      ARGS(name, drained), err);
	if (!changed)
		return error_set(err, ERR_NOT_FOUND,
				 "there is no node of that name; `bulkhead nodes` lists them");
	if (changed < 0 || db_notify(db, err) < 0)
		return -1;
	return audit_append(db, AUDIT_SERVICE_CHAIN, drained ? "admin.drain" : "admin.resume",
			    json_pack("{ss ss}", "node", name, "actor", actor), err);
}

int nodes_list(json_t **out, struct db *db, struct error *err)
{
	return db_rows(out, db,
		       "SELECT name, labels_json, running, CASE WHEN alive_until <= $1 THEN 'down'"
		       " WHEN draining = 0 THEN 'active' WHEN running > 0 THEN 'draining' ELSE "
		       "'drained' END AS state"
		       " FROM (SELECT n.*, (SELECT COUNT(*) FROM steps s WHERE s.state = 'running' "
		       "AND s.owner = n.name) AS running FROM nodes n) counted"
		       " ORDER BY name",
		       ARGS(clock_wall_ms()), err);
}

int duty_take(int64_t *done_at, struct db *db, const char *name, int64_t interval_ms, bool now,
	      struct error *err)
{
	int64_t time = clock_wall_ms();
	return db_integer(done_at, db,
			  "INSERT INTO duties (name, due_at) VALUES ($1, $2) ON CONFLICT (name)"
			  " DO UPDATE SET due_at = $2 WHERE duties.due_at <= $3 RETURNING done_at",
			  ARGS(name, time + interval_ms, now ? INT64_MAX : time), err);
}

int duty_end(struct db *db, const char *name, int64_t began_at, struct error *err)
{
	if (!began_at)
		return db_exec(db, "UPDATE duties SET due_at = 0 WHERE name = $1", ARGS(name), err);
	return db_exec(db, "UPDATE duties SET done_at = $2 WHERE name = $1", ARGS(name, began_at),
		       err);
}

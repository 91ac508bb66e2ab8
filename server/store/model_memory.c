#include "server/store/model_memory.h"

#include "base/clock.h"

#define MAX_RECALLED 200

int model_result_load(json_t **out, struct db *db, int64_t review, const char *agent,
		      struct error *err)
{
	auto_json json_t *row = NULL;
	if (db_row(&row, db,
		   "SELECT result_json FROM model_results WHERE review_id = $1 AND agent = $2",
		   ARGS(review, agent), err) < 0)
		return -1;
	*out = json_incref(json_at(row, "result"));
	return 0;
}

int model_result_save(struct db *db, int64_t review, const char *agent, const json_t *result,
		      struct error *err)
{
	return db_exec(
		db,
		"INSERT INTO model_results (review_id, agent, result_json) VALUES ($1, $2, $3)"
		" ON CONFLICT (review_id, agent) DO UPDATE SET result_json = $3",
		ARGS(review, agent, result), err);
}

int dismissal_set(struct db *db, int64_t repository, int64_t number, const json_t *dismissal,
		  struct error *err)
{
	const char *fingerprint = json_text(dismissal, "fingerprint");
	if (db_exec(db,
		    "DELETE FROM dismissals WHERE repository_id = $1 AND number = $2"
		    " AND fingerprint = $3",
		    ARGS(repository, number, fingerprint), err) < 0)
		return -1;
	if (!json_text(dismissal, "reason"))
		return 0;
	return db_exec(
		db,
		"INSERT INTO dismissals (repository_id, number, fingerprint, rule, path, message,"
		" reason, actor, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
		ARGS(repository, number, fingerprint, json_text(dismissal, "rule"),
		     json_text(dismissal, "path"), json_text(dismissal, "message"),
		     json_text(dismissal, "reason"), json_text(dismissal, "by"), clock_wall_ms()),
		err);
}

int dismissals_recall(json_t **out, struct db *db, int64_t repository, struct error *err)
{
	return db_rows(out, db,
		       "SELECT rule, path, message, reason FROM dismissals WHERE repository_id = $1"
		       " ORDER BY id DESC LIMIT $2",
		       ARGS(repository, (int64_t)MAX_RECALLED), err);
}

int dismissals_list(json_t **out, struct db *db, const struct review_filter *filter,
		    struct error *err)
{
	return db_rows(
		out, db,
		"SELECT d.id, r.forge, r.name AS repository, d.number, d.rule, d.path, d.message,"
		" d.reason, d.actor, d.created_at"
		" FROM dismissals d JOIN repositories r ON r.id = d.repository_id"
		" WHERE d.id < $1 AND $2 IN ('', r.forge) AND $3 IN ('', r.name)"
		" AND $4 IN (0, d.number) AND " SQL_SEARCH("r.name",
							   "$6") " AND $7 IN ('', d.rule)"
								 " ORDER BY d.id DESC LIMIT $5",
		ARGS(filter->before_id ? filter->before_id : INT64_MAX,
		     filter->forge ? filter->forge : "",
		     filter->repository ? filter->repository : "", filter->number, filter->limit,
		     filter->search ? filter->search : "", filter->rule ? filter->rule : ""),
		err);
}

int dismissal_delete(struct db *db, int64_t id, struct error *err)
{
	int removed = db_exec(db, "DELETE FROM dismissals WHERE id = $1", ARGS(id), err);
	return removed ? removed
		       : error_set(err, ERR_NOT_FOUND, "there is no dismissal %lld", (long long)id);
}

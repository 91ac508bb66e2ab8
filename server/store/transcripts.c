#include "server/store/transcripts.h"

#include "base/clock.h"

int transcript_append(int64_t *id, struct db *db, const struct transcript_draft *draft,
		      const char *role, const char *text, struct error *err)
{
	int64_t now = clock_wall_ms();
	if (!*id &&
	    db_integer(id, db,
		       "INSERT INTO transcripts (review_id, generation, agent, kind, started_at)"
		       " VALUES ($1, $2, $3, $4, $5) RETURNING id",
		       ARGS(draft->review, draft->generation, draft->agent, draft->kind, now),
		       err) < 0)
		return -1;
	return db_exec(db,
		       "INSERT INTO transcript_entries (transcript_id, role, text, created_at)"
		       " VALUES ($1, $2, $3, $4)",
		       ARGS(*id, role, text, now), err);
}

int transcripts_list(json_t **out, struct db *db, const struct review_filter *filter,
		     struct error *err)
{
	auto_json json_t *review = NULL;
	if (review_load(&review, db, filter->id, err) < 0)
		return -1;
	return db_rows(
		out, db,
		"SELECT t.id, t.generation, t.agent, t.kind, t.started_at, (SELECT COUNT(*)"
		" FROM transcript_entries e WHERE e.transcript_id = t.id) AS entries"
		" FROM transcripts t WHERE t.review_id = $1 AND t.id < $2"
		" ORDER BY t.id DESC LIMIT $3",
		ARGS(filter->id, filter->before_id ? filter->before_id : INT64_MAX, filter->limit),
		err);
}

int transcript_entries(json_t **out, struct db *db, int64_t id, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (db_rows(&rows, db,
		    "SELECT role, text, created_at FROM transcript_entries"
		    " WHERE transcript_id = $1 ORDER BY id",
		    ARGS(id), err) < 0)
		return -1;
	if (!json_array_size(rows))
		return error_set(err, ERR_NOT_FOUND, "there is no transcript %lld", (long long)id);
	*out = STEAL(rows);
	return 0;
}

#include "server/store/registry_paths.h"

int registry_paths_charge(struct db *db, int64_t review, const json_t *charge, struct error *err)
{
	return db_exec(db,
		       "INSERT INTO registry_paths (review_id, path, asked_bytes, missed_bytes)"
		       " VALUES ($1, $2, $3, $4) ON CONFLICT (review_id, path) DO UPDATE SET"
		       " asked_bytes = registry_paths.asked_bytes + $3,"
		       " missed_bytes = registry_paths.missed_bytes + $4",
		       ARGS(review, json_text(charge, "path"), json_int(charge, "asked_bytes"),
			    json_int(charge, "missed_bytes")),
		       err);
}

int registry_paths_load(json_t **out, struct db *db, int64_t review, struct error *err)
{
	return db_rows(
		out, db,
		"SELECT path, asked_bytes, missed_bytes FROM registry_paths WHERE review_id = $1",
		ARGS(review), err);
}

int registry_paths_forget(struct db *db, int64_t review, struct error *err)
{
	return db_exec(db, "DELETE FROM registry_paths WHERE review_id = $1", ARGS(review), err);
}

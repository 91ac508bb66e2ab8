#include "server/store/overview.h"

#include "server/store/audit.h"

#define REVIEW_AND_REPOSITORY " reviews v JOIN repositories r ON r.id = v.repository_id"

static const char *or_any(const char *text)
{
	return text ? text : "";
}

static int64_t before(const struct review_filter *filter)
{
	return filter->before_id ? filter->before_id : INT64_MAX;
}

int deliveries_list(json_t **out, struct db *db, const struct review_filter *filter,
		    struct error *err)
{
	return db_rows(
		out, db,
		"SELECT id, forge, delivery, event, repository, number, outcome, received_at"
		" FROM deliveries WHERE id < $1 AND $2 IN ('', forge)"
		" AND $3 IN ('', repository) AND $4 IN (0, number) ORDER BY id DESC LIMIT $5",
		ARGS(before(filter), or_any(filter->forge), or_any(filter->repository),
		     filter->number, filter->limit),
		err);
}

int repositories_list(json_t **out, struct db *db, const struct review_filter *filter,
		      struct error *err)
{
	return db_rows(out, db,
		       "SELECT r.id, r.forge, r.name, r.connected_at,"
		       " (SELECT COUNT(*) FROM reviews v WHERE v.repository_id = r.id) AS reviews"
		       " FROM repositories r WHERE r.id < $1 AND $2 IN ('', r.forge)"
		       " ORDER BY r.id DESC LIMIT $3",
		       ARGS(before(filter), or_any(filter->forge), filter->limit), err);
}

int sandboxes_list(json_t **out, struct db *db, int64_t limit, struct error *err)
{
	return db_rows(
		out, db,
		"SELECT 'running' AS state, v.id AS review, r.name AS repository, v.number,"
		" s.subject AS agent, s.owner AS node, s.started_at"
		" FROM" REVIEW_AND_REPOSITORY " JOIN steps s ON s.review_id = v.id"
		" WHERE s.state = 'running' AND s.pool = 'vm'"
		" UNION ALL"
		" SELECT 'paused', v.id, r.name, v.number, NULL, v.snapshot_node, v.updated_at"
		" FROM" REVIEW_AND_REPOSITORY " WHERE v.snapshot_node IS NOT NULL"
		" ORDER BY state DESC, started_at DESC LIMIT $1",
		ARGS(limit), err);
}

int review_events_list(json_t **out, struct db *db, const struct review_filter *filter,
		       struct error *err)
{
	return db_rows(out, db,
		       "SELECT " AUDIT_EVENT_COLUMNS " FROM events"
		       " WHERE review = $1 AND id < $2 ORDER BY seq DESC LIMIT $3",
		       ARGS(filter->id, before(filter), filter->limit), err);
}

int reviews_each_posted(struct db *db, const struct review_filter *filter, db_row_visitor *visit,
			void *context, struct error *err)
{
	return db_each(db,
		       "SELECT v.publish_json FROM" REVIEW_AND_REPOSITORY
		       " WHERE v.publish_json IS NOT NULL AND $1 IN ('', r.forge)"
		       " AND $2 IN ('', r.name) ORDER BY v.id DESC LIMIT $3",
		       ARGS(or_any(filter->forge), or_any(filter->repository), filter->limit),
		       visit, context, err);
}

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/store/audit_format.h"

#define EXPORT_PAGE 500

static char *node_name;

void audit_set_node(const char *name)
{
	free(node_name);
	node_name = xstrdup(name);
}

int audit_append(struct db *db, int64_t review, const char *type, json_t *data, struct error *err)
{
	auto_json json_t *details = data ? data : json_object();
	/* This also locks the chain, so its ids rise with its sequence numbers. */
	auto_json json_t *event = NULL;
	if (db_row(&event, db,
		   "INSERT INTO chains (review, seq, hash) VALUES ($1, 1, '')"
		   " ON CONFLICT (review) DO UPDATE SET seq = chains.seq + 1"
		   " RETURNING review, seq, hash AS prev",
		   ARGS(review), err) < 0)
		return -1;
	json_set_int(event, "at", clock_wall_ms());
	json_set_text(event, "node", node_name ? node_name : "");
	json_set_text(event, "type", type);
	json_object_set(event, "data", details);
	auto_free char *hash = audit_event_hash(event);
	if (db_exec(db, "UPDATE chains SET hash = $2 WHERE review = $1", ARGS(review, hash), err) <
		    0 ||
	    db_exec(db,
		    "INSERT INTO events (review, seq, at, node, type, data_json, prev, hash) "
		    "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
		    ARGS(review, json_int(event, "seq"), json_int(event, "at"),
			 json_text(event, "node"), type, details, json_text(event, "prev"), hash),
		    err) < 0)
		return -1;
	return 0;
}

int audit_head(char **out, struct db *db, int64_t review, struct error *err)
{
	auto_json json_t *head = NULL;
	if (db_row(&head, db, "SELECT seq, hash FROM chains WHERE review = $1", ARGS(review), err) <
	    0)
		return -1;
	*out = head ? xformat("%lld:%lld:%s", (long long)review, (long long)json_int(head, "seq"),
			      json_text(head, "hash"))
		    : NULL;
	return 0;
}

/* Keeps other nodes from adding a checkpoint, and gives the latest one or leaves *out NULL. One
 * that the key did not sign is never built on: the next would vouch for its `oldest`. */
static int lock_checkpoints(json_t **out, struct db *db, const struct audit_key *key,
			    struct error *err)
{
	if (db_dialect(db) == DB_POSTGRES &&
	    db_script(db, "SELECT pg_advisory_xact_lock(hashtext('bulkhead checkpoints'))", err) <
		    0)
		return -1;
	int found = db_row(out, db, "SELECT * FROM checkpoints ORDER BY number DESC LIMIT 1",
			   NO_ARGS, err);
	if (found > 0 && !audit_checkpoint_is_signed(*out, key->public_key))
		return error_set(err, ERR_INPUT,
				 "the latest checkpoint is not signed by the audit key; run "
				 "`bulkhead audit verify`");
	return found;
}

static int add_checkpoint(struct db *db, const struct audit_key *key, const json_t *latest,
			  int64_t oldest, const json_t *events, struct error *err)
{
	int64_t number = json_int(latest, "number") + 1, count = (int64_t)json_array_size(events);
	struct audit_digest running = {0};
	for (size_t i = 0; i < json_array_size(events); i++)
		audit_digest_add(&running, json_array_get(events, i));
	auto_free char *digest = audit_digest_finish(&running);
	auto_free char *prev = latest ? audit_checkpoint_hash(latest) : xstrdup("");
	int64_t now = clock_wall_ms();
	auto_json json_t *checkpoint =
		json_pack("{sI sI sI ss ss sI}", "number", (json_int_t)number, "at",
			  (json_int_t)now, "events", (json_int_t)count, "digest", digest, "prev",
			  prev, "oldest", (json_int_t)oldest);
	if (audit_checkpoint_sign(checkpoint, key, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(events); i++)
		if (db_exec(db, "UPDATE events SET checkpoint = $1 WHERE id = $2",
			    ARGS(number, json_int(json_array_get(events, i), "id")), err) < 0)
			return -1;
	return db_exec(
		db,
		"INSERT INTO checkpoints (number, at, events, digest, prev, oldest, signature) "
		"VALUES ($1, $2, $3, $4, $5, $6, $7)",
		ARGS(number, now, count, digest, prev, oldest, json_text(checkpoint, "signature")),
		err);
}

int audit_checkpoint(struct db *db, const struct audit_key *key, struct error *err)
{
	auto_json json_t *latest = NULL;
	auto_json json_t *events = NULL;
	if (lock_checkpoints(&latest, db, key, err) < 0 ||
	    db_rows(&events, db,
		    "SELECT id, hash FROM events WHERE checkpoint = 0 ORDER BY id LIMIT $1",
		    ARGS(AUDIT_CHECKPOINT_EVENTS), err) < 0)
		return -1;
	if (json_array_size(events) &&
	    add_checkpoint(db, key, latest, latest ? json_int(latest, "oldest") : 1, events, err) <
		    0)
		return -1;
	return (int)json_array_size(events);
}

static int note_rewind(struct db *db, const struct audit_key *key, const json_t *seen,
		       struct error *err)
{
	auto_json json_t *latest = NULL;
	auto_json json_t *stored = NULL;
	int64_t number = json_int(seen, "number");
	if (lock_checkpoints(&latest, db, key, err) < 0 ||
	    db_row(&stored, db, "SELECT * FROM checkpoints WHERE number = $1", ARGS(number), err) <
		    0)
		return -1;
	if (number < json_int(latest, "oldest") || json_equal(stored, seen))
		return 0;
	log_error("audit checkpoint %lld is gone or replaced: the database was restored or altered",
		  (long long)number);
	return audit_append(db, AUDIT_SERVICE_CHAIN, AUDIT_REWOUND, json_deep_copy(seen), err);
}

int audit_checkpoint_after(json_t **latest, struct db *db, const struct audit_key *key,
			   const json_t *seen, struct error *err)
{
	if (seen && note_rewind(db, key, seen, err) < 0)
		return -1;
	int count = audit_checkpoint(db, key, err);
	return count < 0 || lock_checkpoints(latest, db, key, err) < 0 ? -1 : count;
}

int audit_expire(struct db *db, const struct audit_key *key, int64_t before_ms, struct error *err)
{
	auto_json json_t *latest = NULL;
	auto_json json_t *last_old = NULL;
	if (lock_checkpoints(&latest, db, key, err) < 0 ||
	    db_row(&last_old, db,
		   "SELECT * FROM checkpoints WHERE number >= $2 AND events > 0 AND number < "
		   "COALESCE("
		   " (SELECT number FROM checkpoints WHERE at >= $1 ORDER BY number LIMIT 1), $3)"
		   " ORDER BY number DESC LIMIT 1",
		   ARGS(before_ms, json_int(latest, "oldest"), INT64_MAX), err) < 0)
		return -1;
	if (!last_old)
		return 0;
	/* Otherwise backdating a checkpoint would have us erase it, and sign for that. */
	int64_t number = json_int(last_old, "number");
	if (!audit_checkpoint_is_signed(last_old, key->public_key))
		return error_set(err, ERR_INPUT,
				 "checkpoint %lld was altered; run `bulkhead audit verify`",
				 (long long)number);
	if (add_checkpoint(db, key, latest, number + 1, NULL, err) < 0 ||
	    audit_append(db, AUDIT_SERVICE_CHAIN, "audit.expired",
			 json_pack("{sI}", "through_checkpoint", (json_int_t)number), err) < 0)
		return -1;
	return 1;
}

int audit_prune(struct db *db, const struct audit_key *key, struct error *err)
{
	auto_json json_t *latest = NULL;
	int64_t number = 0;
	if (lock_checkpoints(&latest, db, key, err) < 0 ||
	    db_integer(&number, db, "SELECT MIN(number) FROM checkpoints WHERE number < $1",
		       ARGS(json_int(latest, "oldest")), err) < 0)
		return -1;
	if (!number)
		return 0;
	if (db_exec(db,
		    "DELETE FROM chains WHERE review <> 0 AND (review, seq) IN (SELECT review, seq "
		    "FROM events WHERE checkpoint = $1)"
		    " AND NOT EXISTS (SELECT 1 FROM reviews WHERE id = chains.review)",
		    ARGS(number), err) < 0 ||
	    db_exec(db, "DELETE FROM events WHERE checkpoint = $1", ARGS(number), err) < 0 ||
	    db_exec(db, "DELETE FROM checkpoints WHERE number = $1", ARGS(number), err) < 0)
		return -1;
	return 1;
}

struct export
{
	struct db *db;
	db_row_visitor *visit;
	void *context;
};

static int emit(const struct export *export, const char *kind, json_t *fields, struct error *err)
{
	auto_json json_t *record = json_pack("{ss}", "record", kind);
	json_object_update(record, fields);
	return export->visit(record, export->context, err);
}

/* Data that is no longer JSON is passed on as text, for verification to name the event. */
static int emit_event(json_t *row, void *export, struct error *err)
{
	json_t *stored = json_object_get(row, "data_json");
	json_t *data = json_loads(json_text_or(row, "data_json", ""),
				  JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
	json_object_set_new(row, "data", data ? data : json_incref(stored));
	json_object_del(row, "data_json");
	return emit(export, "event", row, err);
}

static int emit_head(json_t *row, void *export, struct error *err)
{
	return emit(export, "head", row, err);
}

/* Ranges leave no value of the column out, so no row can hide from verification. */
static int emit_events(struct export *export, int64_t after, int64_t through, struct error *err)
{
	return db_each(
		export->db,
		"SELECT " AUDIT_EVENT_COLUMNS
		" FROM events WHERE checkpoint > $1 AND checkpoint <= $2 ORDER BY checkpoint, id",
		ARGS(after, through), emit_event, export, err);
}

/* Returns how many there were, and moves *last to the final one. */
static int emit_checkpoint_page(struct export *export, int64_t *last, struct error *err)
{
	auto_json json_t *page = NULL;
	if (db_rows(&page, export->db,
		    "SELECT * FROM checkpoints WHERE number > $1 ORDER BY number LIMIT $2",
		    ARGS(*last, EXPORT_PAGE), err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(page); i++) {
		json_t *checkpoint = json_array_get(page, i);
		if (emit_events(export, *last, json_int(checkpoint, "number"), err) < 0 ||
		    emit(export, "checkpoint", checkpoint, err) < 0)
			return -1;
		*last = json_int(checkpoint, "number");
	}
	return (int)json_array_size(page);
}

int audit_export(struct db *db, const uint8_t *public_key, db_row_visitor *visit, void *context,
		 struct error *err)
{
	struct export export = {db, visit, context};
	auto_free char *key = hex_encode(public_key, AUDIT_KEY_BYTES);
	auto_json json_t *start =
		json_pack("{si ss}", "version", AUDIT_FORMAT_VERSION, "public_key", key);
	if (emit(&export, "start", start, err) < 0)
		return -1;
	int64_t last = 0;
	int count;
	while ((count = emit_checkpoint_page(&export, &last, err)) > 0)
		continue;
	if (count < 0 || emit_events(&export, last, INT64_MAX, err) < 0 ||
	    emit_events(&export, INT64_MIN, 0, err) < 0 ||
	    db_each(db, "SELECT review, seq, hash FROM chains ORDER BY review", NO_ARGS, emit_head,
		    &export, err) < 0)
		return -1;
	return emit(&export, "end", NULL, err);
}

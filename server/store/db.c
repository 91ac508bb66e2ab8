#include "base/text.h"
#include "server/store/db_driver.h"

#define JSON_SUFFIX "_json"

int db_open(struct db **out, const struct db_address *address, struct error *err)
{
	CLEANUP(db_close) struct db *db = xcalloc(1, sizeof(*db));
	db->driver = address->dialect == DB_POSTGRES ? &db_postgres : &db_sqlite;
	if (db->driver->open(db, address, err) < 0)
		return -1;
	*out = STEAL(db);
	return 0;
}

void db_close(struct db *db)
{
	if (!db)
		return;
	db->driver->close(db);
	map_release(&db->statements);
	free(db);
}

enum db_dialect db_dialect(const struct db *db)
{
	return db->driver->dialect;
}

bool db_is_reusable(struct db *db)
{
	return db->driver->is_reusable(db);
}

/* PostgreSQL refuses invalid UTF-8, and neither database should hold any. */
static const char *storable_text(const struct db_value *value, strings *owned)
{
	if (value->json && !json_is_null(value->json))
		return *vec_push(owned, json_dumps(value->json, JSON_COMPACT | JSON_ENCODE_ANY));
	if (value->text && !utf8_is_valid(value->text, strlen(value->text)))
		return *vec_push(owned, utf8_clean(value->text, strlen(value->text)));
	return value->text;
}

int db_each(struct db *db, const char *sql, struct db_args args, db_row_visitor *visit,
	    void *context, struct error *err)
{
	auto_strings strings owned = {0};
	auto_free struct db_value *values = xcalloc(args.count + 1, sizeof(*values));
	for (size_t i = 0; i < args.count; i++) {
		const struct db_value *value = &args.values[i];
		values[i] =
			value->is_integer ? *value : db_value_of_text(storable_text(value, &owned));
	}
	return db->driver->run(db, sql, (struct db_args){values, args.count}, visit, context, err);
}

static int ignore_row(json_t *row, void *context, struct error *err)
{
	return 0;
}

int db_exec(struct db *db, const char *sql, struct db_args args, struct error *err)
{
	return db_each(db, sql, args, ignore_row, NULL, err);
}

static json_t *parse_column(const json_t *column)
{
	return json_loads(json_string_value(column), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static int collect_row(json_t *stored, void *rows, struct error *err)
{
	json_t *row = json_object();
	json_array_append_new(rows, row);
	const char *column;
	json_t *value;
	json_object_foreach (stored, column, value) {
		if (!text_ends_with(column, JSON_SUFFIX)) {
			json_object_set(row, column, value);
			continue;
		}
		json_t *parsed = json_is_string(value) ? parse_column(value) : json_null();
		if (!parsed)
			return error_set(err, ERR_SYSTEM, "the database holds malformed JSON in %s",
					 column);
		json_object_setn_new(row, column, strlen(column) - strlen(JSON_SUFFIX), parsed);
	}
	return 0;
}

int db_rows(json_t **out, struct db *db, const char *sql, struct db_args args, struct error *err)
{
	auto_json json_t *rows = json_array();
	if (db_each(db, sql, args, collect_row, rows, err) < 0)
		return -1;
	*out = STEAL(rows);
	return 0;
}

int db_row(json_t **out, struct db *db, const char *sql, struct db_args args, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (db_rows(&rows, db, sql, args, err) < 0)
		return -1;
	if (!json_array_size(rows))
		return 0;
	*out = json_incref(json_array_get(rows, 0));
	return 1;
}

int db_integer(int64_t *out, struct db *db, const char *sql, struct db_args args, struct error *err)
{
	auto_json json_t *row = NULL;
	int found = db_row(&row, db, sql, args, err);
	if (found >= 0)
		*out = json_integer_value(json_object_iter_value(json_object_iter(row)));
	return found;
}

int db_script(struct db *db, const char *sql, struct error *err)
{
	return db->driver->script(db, sql, err);
}

int db_begin(struct db *db, enum db_access access, struct error *err)
{
	return db_script(db, access == DB_WRITE ? db->driver->begin_write : db->driver->begin_read,
			 err);
}

int db_end(struct db *db, int status, struct error *err)
{
	if (status >= 0 && db_script(db, "COMMIT", err) == 0)
		return status;
	/* This fails where the database has already rolled back, which is as good. */
	auto_error struct error ignored = {0};
	db->driver->script(db, "ROLLBACK", &ignored);
	return -1;
}

int db_notify(struct db *db, struct error *err)
{
	return db_dialect(db) == DB_POSTGRES ? db_script(db, "NOTIFY bulkhead", err) : 0;
}

int db_listen(struct db *db, struct error *err)
{
	return db_script(db, "LISTEN bulkhead", err) < 0 ? -1 : db->driver->socket(db);
}

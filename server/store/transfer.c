#include "server/store/transfer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

struct table_copy {
	struct db *to;
	const char *table;
	char *insert;
};

static char *insert_statement(const char *table, json_t *row)
{
	auto_buf struct buf columns = BUF_INIT(64 * KIB);
	auto_buf struct buf values = BUF_INIT(64 * KIB);
	const char *column;
	json_t *value;
	size_t count = 0;
	json_object_foreach (row, column, value) {
		const char *comma = count++ ? ", " : "";
		buf_printf(&columns, "%s\"%s\"", comma, column);
		buf_printf(&values, "%s$%zu", comma, count);
	}
	return xformat("INSERT INTO \"%s\" (%s) VALUES (%s)", table, buf_text(&columns),
		       buf_text(&values));
}

static int copy_row(json_t *row, void *context, struct error *err)
{
	struct table_copy *copy = context;
	auto_vec VEC(struct db_value) values = {0};
	const char *column;
	json_t *value;
	json_object_foreach (row, column, value) {
		if (!copy->insert && !text_is_name(column))
			return error_set(err, ERR_INPUT, "a column has a malformed name");
		vec_push(&values, json_is_integer(value)
					  ? db_value_of_integer(json_integer_value(value))
					  : db_value_of_text(json_string_value(value)));
	}
	if (!copy->insert)
		copy->insert = insert_statement(copy->table, row);
	return db_exec(copy->to, copy->insert, (struct db_args){values.items, values.len}, err);
}

/* Ids name audit chains, so one that was used must not come back, even if its row is gone. */
static int copy_counter(struct db *from, struct db *to, const char *table, struct error *err)
{
	static const char *const read[] = {
		[DB_SQLITE] = "SELECT seq FROM sqlite_sequence WHERE name = $1",
		[DB_POSTGRES] =
			"SELECT pg_sequence_last_value(pg_get_serial_sequence($1, 'id')::regclass)",
	};
	int64_t last = 0;
	if (db_integer(&last, from, read[db_dialect(from)], ARGS(table), err) < 0)
		return -1;
	if (!last)
		return 0;
	if (db_dialect(to) == DB_POSTGRES)
		return db_exec(to, "SELECT setval(pg_get_serial_sequence($1, 'id'), $2)",
			       ARGS(table, last), err);
	if (db_exec(to, "DELETE FROM sqlite_sequence WHERE name = $1", ARGS(table), err) < 0)
		return -1;
	return db_exec(to, "INSERT INTO sqlite_sequence VALUES ($1, $2)", ARGS(table, last), err);
}

static int copy_table(struct db *from, struct db *to, const json_t *table, struct error *err)
{
	struct table_copy copy = {.to = to, .table = json_text(table, "name")};
	if (!text_is_name(copy.table))
		return error_set(err, ERR_INPUT, "a table has a malformed name");
	auto_free char *select = xformat("SELECT * FROM \"%s\"", copy.table);
	int status = db_each(from, select, NO_ARGS, copy_row, &copy, err);
	free(copy.insert);
	if (status < 0 ||
	    (json_int(table, "counted") && copy_counter(from, to, copy.table, err) < 0))
		return error_wrap(err, "copying %s", copy.table);
	return 0;
}

/* One of the two is SQLite, whose catalogue lists the tables in an order that suits their keys. */
static int copy_contents(struct db *from, struct db *to, const struct embedded_file *migrations,
			 struct error *err)
{
	int64_t version = 0, present = 0;
	if (schema_version(&version, from, migrations, err) < 0 ||
	    schema_version(&present, to, migrations, err) < 0)
		return -1;
	if (!version)
		return error_set(err, ERR_INPUT, "the source holds no Bulkhead data");
	if (present)
		return error_set(
			err, ERR_CONFLICT,
			"the destination already holds Bulkhead's tables; it must be empty");

	auto_json json_t *tables = NULL;
	if (schema_apply(to, migrations, version, err) < 0 ||
	    db_rows(&tables, db_dialect(to) == DB_SQLITE ? to : from,
		    "SELECT name, sql LIKE '%AUTOINCREMENT%' AS counted FROM sqlite_master"
		    " WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'migrations' "
		    "ORDER BY rowid",
		    NO_ARGS, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(tables); i++)
		if (copy_table(from, to, json_array_get(tables, i), err) < 0)
			return -1;
	return 0;
}

static int copy_database(const struct db_address *source, struct db_address destination,
			 const struct embedded_file *migrations, struct error *err)
{
	CLEANUP(db_close) struct db *from = NULL;
	CLEANUP(db_close) struct db *to = NULL;
	destination.create = true;
	if (db_open(&from, source, err) < 0 || db_begin(from, DB_READ, err) < 0 ||
	    db_open(&to, &destination, err) < 0 || db_begin(to, DB_WRITE, err) < 0)
		return -1;
	return db_end(to, copy_contents(from, to, migrations, err), err);
}

int database_backup(const struct db_address *address, const struct embedded_file *migrations,
		    const char *path, struct error *err)
{
	if (access(path, F_OK) == 0)
		return error_set(err, ERR_CONFLICT, "%s already exists", path);
	auto_free char *partial = xformat("%s.partial", path);
	if (path_remove(partial, err) < 0)
		return -1;
	int status =
		copy_database(address, (struct db_address){.location = partial}, migrations, err);
	if (status == 0 && rename(partial, path) < 0)
		status = error_errno(err, "renaming %s", partial);
	if (status < 0) {
		unlink(partial);
		return -1;
	}
	return file_sync_parent(path, err);
}

int database_restore(const struct db_address *address, const struct embedded_file *migrations,
		     const char *path, struct error *err)
{
	return copy_database(&(struct db_address){.location = path}, *address, migrations, err);
}

int database_migrate(const struct db_address *address, const struct embedded_file *migrations,
		     const char *backup_dir, struct error *err)
{
	struct db_address creating = *address;
	creating.create = true;
	CLEANUP(db_close) struct db *db = NULL;
	int64_t version = 0, latest = schema_latest(migrations);
	if (db_open(&db, &creating, err) < 0 || schema_version(&version, db, migrations, err) < 0)
		return -1;
	if (address->dialect == DB_SQLITE && db_script(db, "PRAGMA journal_mode = WAL", err) < 0)
		return -1;
	if (version == latest)
		return 0;
	if (version) {
		auto_free char *path = xformat("%s/version-%lld-%lld.db", backup_dir,
					       (long long)version, (long long)clock_wall_ms());
		if (dir_create(backup_dir, 0700, err) < 0 ||
		    database_backup(address, migrations, path, err) < 0)
			return error_wrap(err, "backing up before the migration");
	}
	if (db_begin(db, DB_WRITE, err) < 0)
		return -1;
	return db_end(db, schema_apply(db, migrations, latest, err), err);
}

#include <fcntl.h>
#include <sqlite3.h>

#include "server/store/db_driver.h"

#define BUSY_TIMEOUT_MS 10000

/* FULL makes each commit wait for the disk. The small cache keeps idle connections cheap. */
static const char connection_settings[] = "PRAGMA synchronous = FULL;"
					  "PRAGMA foreign_keys = ON;"
					  "PRAGMA temp_store = MEMORY;"
					  "PRAGMA cache_size = -1024;"
					  "PRAGMA journal_size_limit = 16777216;";

static int fail(sqlite3 *connection, struct error *err)
{
	enum error_kind kind = ERR_SYSTEM;
	switch (sqlite3_errcode(connection)) {
	case SQLITE_BUSY:
	case SQLITE_FULL:
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
	case SQLITE_READONLY:
		kind = ERR_UNAVAILABLE;
		break;
	default:
		break;
	}
	return error_set(err, kind, "SQLite: %s", sqlite3_errmsg(connection));
}

static int script(struct db *db, const char *sql, struct error *err)
{
	if (sqlite3_exec(db->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
		return fail(db->connection, err);
	return 0;
}

static int open_file(struct db *db, const struct db_address *address, struct error *err)
{
	if (address->create) {
		/* SQLite would let everyone read it. An existing file is not opened here, since
		 * closing it would drop this process's locks. */
		auto_close int fd =
			open(address->location, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (fd < 0 && errno != EEXIST)
			return error_errno(err, "creating %s", address->location);
	}
	sqlite3 *connection = NULL;
	int result = sqlite3_open_v2(address->location, &connection,
				     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
	db->connection = connection;
	if (result == SQLITE_OK)
		sqlite3_busy_timeout(connection, BUSY_TIMEOUT_MS);
	if ((result == SQLITE_OK ? script(db, connection_settings, err) : fail(connection, err)) <
	    0)
		return error_wrap(err, "opening %s", address->location);
	return 0;
}

static void close_file(struct db *db)
{
	map_each (entry, &db->statements)
		sqlite3_finalize(entry->value);
	sqlite3_close(db->connection);
}

static bool has_moved(struct db *db)
{
	int moved = 0;
	sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return moved;
}

/* SQLite would go on committing to a deleted file, and all of that would be lost. */
static bool is_reusable(struct db *db)
{
	return sqlite3_get_autocommit(db->connection) && !has_moved(db);
}

static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
	sqlite3_stmt *statement = map_get(&db->statements, sql);
	if (statement)
		return statement;
	/* SQLite numbers $N by first use, and ?N by N. */
	auto_free char *native = xstrdup(sql);
	for (char *at = native; (at = strchr(at, '$'));)
		*at = '?';
	if (sqlite3_prepare_v3(db->connection, native, -1, SQLITE_PREPARE_PERSISTENT, &statement,
			       NULL) == SQLITE_OK)
		map_put(&db->statements, sql, statement);
	return statement;
}

static json_t *read_row(sqlite3_stmt *statement)
{
	json_t *row = json_object();
	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		const char *name = sqlite3_column_name(statement, i);
		if (sqlite3_column_type(statement, i) == SQLITE_INTEGER)
			json_set_int(row, name, sqlite3_column_int64(statement, i));
		else
			json_set_text(row, name, (const char *)sqlite3_column_text(statement, i));
	}
	return row;
}

static int bind_all(sqlite3_stmt *statement, struct db_args args)
{
	int result = SQLITE_OK;
	for (int i = 0; result == SQLITE_OK && (size_t)i < args.count; i++) {
		const struct db_value *value = &args.values[i];
		result = value->is_integer ? sqlite3_bind_int64(statement, i + 1, value->integer)
					   : sqlite3_bind_text(statement, i + 1, value->text, -1,
							       SQLITE_STATIC);
	}
	return result;
}

static void reset(sqlite3_stmt *statement)
{
	sqlite3_reset(statement);
	sqlite3_clear_bindings(statement);
}
DEFINE_CLEANUP(sqlite3_stmt *, reset)

static int run(struct db *db, const char *sql, struct db_args args, db_row_visitor *visit,
	       void *context, struct error *err)
{
	CLEANUP(reset) sqlite3_stmt *statement = prepare(db, sql);
	if (!statement || bind_all(statement, args) != SQLITE_OK)
		return fail(db->connection, err);
	int result;
	while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
		auto_json json_t *row = read_row(statement);
		if (visit(row, context, err) < 0)
			return -1;
	}
	if (result != SQLITE_DONE)
		return fail(db->connection, err);
	return sqlite3_stmt_readonly(statement) ? 0 : sqlite3_changes(db->connection);
}

const struct db_driver db_sqlite = {
	.dialect = DB_SQLITE,
	.begin_read = "BEGIN",
	.begin_write = "BEGIN IMMEDIATE",
	.open = open_file,
	.close = close_file,
	.is_reusable = is_reusable,
	.run = run,
	.script = script,
};

#include <libpq-fe.h>
#include <poll.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/text.h"
#include "server/store/db_driver.h"

#define SILENCE_LIMIT_MS 60000

enum {
	OID_BOOL = 16,
	OID_INT8 = 20,
	OID_INT2 = 21,
	OID_INT4 = 23,
	OID_NUMERIC = 1700
};

/* A node that freezes inside a write loses its connection, and so its locks. The 202 needs a
 * durable commit, so a server that has switched those off is overruled. */
static const char session_settings[] = "SET client_min_messages = error;"
				       "SET default_transaction_isolation = 'read committed';"
				       "SET idle_in_transaction_session_timeout = '10s';"
				       "SELECT set_config('synchronous_commit', 'on', false)"
				       " WHERE current_setting('synchronous_commit') = 'off'";

DEFINE_CLEANUP(PGresult *, PQclear)

static int fail(PGconn *connection, const PGresult *result, struct error *err)
{
	const char *state = result ? PQresultErrorField(result, PG_DIAG_SQLSTATE) : NULL;
	const char *message = state ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)
				    : PQerrorMessage(connection);
	/* Classes 22, 23 and 42 blame the statement or its data; the others blame the moment. */
	bool permanent = state && (text_starts_with(state, "22") || text_starts_with(state, "23") ||
				   text_starts_with(state, "42"));
	return error_set(err, permanent ? ERR_SYSTEM : ERR_UNAVAILABLE, "PostgreSQL: %.*s",
			 (int)strcspn(message, "\n"), message);
}

static int await_result(PGconn *connection, struct error *err)
{
	while (PQisBusy(connection)) {
		if (wait_for_fd(PQsocket(connection), POLLIN, clock_now_ms() + SILENCE_LIMIT_MS,
				NULL, err) < 0) {
			error_clear(err);
			return error_set(err, ERR_UNAVAILABLE,
					 "PostgreSQL: the server does not answer");
		}
		if (!PQconsumeInput(connection))
			return fail(connection, NULL, err);
	}
	return 0;
}

static json_t *read_value(const PGresult *result, int row, int column)
{
	const char *text = PQgetvalue(result, row, column);
	if (PQgetisnull(result, row, column))
		return json_null();
	switch (PQftype(result, column)) {
	case OID_BOOL:
		return json_integer(text[0] == 't');
	case OID_INT2:
	case OID_INT4:
	case OID_INT8:
	case OID_NUMERIC:
		return json_integer(strtoll(text, NULL, 10));
	default:
		return json_clean_string(text);
	}
}

static int visit_rows(const PGresult *result, db_row_visitor *visit, void *context,
		      struct error *err)
{
	for (int i = 0; visit && i < PQntuples(result); i++) {
		auto_json json_t *row = json_object();
		for (int column = 0; column < PQnfields(result); column++)
			json_object_set_new(row, PQfname(result, column),
					    read_value(result, i, column));
		if (visit(row, context, err) < 0)
			return -1;
	}
	return 0;
}

/* Reads every result, even after a failure, so that the connection can be used again. */
static int read_results(PGconn *connection, db_row_visitor *visit, void *context, struct error *err)
{
	int status = 0;
	for (;;) {
		auto_error struct error later = {0};
		if (await_result(connection, status < 0 ? &later : err) < 0)
			return -1;
		CLEANUP(PQclear) PGresult *result = PQgetResult(connection);
		if (!result)
			return status;
		if (status < 0)
			continue;
		if (PQresultStatus(result) == PGRES_FATAL_ERROR)
			status = fail(connection, result, err);
		else if (visit_rows(result, visit, context, err) < 0)
			status = -1;
		else
			status = (int)strtol(PQcmdTuples(result), NULL, 10);
	}
}

static int script(struct db *db, const char *sql, struct error *err)
{
	/* PostgreSQL answers such a COMMIT by rolling back, and calls that a success. */
	if (text_equal(sql, "COMMIT") && PQtransactionStatus(db->connection) == PQTRANS_INERROR)
		return error_set(err, ERR_UNAVAILABLE, "PostgreSQL: the transaction was aborted");
	if (!PQsendQuery(db->connection, sql))
		return fail(db->connection, NULL, err);
	return read_results(db->connection, NULL, NULL, err) < 0 ? -1 : 0;
}

static int connect_to(struct db *db, const struct db_address *address, struct error *err)
{
	/* Later entries win, so the URL can change the defaults that precede it. */
	const char *const keys[] = {
		"connect_timeout", "tcp_user_timeout", "keepalives_idle", "application_name",
		"dbname",          "password",         "client_encoding", NULL};
	const char *const values[] = {
		"5", "15000", "30", "bulkhead", address->location, address->password, "UTF8", NULL};
	db->connection = PQconnectdbParams(keys, values, 1);
	if (PQstatus(db->connection) != CONNECTION_OK)
		return fail(db->connection, NULL, err);
	return script(db, session_settings, err);
}

static void disconnect(struct db *db)
{
	map_each (entry, &db->statements)
		free(entry->value);
	PQfinish(db->connection);
}

static int socket_of(struct db *db)
{
	return PQsocket(db->connection);
}

static bool is_reusable(struct db *db)
{
	struct pollfd input = {.fd = socket_of(db), .events = POLLIN};
	while (poll(&input, 1, 0) > 0)
		if (!PQconsumeInput(db->connection))
			return false;
	for (PGnotify *notice; (notice = PQnotifies(db->connection));)
		PQfreemem(notice);
	return PQtransactionStatus(db->connection) == PQTRANS_IDLE;
}

/* Lends the statement's name. */
static const char *prepare(struct db *db, const char *sql, struct db_args args, struct error *err)
{
	const char *known = map_get(&db->statements, sql);
	if (known)
		return known;
	/* The server infers the type of a text, which may be a NULL for an integer column. */
	auto_free Oid *types = xcalloc(args.count + 1, sizeof(*types));
	for (size_t i = 0; i < args.count; i++)
		types[i] = args.values[i].is_integer ? OID_INT8 : 0;
	auto_free char *name = xformat("s%zu", db->statements.entries.len);
	int sent = PQsendPrepare(db->connection, name, sql, (int)args.count, types);
	if ((sent ? read_results(db->connection, NULL, NULL, err)
		  : fail(db->connection, NULL, err)) < 0)
		return NULL;
	map_put(&db->statements, sql, STEAL(name));
	return map_get(&db->statements, sql);
}

static int run(struct db *db, const char *sql, struct db_args args, db_row_visitor *visit,
	       void *context, struct error *err)
{
	const char *name = prepare(db, sql, args, err);
	if (!name)
		return -1;
	auto_arena struct arena arena = {0};
	const char **texts = arena_alloc(&arena, (args.count + 1) * sizeof(*texts));
	for (size_t i = 0; i < args.count; i++) {
		const struct db_value *value = &args.values[i];
		texts[i] = value->is_integer
				   ? arena_format(&arena, "%lld", (long long)value->integer)
				   : value->text;
	}
	if (!PQsendQueryPrepared(db->connection, name, (int)args.count, texts, NULL, NULL, 0))
		return fail(db->connection, NULL, err);
	PQsetSingleRowMode(db->connection);
	return read_results(db->connection, visit, context, err);
}

const struct db_driver db_postgres = {
	.dialect = DB_POSTGRES,
	/* A reader holds no lock, and may be waiting for a slow pipe. */
	.begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
		      "SET LOCAL idle_in_transaction_session_timeout = 0",
	.begin_write = "BEGIN",
	.open = connect_to,
	.close = disconnect,
	.is_reusable = is_reusable,
	.run = run,
	.script = script,
	.socket = socket_of,
};

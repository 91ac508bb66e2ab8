/* What differs between the databases. Only db*.c include this. */
#pragma once
#include "base/map.h"
#include "server/store/db.h"

struct db {
	const struct db_driver *driver;
	void *connection;
	struct map statements; /* by their text */
};

struct db_driver {
	enum db_dialect dialect;
	const char *begin_read, *begin_write;
	int (*open)(struct db *db, const struct db_address *address, struct error *err);
	/* Accepts a connection that failed to open. */
	void (*close)(struct db *db);
	bool (*is_reusable)(struct db *db);
	/* The arguments are integers and valid UTF-8. Returns how many rows changed. */
	int (*run)(struct db *db, const char *sql, struct db_args args, db_row_visitor *visit,
		   void *context, struct error *err);
	int (*script)(struct db *db, const char *sql, struct error *err);
	int (*socket)(struct db *db);
};

extern const struct db_driver db_sqlite, db_postgres;

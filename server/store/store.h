/* The service's database: connections and transactions. Safe from any thread. */
#pragma once
#include "server/store/db.h"

struct store;

/* Copies the address. The first transaction connects. */
struct store *store_create(const struct db_address *address);
void store_free(struct store *store);
DEFINE_CLEANUP(struct store *, store_free)

const struct db_address *store_address(const struct store *store);

/* Lends a connection inside a transaction, or gives NULL. Never nest writes, and wait for nothing
 * else during one: on SQLite all writers take turns on one connection and share a commit. */
struct db *store_begin(struct store *store, enum db_access access, struct error *err);
/* A negative `status` undoes the transaction. Otherwise returns `status` once it is on the disk. */
MUST_CHECK int store_end(struct store *store, struct db *db, enum db_access access, int status,
			 struct error *err);

/* Evaluates `work`, an int expression that uses `db`, as one transaction. */
#define STORE_TRANSACT(store, access, err, work)                     \
	({                                                           \
		struct db *db = store_begin(store, access, err);     \
		db ? store_end(store, db, access, (work), err) : -1; \
	})
#define STORE_READ(store, err, work) STORE_TRANSACT(store, DB_READ, err, work)
#define STORE_WRITE(store, err, work) STORE_TRANSACT(store, DB_WRITE, err, work)

typedef int store_work(struct db *db, void *context, struct error *err);
/* As STORE_WRITE, for work that comes in crowds. One thread does all that is waiting, so `work` may
 * run on another; handing the connection from thread to thread is slow when the cores are busy. */
MUST_CHECK int store_submit(struct store *store, store_work *work, void *context,
			    struct error *err);

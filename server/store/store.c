#include "server/store/store.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/vec.h"

#define MAX_CONNECTIONS 8
#define MAX_BATCH 128

/* A writer whose work is done and who waits for the shared commit. */
struct member {
	bool settled;
	char *failure;
};

struct submission {
	store_work *work;
	void *context;
	struct error *err;
	int status;
	bool done;
};
typedef VEC(struct submission *) submissions;

struct store {
	struct db_address address;
	char *location, *password;

	pthread_mutex_t pool_lock;
	pthread_cond_t returned;
	VEC(struct db *) idle;
	size_t lent;

	pthread_mutex_t writer_lock;
	pthread_cond_t committed;
	atomic_int queued; /* threads that want writer_lock */
	struct db *writer;
	VEC(struct member *) batch;

	pthread_mutex_t submission_lock;
	pthread_cond_t served;
	submissions submitted;
	bool serving;
};

struct store *store_create(const struct db_address *address)
{
	struct store *store = xcalloc(1, sizeof(*store));
	store->location = xstrdup(address->location);
	store->password = xstrdup(address->password);
	store->address =
		(struct db_address){address->dialect, store->location, store->password, false};
	pthread_mutex_init(&store->pool_lock, NULL);
	pthread_cond_init(&store->returned, NULL);
	pthread_mutex_init(&store->writer_lock, NULL);
	pthread_cond_init(&store->committed, NULL);
	pthread_mutex_init(&store->submission_lock, NULL);
	pthread_cond_init(&store->served, NULL);
	return store;
}

void store_free(struct store *store)
{
	if (!store)
		return;
	vec_each (db, &store->idle)
		db_close(*db);
	db_close(store->writer);
	vec_release(&store->idle);
	vec_release(&store->batch);
	free(store->location);
	secret_free(store->password);
	free(store);
}

const struct db_address *store_address(const struct store *store)
{
	return &store->address;
}

/* Replaces a connection that is missing or lost, and starts a transaction on it. */
static int begin_on(struct store *store, struct db **db, enum db_access access, struct error *err)
{
	if (*db && !db_is_reusable(*db))
		db_close(STEAL(*db));
	if (!*db && db_open(db, &store->address, err) < 0)
		return -1;
	return db_begin(*db, access, err);
}

static void give_back(struct store *store, struct db *db)
{
	pthread_mutex_lock(&store->pool_lock);
	if (db)
		vec_push(&store->idle, db);
	store->lent--;
	pthread_cond_signal(&store->returned);
	pthread_mutex_unlock(&store->pool_lock);
}

static struct db *begin_pooled(struct store *store, enum db_access access, struct error *err)
{
	pthread_mutex_lock(&store->pool_lock);
	while (store->lent >= MAX_CONNECTIONS)
		pthread_cond_wait(&store->returned, &store->pool_lock);
	store->lent++;
	struct db *db = store->idle.len ? store->idle.items[--store->idle.len] : NULL;
	pthread_mutex_unlock(&store->pool_lock);

	if (begin_on(store, &db, access, err) == 0)
		return db;
	give_back(store, db);
	return NULL;
}

/* Commits the batch, or abandons it after `err`, and tells its members. */
static void settle_batch(struct store *store, int status, struct error *err)
{
	status = db_end(store->writer, status, err);
	vec_each (member, &store->batch) {
		(*member)->settled = true;
		(*member)->failure = status < 0 ? xstrdup(err->message) : NULL;
	}
	store->batch.len = 0;
	pthread_cond_broadcast(&store->committed);
}

static struct db *join_batch(struct store *store, struct error *err)
{
	store->queued++;
	pthread_mutex_lock(&store->writer_lock);
	store->queued--;
	if (store->batch.len || begin_on(store, &store->writer, DB_WRITE, err) == 0) {
		if (db_exec(store->writer, "SAVEPOINT member", NO_ARGS, err) >= 0)
			return store->writer;
		settle_batch(store, -1, err);
	}
	pthread_mutex_unlock(&store->writer_lock);
	return NULL;
}

/* Whoever finds nobody queued behind them commits for all. Writers gather during that fsync. */
static int leave_batch(struct store *store, int status, struct error *err)
{
	struct member self = {0};
	vec_push(&store->batch, &self);
	auto_error struct error batch_error = {0};
	if ((status < 0 &&
	     db_exec(store->writer, "ROLLBACK TO member", NO_ARGS, &batch_error) < 0) ||
	    db_exec(store->writer, "RELEASE member", NO_ARGS, &batch_error) < 0)
		settle_batch(store, -1, status < 0 ? err : &batch_error);
	else if (!store->queued || store->batch.len >= MAX_BATCH)
		settle_batch(store, 0, &batch_error);
	while (!self.settled)
		pthread_cond_wait(&store->committed, &store->writer_lock);
	pthread_mutex_unlock(&store->writer_lock);

	auto_free char *failure = self.failure;
	return status >= 0 && failure ? error_set(err, ERR_UNAVAILABLE, "%s", failure) : status;
}

static bool is_batched(const struct store *store, enum db_access access)
{
	/* PostgreSQL groups commits itself, and batches would deadlock between nodes. */
	return access == DB_WRITE && store->address.dialect == DB_SQLITE;
}

struct db *store_begin(struct store *store, enum db_access access, struct error *err)
{
	return is_batched(store, access) ? join_batch(store, err)
					 : begin_pooled(store, access, err);
}

int store_end(struct store *store, struct db *db, enum db_access access, int status,
	      struct error *err)
{
	if (is_batched(store, access))
		return leave_batch(store, status, err);
	status = db_end(db, status, err);
	give_back(store, db);
	return status;
}

static int run_each(struct db *db, const submissions *taken, struct error *err)
{
	vec_each (item, taken) {
		struct submission *submission = *item;
		if (db_exec(db, "SAVEPOINT submission", NO_ARGS, err) < 0)
			return -1;
		submission->status = submission->work(db, submission->context, submission->err);
		if ((submission->status < 0 &&
		     db_exec(db, "ROLLBACK TO submission", NO_ARGS, err) < 0) ||
		    db_exec(db, "RELEASE submission", NO_ARGS, err) < 0)
			return -1;
	}
	return 0;
}

/* Entered and left with submission_lock held. */
static void serve_submitted(struct store *store)
{
	auto_vec submissions taken = store->submitted;
	store->submitted = (submissions){0};
	store->serving = true;
	pthread_mutex_unlock(&store->submission_lock);
	auto_error struct error failure = {0};
	int status = STORE_WRITE(store, &failure, run_each(db, &taken, &failure));
	pthread_mutex_lock(&store->submission_lock);
	vec_each (item, &taken) {
		if (status < 0 && (*item)->status >= 0)
			(*item)->status =
				error_set((*item)->err, ERR_UNAVAILABLE, "%s", failure.message);
		(*item)->done = true;
	}
	store->serving = false;
	pthread_cond_broadcast(&store->served);
}

int store_submit(struct store *store, store_work *work, void *context, struct error *err)
{
	if (!is_batched(store, DB_WRITE))
		return STORE_WRITE(store, err, work(db, context, err));
	struct submission self = {.work = work, .context = context, .err = err};
	pthread_mutex_lock(&store->submission_lock);
	vec_push(&store->submitted, &self);
	while (!self.done) {
		if (store->serving)
			pthread_cond_wait(&store->served, &store->submission_lock);
		else
			serve_submitted(store);
	}
	pthread_mutex_unlock(&store->submission_lock);
	return self.status;
}

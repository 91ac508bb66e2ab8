/* Puts each version of a file into the pack or delta being written, once. */
#pragma once
#include "base/pack/read.h"
#include "base/pack/write.h"
#include "git/worker/blob.h"

struct store {
	const struct worker *worker;
	struct pack_writer writer;
	struct pack *beneath; /* a delta's pack, whose files need no copy */
	struct map stored;    /* from a blob's id and treatment to its tree_file */
};

void store_init(struct store *store, const struct worker *worker, int fd, struct pack *beneath);
void store_release(struct store *store);
#define auto_store __attribute__((cleanup(store_release)))

/* *out borrows the version's path. */
MUST_CHECK int store_file(struct store *store, const struct version *version, struct tree_file *out,
			  struct error *err);
/* Writes the changes from the base to the head, then the commits. */
MUST_CHECK int store_history(struct store *store, struct error *err);

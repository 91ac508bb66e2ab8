/* Which of a pack's files hold a word, so that a question about the whole tree reads only those.
 * A word is a run of ASCII letters, digits and underscores. The index is written with its pack,
 * and may name a file too many but never one too few. A delta's is of the target's
 * files that the delta itself holds, and says nothing of the change's. */
#pragma once
#include "base/pack/read.h"
#include "base/pack/write.h"
#include "base/vec.h"

/* Writes the index of the pack's tree at `offset`, and notes its place in the header. */
MUST_CHECK int word_index_write(struct pack_writer *writer, uint64_t offset, struct error *err);

/* Positions in the pack's manifest. */
typedef VEC(uint32_t) file_numbers;

/* Appends the files that may hold `name` between bytes of no word: with repeats, in no order, and
 * every file where the index cannot tell. The manifest must be loaded. */
MUST_CHECK int word_index_find(const struct pack *pack, const char *name, file_numbers *out,
			       struct error *err);

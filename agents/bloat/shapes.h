/* The index of the target's shapes, which spares the search for copies from reading most files. */
#pragma once
#include "agents/bloat/stretches.h"
#include "base/pack/word_index.h"

/* Appends the index of the head, which must be the pack's own tree. */
MUST_CHECK int shapes_index(struct job *job, struct buf *out, struct error *err);
/* Appends the pack's files whose clones could suffice for a stretch, and some others. Returns how
 * many of its first files the index speaks of. */
uint32_t shapes_find(struct index *index, const stretches *sought, file_numbers *out);

/* Reading blobs, with their size checked before anything is inflated. */
#pragma once
#include "git/worker/tree_diff.h"

typedef VEC(struct line_span) edit_list;

#define BLOB_MISSING SIZE_MAX

/* A submodule's is 0, and that of one that a partial clone lacks is BLOB_MISSING. */
MUST_CHECK int blob_size(size_t *size, const struct worker *worker, const struct version *version,
			 struct error *err);
/* Appends the content that agents see as text; nothing for any other file. */
MUST_CHECK int blob_text(struct buf *text, const struct worker *worker,
			 const struct version *version, struct error *err);
/* Appends the edits between the two sides of `file`, which must both be text. */
MUST_CHECK int blob_edits(edit_list *edits, const struct worker *worker,
			  const struct difference *file, struct error *err);

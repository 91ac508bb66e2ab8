/* The repository as every agent sees it: the files of the base and the head, each read, lexed,
 * parsed or lowered only when something asks. The index owns all that it hands out.
 *
 * A file that cannot be read counts as empty, and the failure sticks: call index_check at the end.
 */
#pragma once
#include "agents/ecosystem/imports.h"

MUST_CHECK int index_open(struct index **out, struct job *job, struct error *err);
MUST_CHECK int index_check(const struct index *index, struct error *err);
void index_free(struct index *index);
DEFINE_CLEANUP(struct index *, index_free)
#define auto_index CLEANUP(index_free)

/* Frees the forms if they have grown large, and the texts that only they needed. Neither may be
 * held across it. */
void index_trim(struct index *index);

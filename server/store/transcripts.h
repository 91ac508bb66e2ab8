/* What agents said to the model, and what they ran. All run inside the caller's transaction. */
#pragma once
#include "server/store/reviews.h"

struct transcript_draft {
	int64_t review, generation;
	const char *agent, *kind;
};

/* Begins a transcript first if *id is 0, and sets it. */
MUST_CHECK int transcript_append(int64_t *id, struct db *db, const struct transcript_draft *draft,
				 const char *role, const char *text, struct error *err);
/* Gives the caller those of the review `filter->id`, newest first, with their entries counted. */
MUST_CHECK int transcripts_list(json_t **out, struct db *db, const struct review_filter *filter,
				struct error *err);
/* Gives the caller its entries in order, or ERR_NOT_FOUND. */
MUST_CHECK int transcript_entries(json_t **out, struct db *db, int64_t id, struct error *err);

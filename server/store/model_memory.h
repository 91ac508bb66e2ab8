/* What is remembered for the model. Each function runs inside the caller's transaction, and gives
 * the caller *out. */
#pragma once
#include "server/store/reviews.h"

/* An agent's last result on a pull request; NULL when there is none. */
MUST_CHECK int model_result_load(json_t **out, struct db *db, int64_t review, const char *agent,
				 struct error *err);
MUST_CHECK int model_result_save(struct db *db, int64_t review, const char *agent,
				 const json_t *result, struct error *err);

/* `dismissal` has "fingerprint", "rule", "path", "message", "reason" and "by". It replaces what
 * that pull request had for the finding; without a reason, nothing does. */
MUST_CHECK int dismissal_set(struct db *db, int64_t repository, int64_t number,
			     const json_t *dismissal, struct error *err);
/* A repository's latest, the newest first, as the model is told them. */
MUST_CHECK int dismissals_recall(json_t **out, struct db *db, int64_t repository,
				 struct error *err);
/* For the operator, the newest first. The filter's `state` and `id` play no part. */
MUST_CHECK int dismissals_list(json_t **out, struct db *db, const struct review_filter *filter,
			       struct error *err);
/* ERR_NOT_FOUND when there is none. */
MUST_CHECK int dismissal_delete(struct db *db, int64_t id, struct error *err);

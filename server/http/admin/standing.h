/* Where a pull request stands: what an operator asks first. Both run inside the caller's
 * transaction. */
#pragma once
#include "server/store/reviews.h"
#include "server/workflow/service.h"

/* Adds "gate", "dismissed" and "gaps" to a row of reviews_list. */
MUST_CHECK int standing_add(json_t *review, struct db *db, const struct service *service,
			    struct error *err);
/* As reviews_list, with those. With `gate`, only open pull requests whose gate is in that state. */
MUST_CHECK int standing_list(json_t **out, struct db *db, const struct service *service,
			     struct review_filter filter, const char *gate, struct error *err);

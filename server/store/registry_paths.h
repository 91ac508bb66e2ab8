/* What a pull request has used of `registries.max_asked_kib`. A charge is as in
 * sandbox/broker/registry.h. Each function runs inside the caller's transaction. */
#pragma once
#include "server/store/db.h"

MUST_CHECK int registry_paths_charge(struct db *db, int64_t review, const json_t *charge,
				     struct error *err);
/* Gives the caller an array of charges, one for each path. */
MUST_CHECK int registry_paths_load(json_t **out, struct db *db, int64_t review, struct error *err);
MUST_CHECK int registry_paths_forget(struct db *db, int64_t review, struct error *err);

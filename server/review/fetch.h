#pragma once
#include "base/changeset.h"
#include "base/json.h"

/* Opens what review_fetch left. The caller owns *out. */
MUST_CHECK int fetched_open(struct changeset **out, const json_t *fetched, struct error *err);

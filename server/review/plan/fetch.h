#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"

/* Opens what review_fetch left. The caller owns *out. */
MUST_CHECK int fetched_open(struct changeset **out, const json_t *fetched, struct error *err);

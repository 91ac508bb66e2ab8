#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"

/* Opens what review_fetch left. The caller owns *out. */
MUST_CHECK int fetched_open(struct changeset **out, const json_t *fetched, struct error *err);

/* Whether any of these agents does, and so needs a fetch with the binary files. */
bool agents_run_tests(const json_t *names);

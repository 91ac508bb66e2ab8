/* The operator's own agents, from the `linters` settings. */
#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"

/* Borrowed; NULL when `agent` is not one. */
const json_t *linter_named(const json_t *settings, const char *agent);
/* A new array: the built-in agents, then the linters. */
json_t *agent_names(const json_t *settings);
/* ERR_INPUT when two agents share a name. */
MUST_CHECK int linters_check(const json_t *settings, struct error *err);
/* Adds to the plan's agents each linter that is for its repository and for a changed file. */
void linters_add_to_plan(json_t *plan, const json_t *settings, const struct changeset *set);

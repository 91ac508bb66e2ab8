/* The operator's own agents, from the `linters` settings. */
#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"
#include "server/review/plan/plan.h"
#include "server/settings/settings.h"

/* Borrowed; NULL when `agent` is not one. */
const json_t *linter_named(const struct settings *settings, const char *agent);
/* A new array: the built-in agents, then the linters. */
json_t *agent_names(const struct settings *settings);
/* ERR_INPUT when two agents share a name. */
MUST_CHECK int linters_check(const struct settings *settings, struct error *err);
/* Adds to the plan's agents each linter that is for its repository and for a changed file. */
void linters_add_to_plan(const struct plan *plan, const struct settings *settings,
			 const struct changeset *set);

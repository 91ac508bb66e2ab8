/* Gives one agent the operator's model and MCP servers, within the token budgets. */
#pragma once
#include "base/wire/model_usage.h"
#include "base/wire/policy.h"
#include "server/review/plan/plan.h"
#include "server/review/run/token_ledger.h"
#include "server/settings/settings.h"

/* Tokens set aside from the day's budget. A zeroed grant holds none. */
struct model_grant {
	const struct settings *settings; /* borrowed; NULL when the agent has no model */
	int64_t day, tokens;
	struct token_ledger ledger; /* set before opening, or else the cache folder's is used */
};

/* Whether the operator has a model for that agent, in a review with this plan. */
bool model_is_granted(const struct settings *settings, const struct plan *plan, const char *agent);
/* Checks the `model` and `mcp` settings, as at start. */
MUST_CHECK int model_settings_check(const struct settings *settings, struct error *err);
/* Adds the endpoints to `policy` and "model" to `job`. */
MUST_CHECK int model_grant_open(struct model_grant *out, struct policy *policy, json_t *job,
				const struct settings *settings, const struct plan *plan,
				struct error *err);
/* Sets "tokens" and, where there are any, "cached_tokens", "cost" and "currency". */
void model_describe_usage(json_t *outcome, const struct model_usage *used,
			  const struct settings *settings);
/* Returns to the day's budget what was not `used`. */
void model_grant_close(const struct model_grant *grant, int64_t used);

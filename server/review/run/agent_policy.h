/* All that one agent of one review may do, from the operator's settings and the review's plan. */
#pragma once
#include "base/wire/policy.h"
#include "server/review/plan/plan.h"
#include "server/settings/settings.h"

/* The caller releases *out. */
MUST_CHECK int agent_policy(struct policy *out, const struct settings *settings,
			    const struct plan *plan, const char *agent, struct error *err);
/* Within the operator's `commands` settings. */
void agent_policy_allow_commands(struct policy *policy, const struct settings *settings);
/* Whether the plan is for an untrusted pull request, which gets less time and fewer tokens. */
bool is_outsiders(const struct plan *plan);
/* ERR_INPUT when `egress` or `linters` misnames an agent. */
MUST_CHECK int agent_policy_check_names(const struct settings *settings, struct error *err);

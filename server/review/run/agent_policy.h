/* All that one agent of one review may do, from the operator's settings and the review's plan. */
#pragma once
#include "base/wire/policy.h"

/* `plan` may be NULL, to check the settings at start. The caller releases *out. */
MUST_CHECK int agent_policy(struct policy *out, const json_t *settings, const json_t *plan,
			    const char *agent, struct error *err);
/* Within the operator's `commands` settings. */
void agent_policy_allow_commands(struct policy *policy, const json_t *settings);
/* Whether the plan is for an untrusted pull request, which gets less time and fewer tokens. */
bool is_outsiders(const json_t *plan);

/* What the model's work cost, for a reader. */
#pragma once
#include "base/json.h"

struct model_cost {
	int64_t tokens, cached_tokens;
	double money;
	const char *currency; /* borrowed; NULL when no prices are set */
};

/* Adds that of an agent's "model", which may be NULL. */
void model_cost_add(struct model_cost *cost, const json_t *model);
/* As in "5200 tokens (4100 cached, 0.0123 USD)". The caller frees it. */
char *model_cost_describe(const struct model_cost *cost);

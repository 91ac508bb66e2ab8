#include "server/review/model_cost.h"

#include "base/alloc.h"

void model_cost_add(struct model_cost *cost, const json_t *model)
{
	cost->tokens += json_int(model, "tokens");
	cost->cached_tokens += json_int(model, "cached_tokens");
	cost->money += json_number_value(json_at(model, "cost"));
	cost->currency = json_text_or(model, "currency", cost->currency);
}

char *model_cost_describe(const struct model_cost *cost)
{
	long long tokens = cost->tokens, cached = cost->cached_tokens;
	if (!cost->currency)
		return xformat("%lld tokens (%lld cached)", tokens, cached);
	return xformat("%lld tokens (%lld cached, %.*f %s)", tokens, cached,
		       cost->money < 1 ? 4 : 2, cost->money, cost->currency);
}

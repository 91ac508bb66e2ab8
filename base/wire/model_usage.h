/* What a model's server says that it counted, in any of the protocols. */
#pragma once
#include "base/json.h"

struct model_usage {
	int64_t total;
	/* Parts of the total. What is left of it is input that no cache held. */
	int64_t output, cache_read, cache_written;
};

/* From a reply's "usage"; all zero when it has none. */
struct model_usage model_usage_of_reply(const json_t *reply);

/* As the broker tells it to the orchestrator. The caller owns the object. */
json_t *model_usage_to_json(const struct model_usage *usage);
struct model_usage model_usage_from_json(const json_t *fields);

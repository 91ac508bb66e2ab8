#include "base/wire/model_usage.h"

static int64_t count(const json_t *usage, const char *path)
{
	return MIN_OF(MAX_OF(json_int(usage, path), 0), INT32_MAX);
}

struct model_usage model_usage_of_reply(const json_t *reply)
{
	const json_t *usage = json_at(reply, "usage");
	/* Anthropic counts its cache beside the input, and OpenAI within it. */
	int64_t read_beside = count(usage, "cache_read_input_tokens");
	int64_t written = count(usage, "cache_creation_input_tokens");
	int64_t read_within = MAX_OF(count(usage, "prompt_tokens_details.cached_tokens"),
				     count(usage, "input_tokens_details.cached_tokens"));
	int64_t input = MAX_OF(count(usage, "prompt_tokens"), count(usage, "input_tokens"));
	int64_t output = MAX_OF(count(usage, "completion_tokens"), count(usage, "output_tokens"));
	int64_t all_input = input + read_beside + written;
	/* Gemini's thinking is only in the total. */
	int64_t total = MAX_OF(all_input + output, count(usage, "total_tokens"));
	return (struct model_usage){.total = total,
				    .output = total - all_input,
				    .cache_read = read_beside + MIN_OF(read_within, input),
				    .cache_written = written};
}

json_t *model_usage_to_json(const struct model_usage *usage)
{
	return json_pack("{sIsIsIsI}", "tokens", (json_int_t)usage->total, "output",
			 (json_int_t)usage->output, "cache_read", (json_int_t)usage->cache_read,
			 "cache_written", (json_int_t)usage->cache_written);
}

struct model_usage model_usage_from_json(const json_t *fields)
{
	return (struct model_usage){json_int(fields, "tokens"), json_int(fields, "output"),
				    json_int(fields, "cache_read"),
				    json_int(fields, "cache_written")};
}

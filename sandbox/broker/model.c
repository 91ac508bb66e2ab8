#include "sandbox/broker/model.h"

#include "base/text.h"

#define BYTES_PER_TOKEN 3
#define MAX_COUNTED_TOKENS INT32_MAX

static bool is_among(const char *text, const char *const *names)
{
	while (*names && !text_equal(text, *names))
		names++;
	return *names;
}

static bool has_only(json_t *object, const char *const *keys)
{
	const char *key;
	json_t *value;
	json_object_foreach (object, key, value)
		if (!is_among(key, keys))
			return false;
	return json_is_object(object);
}

/* An image or a document is a URL that the provider would fetch. */
static bool is_text(const json_t *content)
{
	static const char *const types[] = {"text", "tool_use", "tool_result", NULL};
	static const char *const keys[] = {"type",  "text",        "id",      "name",
					   "input", "tool_use_id", "content", NULL};
	json_each (block, content)
		if (!has_only(block, keys) || !is_among(json_text(block, "type"), types) ||
		    (json_at(block, "content") && !json_text(block, "content")))
			return false;
	return !json_is_object(content);
}

static const char *check_conversation(json_t *request)
{
	static const char *const keys[] = {"messages", "system", "tools", NULL};
	static const char *const message_keys[] = {"role", "content", "tool_calls", "tool_call_id",
						   NULL};
	static const char *const tool_keys[] = {"type",        "function",     "name",
						"description", "input_schema", NULL};
	if (!has_only(request, keys))
		return "only messages, system and tools can be sent to the model";
	json_each (message, json_at(request, "messages"))
		if (!has_only(message, message_keys) || !is_text(json_at(message, "content")))
			return "only text can be sent to the model";
	/* A provider's own tools, such as a web search, would be a way out. */
	json_each (tool, json_at(request, "tools"))
		if (!has_only(tool, tool_keys) ||
		    (json_at(tool, "type") && !text_equal(json_text(tool, "type"), "function")))
			return "the provider's own tools cannot be used";
	return is_text(json_at(request, "system")) ? NULL : "only text can be sent to the model";
}

static void report_tokens(const struct session *session, int64_t change)
{
	long long total = atomic_fetch_add(&session->usage->model_tokens, change) + change;
	auto_json json_t *fields = json_pack("{sI}", "tokens", (json_int_t)total);
	session_emit("model.usage", fields);
}

static const char *admit_conversation(struct session *session, json_t *request, size_t bytes,
				      int64_t *reserved)
{
	const json_t *model = json_at(session->verdict.destination, "model");
	const char *refusal = check_conversation(request);
	if (refusal)
		return refusal;
	json_set_text(request, "model", json_text(model, "name"));
	json_set_int(request, json_text(model, "output_key"), json_int(model, "output_tokens"));

	int64_t estimate = (int64_t)(bytes / BYTES_PER_TOKEN) + json_int(model, "output_tokens");
	if (atomic_fetch_add(&session->usage->model_tokens, estimate) + estimate >
	    json_int(model, "budget")) {
		atomic_fetch_sub(&session->usage->model_tokens, estimate);
		return "the token budget is spent";
	}
	*reserved = estimate;
	report_tokens(session, 0);
	return NULL;
}

static const char *admit_mcp(struct session *session, json_t *request)
{
	static const char *const keys[] = {"jsonrpc", "id", "method", "params", NULL};
	static const char *const call_keys[] = {"name", "arguments", NULL};
	static const char *const methods[] = {"initialize", "notifications/initialized",
					      "tools/list", "tools/call", NULL};
	const char *method = json_text(request, "method"),
		   *tool = json_text(request, "params.name");
	if (!has_only(request, keys) || !is_among(method, methods))
		return "only an MCP server's tools can be used";
	if (!text_equal(method, "tools/call"))
		return NULL;
	if (!tool || !has_only(json_at(request, "params"), call_keys) ||
	    !json_contains_text(json_at(session->verdict.destination, "mcp.tools"), tool))
		return "the tool is not allowed";
	json_set_text(session->details, "tool", tool);
	return NULL;
}

const char *model_admit(struct session *session, struct buf *body, int64_t *reserved)
{
	const json_t *endpoint = session->verdict.destination;
	if (!json_at(endpoint, "model") && !json_at(endpoint, "mcp"))
		return NULL;
	auto_json json_t *request =
		json_loadb(buf_text(body), body->len, JSON_REJECT_DUPLICATES, NULL);
	const char *refusal = json_at(endpoint, "model")
				      ? admit_conversation(session, request, body->len, reserved)
				      : admit_mcp(session, request);
	if (refusal)
		return refusal;
	buf_truncate(body, 0);
	buf_add_json(body, request);
	return body->overflowed ? "the body is too large" : NULL;
}

void model_settle(const struct session *session, CURL *curl, const struct buf *reply,
		  int64_t reserved)
{
	static const char *const counts[] = {
		"usage.prompt_tokens",
		"usage.completion_tokens",
		"usage.input_tokens",
		"usage.output_tokens",
		"usage.cache_read_input_tokens",
		"usage.cache_creation_input_tokens",
	};
	long status = 0, sent = 0;
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
	auto_json json_t *answer = json_loadb(buf_text(reply), reply->len, 0, NULL);
	int64_t counted = 0;
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		int64_t count = json_int(answer, counts[i]);
		counted += count > 0 ? MIN_OF(count, MAX_COUNTED_TOKENS) : 0;
	}
	/* With no count, the estimate stands, unless the server plainly did no work. */
	if (counted || status >= 400 || !sent)
		report_tokens(session, counted - reserved);
}

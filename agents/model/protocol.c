#include "agents/model/protocol.h"

#include "base/alloc.h"
#include "base/text.h"

/* Some servers send the object itself, and some send nothing for a call with no arguments. */
static json_t *read_arguments(json_t *given)
{
	const char *text = json_string_value(given);
	if (!text)
		return given ? json_deep_copy(given) : json_object();
	return *text ? json_loads(text, 0, NULL) : json_object();
}

const json_t *turn_add_call(struct turn *turn, const char *id, const char *name, json_t *arguments)
{
	auto_free char *spare = xformat("call_%zu", json_array_size(turn->calls));
	auto_json json_t *parsed = read_arguments(arguments);
	bool valid = json_is_object(parsed);
	auto_free char *dumped = valid ? json_dumps(parsed, JSON_COMPACT) : xstrdup("{}");
	json_t *call = json_pack(
		"{ss ss sO ss}", "id", id && *id ? id : spare, "name",
		name && *name ? name : "unnamed", "arguments", valid ? parsed : json_null(),
		"written",
		valid && json_string_length(arguments) ? json_string_value(arguments) : dumped);
	json_array_append_new(turn->calls, call);
	return call;
}

int turn_end(struct turn *turn, const char *reason, struct error *err)
{
	static const char *const finished[] = {
		"stop",     "tool_calls",    "function_call", "eos",       "eos_token",
		"end_turn", "stop_sequence", "tool_use",      "completed", "",
	};
	static const char *const cut[] = {"length", "max_tokens", "max_output_tokens"};
	if (!reason || text_index(reason, finished, COUNT_OF(finished)) >= 0)
		return 0;
	turn->cut = text_index(reason, cut, COUNT_OF(cut)) >= 0;
	if (turn->cut)
		return 0;
	if (text_equal(reason, "refusal"))
		return error_set(err, ERR_LIMIT, "it refused");
	if (text_equal(reason, "content_filter"))
		return error_set(err, ERR_LIMIT, "its provider's content filter refused");
	if (text_equal(reason, "model_context_window_exceeded"))
		return error_set(err, ERR_LIMIT, CONTEXT_EXCEEDED);
	return error_set(err, ERR_LIMIT, "its server stopped it, with the reason `%s`",
			 text_is_name(reason) ? reason : "unknown");
}

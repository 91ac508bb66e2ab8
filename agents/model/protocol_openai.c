/* OpenAI's chat completions, which most other servers speak too. */
#include "agents/model/protocol.h"
#include "base/text.h"

#define END_OF_REASONING "</think>"

static json_t *new_request(const char *system)
{
	return json_pack("{s[{ssss}]}", "messages", "role", "system", "content", system);
}

static json_t *declare_tool(const json_t *tool)
{
	return json_pack("{sssO}", "type", "function", "function", tool);
}

/* A server with no parser for it leaves a model's reasoning in front of its reply. */
static const char *after_reasoning(const char *content)
{
	const char *end = strstr(content, END_OF_REASONING);
	if (!text_starts_with(content + strspn(content, " \n"), "<think>"))
		return content;
	return end ? end + strlen(END_OF_REASONING) : "";
}

/* Gemini's, or NULL. */
static json_t *copy_signature(const json_t *holder)
{
	const char *signature = json_text(holder, "extra_content.google.thought_signature");
	return signature ? json_pack("{s{ss}}", "google", "thought_signature", signature) : NULL;
}

static int read_turn(struct turn *turn, json_t *history, const json_t *reply, struct error *err)
{
	const json_t *choice = json_array_get(json_at(reply, "choices"), 0);
	const json_t *message = json_at(choice, "message");
	bool refused = *json_text_or(message, "refusal", "");
	buf_add_text(&turn->text, after_reasoning(json_text_or(message, "content", "")));
	json_each (part, json_at(message, "content")) {
		buf_add_text(&turn->text, json_text_or(part, "text", ""));
		refused |= text_equal(json_text(part, "type"), "refusal");
	}
	if (turn_end(turn, refused ? "refusal" : json_text(choice, "finish_reason"), err) < 0)
		return -1;
	if (!json_is_object(message))
		return error_set(err, ERR_INPUT, "its reply holds no message");

	json_t *repeated = json_array();
	json_each (made, json_at(message, "tool_calls")) {
		const json_t *call =
			turn_add_call(turn, json_text(made, "id"), json_text(made, "function.name"),
				      json_at(made, "function.arguments"));
		json_array_append_new(repeated, json_pack("{sO ss s{sOsO} so*}", "id",
							  json_at(call, "id"), "type", "function",
							  "function", "name", json_at(call, "name"),
							  "arguments", json_at(call, "written"),
							  "extra_content", copy_signature(made)));
	}
	json_array_append_new(history, json_pack("{ss ss so ss* ss* so*}", "role", "assistant",
						 "content", buf_text(&turn->text), "tool_calls",
						 repeated, "reasoning_content",
						 json_text(message, "reasoning_content"),
						 "reasoning", json_text(message, "reasoning"),
						 "extra_content", copy_signature(message)));
	return 0;
}

static void add_results(json_t *history, const json_t *calls)
{
	json_each (call, calls)
		json_array_append_new(history, json_pack("{sssOsO}", "role", "tool", "tool_call_id",
							 json_at(call, "id"), "content",
							 json_at(call, "result")));
}

const struct protocol protocol_openai = {
	"openai", "", "messages", new_request, declare_tool, read_turn, add_results,
};

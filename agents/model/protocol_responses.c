/* OpenAI's Responses API, with nothing stored at the provider. */
#include "agents/model/protocol.h"
#include "base/text.h"

static json_t *new_request(const char *system)
{
	return json_pack("{sss[]}", "instructions", system, "input");
}

/* A strict function would have all its arguments required. */
static json_t *declare_tool(const json_t *tool)
{
	json_t *declared = json_pack("{sssb}", "type", "function", "strict", false);
	json_object_update_new(declared, json_deep_copy(tool));
	return declared;
}

static json_t *copy_parts(const json_t *parts, const char *type)
{
	json_t *copies = json_array();
	json_each (part, parts)
		if (text_equal(json_text(part, "type"), type))
			json_array_append_new(copies, json_pack("{ssss}", "type", type, "text",
								json_text_or(part, "text", "")));
	return copies;
}

/* Servers of open models give the reasoning in the clear. With neither form, the item would only
 * refer to something stored. */
static json_t *copy_reasoning(const json_t *item)
{
	const char *encrypted = json_text(item, "encrypted_content");
	auto_json json_t *clear = copy_parts(json_at(item, "content"), "reasoning_text");
	if (!encrypted && !json_array_size(clear))
		return NULL;
	return json_pack("{ss ss* so ss* sO*}", "type", "reasoning", "id", json_text(item, "id"),
			 "summary", copy_parts(json_at(item, "summary"), "summary_text"),
			 "encrypted_content", encrypted, "content", encrypted ? NULL : clear);
}

static json_t *read_message(struct turn *turn, const json_t *item)
{
	json_t *parts = copy_parts(json_at(item, "content"), "output_text");
	json_each (part, parts) {
		buf_add_text(&turn->text, json_text(part, "text"));
		json_object_set_new(part, "annotations", json_array());
	}
	return json_pack("{ss ss ss* ss* ss* so}", "type", "message", "role", "assistant", "id",
			 json_text(item, "id"), "status", json_text(item, "status"), "phase",
			 json_text(item, "phase"), "content", parts);
}

static json_t *read_call(struct turn *turn, const json_t *item)
{
	const json_t *call = turn_add_call(turn, json_text(item, "call_id"),
					   json_text(item, "name"), json_at(item, "arguments"));
	return json_pack("{ss ss* sO sO sO}", "type", "function_call", "id", json_text(item, "id"),
			 "call_id", json_at(call, "id"), "name", json_at(call, "name"), "arguments",
			 json_at(call, "written"));
}

static const char *stop_reason(const json_t *reply)
{
	json_each (item, json_at(reply, "output"))
		json_each (part, json_at(item, "content"))
			if (text_equal(json_text(part, "type"), "refusal"))
				return "refusal";
	return json_text_or(reply, "incomplete_details.reason", json_text(reply, "status"));
}

static int read_turn(struct turn *turn, json_t *history, const json_t *reply, struct error *err)
{
	if (turn_end(turn, stop_reason(reply), err) < 0)
		return -1;
	if (!json_is_array(json_at(reply, "output")))
		return error_set(err, ERR_INPUT, "its reply holds no message");
	bool lost_reasoning = false;
	json_each (item, json_at(reply, "output")) {
		const char *type = json_text(item, "type");
		json_t *repeated = NULL;
		if (text_equal(type, "reasoning"))
			lost_reasoning |= !(repeated = copy_reasoning(item));
		else if (text_equal(type, "message"))
			repeated = read_message(turn, item);
		else if (text_equal(type, "function_call"))
			repeated = read_call(turn, item);
		/* An id ties an item to the reasoning before it. */
		if (lost_reasoning)
			json_object_del(repeated, "id");
		json_array_append_new(history, repeated);
	}
	return 0;
}

static void add_results(json_t *history, const json_t *calls)
{
	json_each (call, calls)
		json_array_append_new(history, json_pack("{sssOsO}", "type", "function_call_output",
							 "call_id", json_at(call, "id"), "output",
							 json_at(call, "result")));
}

const struct protocol protocol_responses = {
	"responses", "", "input", new_request, declare_tool, read_turn, add_results,
};

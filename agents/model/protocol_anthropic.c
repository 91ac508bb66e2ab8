/* Anthropic's Messages API. */
#include "agents/model/protocol.h"
#include "base/text.h"

static json_t *new_request(const char *system)
{
	return json_pack("{sss[]}", "system", system, "messages");
}

static json_t *declare_tool(const json_t *tool)
{
	return json_pack("{sOsOsO}", "name", json_at(tool, "name"), "description",
			 json_at(tool, "description"), "input_schema", json_at(tool, "parameters"));
}

/* Gives the caller the block to send back, or NULL. */
static json_t *read_block(struct turn *turn, const json_t *block)
{
	const char *type = json_text(block, "type"), *said = json_text_or(block, "text", "");
	if (text_equal(type, "thinking"))
		return json_pack("{ssssss}", "type", type, "thinking",
				 json_text_or(block, "thinking", ""), "signature",
				 json_text_or(block, "signature", ""));
	if (text_equal(type, "redacted_thinking"))
		return json_pack("{ssss}", "type", type, "data", json_text_or(block, "data", ""));
	if (text_equal(type, "tool_use")) {
		const json_t *call =
			turn_add_call(turn, json_text(block, "id"), json_text(block, "name"),
				      json_at(block, "input"));
		return json_pack("{sssOsOso}", "type", type, "id", json_at(call, "id"), "name",
				 json_at(call, "name"), "input",
				 json_loads(json_text(call, "written"), 0, NULL));
	}
	buf_add_text(&turn->text, said);
	return said[strspn(said, " \t\r\n")] ? json_pack("{ssss}", "type", "text", "text", said)
					     : NULL;
}

static int read_turn(struct turn *turn, json_t *history, const json_t *reply, struct error *err)
{
	if (turn_end(turn, json_text(reply, "stop_reason"), err) < 0)
		return -1;
	if (!json_is_array(json_at(reply, "content")))
		return error_set(err, ERR_INPUT, "its reply holds no message");
	json_t *repeated = json_array();
	json_each (block, json_at(reply, "content"))
		json_array_append_new(repeated, read_block(turn, block));
	json_array_append_new(history,
			      json_pack("{ssso}", "role", "assistant", "content", repeated));
	return 0;
}

static void add_results(json_t *history, const json_t *calls)
{
	json_t *blocks = json_array();
	json_each (call, calls)
		json_array_append_new(blocks, json_pack("{sssOsO}", "type", "tool_result",
							"tool_use_id", json_at(call, "id"),
							"content", json_at(call, "result")));
	json_array_append_new(history, json_pack("{ssso}", "role", "user", "content", blocks));
}

const struct protocol protocol_anthropic = {
	"anthropic",  "Anthropic-Version: 2023-06-01\r\n",
	"messages",   new_request,
	declare_tool, read_turn,
	add_results,
};

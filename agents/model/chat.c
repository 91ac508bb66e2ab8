#include "agents/model/chat.h"

#include <poll.h>

#include "agents/model/post.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

#define MAX_ATTEMPTS 4
#define FIRST_BACK_OFF_MS 1000
#define MAX_QUOTED_BYTES 200
#define END_OF_REASONING "</think>"

static void say(struct chat *chat, json_t *message)
{
	chat->bytes += json_dumpb(message, NULL, 0, JSON_COMPACT);
	json_array_append_new(json_at(chat->request, "messages"), message);
}

static void say_text(struct chat *chat, const char *role, const char *text)
{
	say(chat, json_pack("{ssso}", "role", role, "content", json_clean_string(text)));
}

static json_t *declare_tool(const struct chat *chat, json_t *tool)
{
	if (!chat->anthropic)
		return json_pack("{sssO}", "type", "function", "function", tool);
	return json_pack("{sOsOsO}", "name", json_at(tool, "name"), "description",
			 json_at(tool, "description"), "input_schema", json_at(tool, "parameters"));
}

struct chat chat_start(const json_t *model, int64_t deadline_ms, const char *system,
		       const char *question, const json_t *tools)
{
	struct chat chat = {
		.model = model,
		.deadline_ms = deadline_ms,
		.anthropic = text_equal(json_text(model, "protocol"), "anthropic"),
		.request = json_pack("{s[]}", "messages"),
	};
	if (chat.anthropic)
		json_set_text(chat.request, "system", system);
	else
		say_text(&chat, "system", system);
	say_text(&chat, "user", question);
	if (tools)
		json_object_set_new(chat.request, "tools", json_array());
	json_each (tool, tools)
		json_array_append_new(json_at(chat.request, "tools"), declare_tool(&chat, tool));
	chat.bytes = json_dumpb(chat.request, NULL, 0, JSON_COMPACT);
	return chat;
}

static int ask_once(const struct chat *chat, json_t **reply, struct error *err)
{
	auto_posted struct posted posted = {0};
	int result = endpoint_post(&posted, chat->model,
				   chat->anthropic ? "Anthropic-Version: 2023-06-01\r\n" : "",
				   chat->request, chat->deadline_ms, err);
	const char *text = buf_text(&posted.body);
	if (result < 0)
		return -1;
	if (posted.status == 200)
		return json_parse(reply, text, posted.body.len, err);

	/* The host's own refusals are fit to show; a provider's may name the account. */
	bool busy = posted.status == 429 || posted.status >= 500;
	if (text_starts_with(text, "bulkhead: ")) {
		text += strlen("bulkhead: ");
		error_record(err, busy ? ERR_UNAVAILABLE : ERR_DENIED, "%.*s",
			     (int)MIN_OF(strcspn(text, "\n"), MAX_QUOTED_BYTES), text);
	} else if (posted.status == 413 || (posted.status == 400 && (strstr(text, "context") ||
								     strstr(text, "too long")))) {
		error_record(err, ERR_LIMIT,
			     "a request did not fit its context; lower model.context_tokens");
	} else {
		error_record(err, busy ? ERR_UNAVAILABLE : ERR_INPUT, "its server answered %d",
			     posted.status);
	}
	err->retry_after_ms = posted.retry_after_ms;
	return -1;
}

static int ask(const struct chat *chat, json_t **reply, struct error *err)
{
	for (int attempt = 1; ask_once(chat, reply, err) < 0; attempt++) {
		int64_t wait = err->retry_after_ms ? err->retry_after_ms
						   : (int64_t)FIRST_BACK_OFF_MS << (attempt - 1);
		if (err->kind != ERR_UNAVAILABLE || attempt == MAX_ATTEMPTS ||
		    clock_now_ms() + wait >= chat->deadline_ms)
			return -1;
		error_clear(err);
		poll(NULL, 0, (int)wait);
	}
	return 0;
}

static json_t *add_call(json_t *calls, const char *id, const char *name, json_t *arguments)
{
	auto_free char *spare = xformat("call_%zu", json_array_size(calls));
	json_t *call = json_pack("{sssssO}", "id", id && *id ? id : spare, "name",
				 name && *name ? name : "unnamed", "arguments",
				 json_is_object(arguments) ? arguments : json_null());
	json_array_append_new(calls, call);
	return call;
}

/* Some servers send the object itself, and some send nothing for a call with no arguments. */
static json_t *read_arguments(json_t *given)
{
	const char *text = json_string_value(given);
	if (!text)
		return given ? json_incref(given) : json_object();
	return *text ? json_loads(text, 0, NULL) : json_object();
}

/* A server with no parser for it leaves a model's reasoning in front of its reply. */
static const char *after_reasoning(const char *content)
{
	const char *end = strstr(content, END_OF_REASONING);
	if (!text_starts_with(content + strspn(content, " \n"), "<think>"))
		return content;
	return end ? end + strlen(END_OF_REASONING) : "";
}

/* Both rebuild the turn for the history, since a server may refuse its own malformed output. */
static void read_openai(struct chat *chat, const json_t *message, struct buf *text, json_t *calls)
{
	json_t *repeated = json_array();
	buf_add_text(text, after_reasoning(json_text_or(message, "content", "")));
	json_each (part, json_at(message, "content"))
		buf_add_text(text, json_text_or(part, "text", ""));
	json_each (made, json_at(message, "tool_calls")) {
		auto_json json_t *arguments = read_arguments(json_at(made, "function.arguments"));
		auto_free char *written =
			json_is_object(arguments) ? json_dumps(arguments, JSON_COMPACT) : NULL;
		json_t *call = add_call(calls, json_text(made, "id"),
					json_text(made, "function.name"), arguments);
		json_array_append_new(repeated, json_pack("{sOsss{sOss}}", "id",
							  json_at(call, "id"), "type", "function",
							  "function", "name", json_at(call, "name"),
							  "arguments", written ? written : "{}"));
	}
	say(chat, json_pack("{ssssso}", "role", "assistant", "content", buf_text(text),
			    "tool_calls", repeated));
}

static void read_anthropic(struct chat *chat, const json_t *blocks, struct buf *text, json_t *calls)
{
	json_t *repeated = json_array();
	json_each (block, blocks) {
		const char *said = json_text_or(block, "text", "");
		buf_add_text(text, said);
		if (said[strspn(said, " \t\r\n")])
			json_array_append_new(repeated,
					      json_pack("{ssss}", "type", "text", "text", said));
		if (!text_equal(json_text(block, "type"), "tool_use"))
			continue;
		json_t *input = json_at(block, "input");
		json_t *call =
			add_call(calls, json_text(block, "id"), json_text(block, "name"), input);
		json_array_append_new(
			repeated,
			json_pack("{sssOsOso}", "type", "tool_use", "id", json_at(call, "id"),
				  "name", json_at(call, "name"), "input",
				  json_is_object(input) ? json_incref(input) : json_object()));
	}
	say(chat, json_pack("{ssso}", "role", "assistant", "content", repeated));
}

int chat_next(struct chat *chat, json_t **turn, struct error *err)
{
	auto_json json_t *reply = NULL;
	if (ask(chat, &reply, err) < 0)
		return -1;
	const json_t *choice = json_array_get(json_at(reply, "choices"), 0);
	const json_t *said =
		chat->anthropic ? json_at(reply, "content") : json_at(choice, "message");
	if (!json_is_array(said) && !json_is_object(said))
		return error_set(err, ERR_INPUT, "its reply holds no message");

	auto_buf struct buf text = BUF_INIT(8 * MIB);
	auto_json json_t *calls = json_array();
	(chat->anthropic ? read_anthropic : read_openai)(chat, said, &text, calls);
	bool cut = text_equal(json_text(reply, "stop_reason"), "max_tokens") ||
		   text_equal(json_text(choice, "finish_reason"), "length");
	*turn = json_pack("{sssOsb}", "text", buf_text(&text), "calls", calls, "cut", cut);
	return 0;
}

void chat_answer(struct chat *chat, const json_t *calls)
{
	auto_json json_t *blocks = json_array();
	json_each (call, calls) {
		json_t *id = json_at(call, "id"), *result = json_at(call, "result");
		if (chat->anthropic)
			json_array_append_new(blocks,
					      json_pack("{sssOsO}", "type", "tool_result",
							"tool_use_id", id, "content", result));
		else
			say(chat, json_pack("{sssOsO}", "role", "tool", "tool_call_id", id,
					    "content", result));
	}
	if (chat->anthropic)
		say(chat, json_pack("{sssO}", "role", "user", "content", blocks));
}

void chat_release(struct chat *chat)
{
	json_decref(STEAL(chat->request));
}

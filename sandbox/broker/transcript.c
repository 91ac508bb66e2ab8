#include "sandbox/broker/transcript.h"

#include <openssl/sha.h>

#include "base/alloc.h"
#include "base/text.h"

/* With control characters gone, JSON at most doubles it, so it fits in an event. */
#define MAX_TEXT_BYTES (40 * KIB)
#define MAX_PARSED_BYTES (16 * MIB)
#define NAME_BYTES 8

static void tell(const char *conversation, const char *role, const char *text)
{
	if (!text || !*text)
		return;
	size_t len = strlen(text), kept = utf8_prefix(text, len, MAX_TEXT_BYTES);
	/* Half of a secret would no longer be recognised. */
	while (kept && kept < len && !strchr(" \n", text[kept]))
		kept--;
	auto_free char *shown =
		kept < len ? xformat("%.*s\n[%zu more bytes]", (int)kept, text, len - kept)
			   : xstrdup(text);
	for (char *at = shown; *at; at++)
		if ((unsigned char)*at < ' ' && !strchr("\n\t", *at))
			*at = ' ';
	auto_json json_t *fields = json_pack("{ssss}", "conversation", conversation, "role", role);
	json_set_text(fields, "text", shown);
	session_emit("transcript", fields);
}

static void tell_call(const char *conversation, const char *name, const json_t *arguments)
{
	auto_buf struct buf text = BUF_INIT(MAX_PARSED_BYTES);
	buf_printf(&text, "%s ", name);
	if (json_is_object(arguments))
		buf_add_json(&text, arguments);
	else if (json_is_string(arguments))
		buf_add_text(&text, json_string_value(arguments));
	tell(conversation, "call", buf_text(&text));
}

/* Content is text, or blocks. */
static void tell_content(const char *conversation, const char *role, const json_t *content)
{
	tell(conversation, role, json_string_value(content));
	json_each (block, content) {
		tell(conversation, role, json_text(block, "text"));
		tell(conversation, "tool", json_text(block, "content"));
		if (text_equal(json_text(block, "type"), "tool_use"))
			tell_call(conversation, json_text_or(block, "name", ""),
				  json_at(block, "input"));
	}
}

static bool is_from(const json_t *message, const char *role)
{
	return text_equal(json_text(message, "role"), role);
}

static bool is_models(const json_t *item)
{
	const char *type = json_text(item, "type");
	return is_from(item, "assistant") || text_equal(type, "function_call") ||
	       text_equal(type, "reasoning");
}

static const json_t *either(const json_t *request, const char *key, const char *other_key)
{
	return json_at(request, json_at(request, key) ? key : other_key);
}

/* One message, or one item of the Responses API. */
static void tell_item(const char *conversation, const char *role, const json_t *item)
{
	if (!text_equal(json_text(item, "type"), "reasoning"))
		tell_content(conversation, role, json_at(item, "content"));
	tell(conversation, "tool", json_text(item, "output"));
	if (text_equal(json_text(item, "type"), "function_call"))
		tell_call(conversation, json_text_or(item, "name", ""), json_at(item, "arguments"));
	json_each (call, json_at(item, "tool_calls"))
		tell_call(conversation, json_text_or(call, "function.name", ""),
			  json_at(call, "function.arguments"));
}

/* A conversation is known by all that came before the model first spoke. */
static char *name_conversation(const json_t *request)
{
	auto_json json_t *opening = json_pack("[O?]", either(request, "system", "instructions"));
	json_each (message, either(request, "messages", "input")) {
		if (is_models(message))
			break;
		json_array_append(opening, message);
	}
	auto_buf struct buf text = BUF_INIT(MAX_PARSED_BYTES);
	buf_add_json(&text, opening);
	uint8_t digest[SHA256_DIGEST_LENGTH];
	SHA256((const uint8_t *)buf_text(&text), text.len, digest);
	return hex_encode(digest, NAME_BYTES);
}

char *transcript_request(const struct buf *body)
{
	auto_json json_t *request = json_loadb(buf_text(body), body->len, 0, NULL);
	const json_t *messages = either(request, "messages", "input");
	char *conversation = name_conversation(request);
	size_t next = json_array_size(messages);
	while (next && !is_models(json_array_get(messages, next - 1)))
		next--;
	if (!next)
		tell_content(conversation, "system", either(request, "system", "instructions"));
	for (const json_t *message; (message = json_array_get(messages, next)); next++) {
		const char *role = is_from(message, "tool") ? "tool" : "user";
		tell_item(conversation, is_from(message, "system") ? "system" : role, message);
	}
	return conversation;
}

void transcript_reply(const char *conversation, const char *complaint, const struct buf *body)
{
	auto_json json_t *reply = json_loadb(buf_text(body), body->len, 0, NULL);
	if (complaint || !reply) {
		auto_free char *note = complaint ? xformat("The server answered %s", complaint)
						 : xstrdup("The server gave no whole answer.");
		tell(conversation, "note", note);
		return;
	}
	const json_t *message = json_at(json_array_get(json_at(reply, "choices"), 0), "message");
	tell_item(conversation, "assistant", message ? message : reply);
	json_each (item, json_at(reply, "output"))
		tell_item(conversation, "assistant", item);
}

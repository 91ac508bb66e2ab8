#include "agents/model/mcp.h"

#include <ctype.h>

#include "agents/model/post.h"
#include "base/alloc.h"
#include "base/text.h"

#define PROTOCOL_VERSION "2025-06-18"
/* From this revision on there is no handshake, and each request names the revision. */
#define STATELESS_VERSION "2026-07-28"
#define MAX_PAGES 20
#define MAX_TOOL_NAME_BYTES 64

/* The answer is the whole body, or one event of a stream. */
static json_t *find_answer(const char *body, int64_t id)
{
	json_t *whole = json_loads(body, 0, NULL);
	auto_free char *copy = xstrdup(body);
	for (char *rest = copy, *line; !whole && (line = strsep(&rest, "\n"));) {
		auto_json json_t *event = text_starts_with(line, "data:")
						  ? json_loads(line + strlen("data:"), 0, NULL)
						  : NULL;
		if (json_int(event, "id") == id && !json_at(event, "method"))
			whole = STEAL(event);
	}
	return whole;
}

/* Takes over `params`. With no `result`, it is a notification. ERR_NOT_FOUND when the server
 * does not know the request. */
static int call(json_t **result, json_t *server, const char *method, json_t *params,
		int64_t deadline_ms, struct error *err)
{
	auto_json json_t *request =
		json_pack("{ssssso}", "jsonrpc", "2.0", "method", method, "params", params);
	if (text_equal(json_text(server, "version"), STATELESS_VERSION))
		json_object_set_new(params, "_meta",
				    json_pack("{sss{}}", "io.modelcontextprotocol/protocolVersion",
					      STATELESS_VERSION,
					      "io.modelcontextprotocol/clientCapabilities"));
	int64_t id = json_int(server, "last_id") + 1;
	json_set_int(server, "last_id", id);
	if (result)
		json_set_int(request, "id", id);
	auto_buf struct buf headers = BUF_INIT(4 * KIB);
	buf_add_text(&headers, "Accept: application/json, text/event-stream\r\n");
	if (json_text(server, "version"))
		buf_printf(&headers, "MCP-Protocol-Version: %s\r\n", json_text(server, "version"));
	if (json_text(server, "session"))
		buf_printf(&headers, "Mcp-Session-Id: %s\r\n", json_text(server, "session"));

	auto_posted struct posted posted = {0};
	if (endpoint_post(&posted, server, buf_text(&headers), request, deadline_ms, err) < 0)
		return -1;
	/* The host's own refusals are fit to show. */
	const char *body = buf_text(&posted.body);
	if (text_starts_with(body, "bulkhead: "))
		return error_set(err, ERR_INPUT, "%.*s", (int)MIN_OF(strcspn(body, "\n"), 200),
				 body);
	auto_json json_t *answer = find_answer(body, id);
	const char *complaint = json_text(answer, "error.message");
	if (posted.status / 100 != 2)
		return error_set(err,
				 posted.status == 400 || posted.status == 404 ? ERR_NOT_FOUND
									      : ERR_INPUT,
				 "%s was answered with %d%s%.200s", method, posted.status,
				 complaint ? ": " : "", complaint ? complaint : "");
	if (posted.session)
		json_set_text(server, "session", posted.session);
	if (result && !(*result = json_incref(json_at(answer, "result"))))
		return error_set(err, ERR_INPUT, "%s failed: %.200s", method,
				 complaint ? complaint : "there was no answer");
	return 0;
}

static void add_tool(json_t *tools, json_t *routes, json_t *server, const json_t *tool)
{
	const char *own = json_text_or(tool, "name", "");
	json_t *schema = json_at(tool, "inputSchema");
	auto_free char *name = xformat("%s_%s", json_text(server, "name"), own);
	for (char *at = name; *at; at++)
		*at = (char)(isalnum((unsigned char)*at) ? *at : '_');
	if (!json_contains_text(json_at(server, "tools"), own) || !json_is_object(schema) ||
	    strlen(name) > MAX_TOOL_NAME_BYTES || json_object_get(routes, name))
		return;
	json_array_append_new(tools, json_pack("{sssssO}", "name", name, "description",
					       json_text_or(tool, "description", ""), "parameters",
					       schema));
	json_object_set_new(routes, name, json_pack("{sOss}", "server", server, "tool", own));
}

static int check_all_found(json_t *routes, const json_t *server, struct error *err)
{
	json_each (wanted, json_at(server, "tools")) {
		bool found = false;
		const char *name;
		json_t *route;
		json_object_foreach (routes, name, route)
			found |= json_at(route, "server") == server &&
				 json_equal(json_at(route, "tool"), wanted);
		if (!found)
			return error_set(err, ERR_NOT_FOUND,
					 "it offers no usable tool named %.100s",
					 json_string_value(wanted));
	}
	return 0;
}

static int greet(json_t *server, int64_t deadline_ms, struct error *err)
{
	auto_json json_t *greeting = NULL;
	if (call(&greeting, server, "initialize",
		 json_pack("{sss{}s{ssss}}", "protocolVersion", PROTOCOL_VERSION, "capabilities",
			   "clientInfo", "name", "bulkhead", "version", BULKHEAD_VERSION),
		 deadline_ms, err) < 0) {
		if (err->kind != ERR_NOT_FOUND)
			return -1;
		error_clear(err);
		json_set_text(server, "version", STATELESS_VERSION);
		return 0;
	}
	const char *version = json_text_or(greeting, "protocolVersion", "");
	json_set_text(server, "version", text_is_name(version) ? version : PROTOCOL_VERSION);
	return call(NULL, server, "notifications/initialized", json_object(), deadline_ms, err);
}

int mcp_add_tools(json_t *tools, json_t *routes, json_t *server, int64_t deadline_ms,
		  struct error *err)
{
	if (greet(server, deadline_ms, err) < 0)
		return -1;
	auto_json json_t *page = NULL;
	for (int count = 0; count < MAX_PAGES && (!page || json_text(page, "nextCursor"));
	     count++) {
		json_t *params = json_pack("{ss*}", "cursor", json_text(page, "nextCursor"));
		json_decref(STEAL(page));
		if (call(&page, server, "tools/list", params, deadline_ms, err) < 0)
			return -1;
		json_each (tool, json_at(page, "tools"))
			add_tool(tools, routes, server, tool);
	}
	return check_all_found(routes, server, err);
}

/* Gives the caller a block of a result as text. */
static char *describe_block(const json_t *block, bool *has_text)
{
	const char *text = json_text_or(block, "text", json_text(block, "resource.text"));
	*has_text |= text != NULL;
	if (text)
		return xstrdup(text);
	if (text_equal(json_text(block, "type"), "resource_link"))
		return xformat("[a link to %s: %s]", json_text_or(block, "name", "a resource"),
			       json_text_or(block, "uri", ""));
	return xformat("[%s: not text, so left out]", json_text_or(block, "type", "a block"));
}

static void add_line(struct buf *out, const char *text)
{
	buf_add_text(out, out->len ? "\n" : "");
	size_t len = strlen(text), kept = utf8_prefix(text, len, out->limit - out->len);
	buf_add(out, text, kept);
	out->overflowed |= kept < len;
}

void mcp_call(struct buf *out, const json_t *route, json_t *arguments, int64_t deadline_ms)
{
	auto_error struct error err = {0};
	auto_json json_t *result = NULL;
	if (call(&result, json_at(route, "server"), "tools/call",
		 json_pack("{sssO}", "name", json_text(route, "tool"), "arguments", arguments),
		 deadline_ms, &err) < 0)
		buf_printf(out, "The tool failed: %s", err.message);
	if (json_flag(result, "isError"))
		buf_add_text(out, "The tool failed with an error:");
	if (text_equal(json_text(result, "resultType"), "input_required"))
		buf_add_text(out, "The tool failed: it wants input from a person.");
	bool has_text = false;
	json_each (block, json_at(result, "content")) {
		auto_free char *text = describe_block(block, &has_text);
		add_line(out, text);
	}
	auto_free char *structured =
		json_dumps(json_at(result, "structuredContent"), JSON_COMPACT | JSON_ENCODE_ANY);
	if (structured && !has_text)
		add_line(out, structured);
}

#include "agents/model/tools.h"

#include "agents/model/claims.h"
#include "agents/model/diff.h"
#include "agents/model/mcp.h"
#include "agents/model/reading.h"
#include "agents/model/reproduce.h"
#include "agents/model/symbols.h"

#define LINES_READ_AT_ONCE 200

static bool can_work(const struct session *session, const char *name)
{
	if (text_equal(name, "run_command"))
		return !session->no_commands;
	if (text_equal(name, "doubt_finding"))
		return json_array_size(json_at(session->briefing, "findings")) ||
		       json_array_size(json_at(session->briefing, "standing"));
	return !text_equal(name, "report_finding") || !json_text(session->briefing, "question");
}

void tools_offer(struct session *session)
{
	auto_json json_t *own = json_loads(prompt("tools.json"), 0, NULL);
	json_each (tool, own) {
		if (session->no_commands)
			json_object_del(json_at(tool, "parameters.properties"), "test");
		if (can_work(session, json_text(tool, "name")))
			json_array_append(session->tools, tool);
	}
	json_each (server, json_at(session->model, "mcp")) {
		auto_error struct error err = {0};
		if (mcp_add_tools(session->tools, session->routes, server, session->deadline_ms,
				  &err) < 0)
			buf_printf(&session->missed, "It lacked tools from `%s`: %s. ",
				   json_text(server, "name"), err.message);
	}
}

static const json_t *find_tool(const struct session *session, const char *name)
{
	json_each (tool, session->tools)
		if (text_equal(json_text(tool, "name"), name))
			return tool;
	return NULL;
}

/* Small models often quote a number. */
static bool has_argument(json_t *arguments, const char *key, const json_t *schema)
{
	const char *text = json_text(arguments, key);
	int64_t number = 0;
	if (!text_equal(json_text(schema, "type"), "integer"))
		return text && *text;
	if (text && text_to_int(text, &number))
		json_set_int(arguments, key, number);
	return json_is_integer(json_at(arguments, key));
}

/* Says what is wrong with a call, if anything. An MCP server checks its own tools' arguments. */
static bool is_malformed(struct buf *out, const struct session *session, const char *name,
			 json_t *arguments)
{
	const json_t *tool = find_tool(session, name);
	if (!tool || !json_is_object(arguments)) {
		buf_add_text(out, tool ? "The arguments must be a JSON object."
				       : "There is no such tool.");
		return true;
	}
	if (json_object_get(session->routes, name))
		return false;
	const char *key;
	json_t *schema;
	json_object_foreach (json_at(tool, "parameters.properties"), key, schema)
		if (!has_argument(arguments, key, schema) &&
		    json_contains_text(json_at(tool, "parameters.required"), key))
			buf_printf(out, "Give `%s`, of the type %s. ", key,
				   json_text(schema, "type"));
	return out->len > 0;
}

static int64_t line_argument(const json_t *arguments, const char *key)
{
	return MAX_OF(MIN_OF(json_int(arguments, key), (int64_t)INT32_MAX), 0);
}

static void read_file(struct buf *out, struct session *session, const json_t *arguments)
{
	auto_lines struct lines file = {0};
	int64_t first = line_argument(arguments, "first_line");
	int64_t last = line_argument(arguments, "last_line");
	enum tree tree = text_equal(json_text(arguments, "side"), "base") ? TREE_BASE : TREE_HEAD;
	if (!lines_read(&file, session, tree, json_text(arguments, "path"))) {
		buf_add_text(out, "There is no such text file.");
		return;
	}
	show_lines(out, &file, first, last ? last : first + LINES_READ_AT_ONCE);
	if (!out->len || (!last && (size_t)first + LINES_READ_AT_ONCE < file.each.len))
		buf_printf(out, "[the file has %zu lines]", file.each.len);
}

static void see_diff(struct buf *out, struct session *session, const json_t *arguments)
{
	const char *path = json_text_or(arguments, "path", "");
	if (!*path)
		show_changed_files(out, session->job);
	else if (!show_diff(out, session, path, line_argument(arguments, "first_line"), INT32_MAX))
		buf_add_text(out, "The change touches no such text file.");
}

static int dispatch(struct buf *out, struct session *session, const char *name, json_t *arguments,
		    bool room, struct error *err)
{
	if (text_equal(name, "report_finding"))
		return take_claim(session, arguments, out, err);
	if (text_equal(name, "doubt_finding"))
		return take_doubt(session, arguments, out, err);
	if (!room)
		buf_add_text(out, "There is no room to read more. Finish with what you have.");
	else if (text_equal(name, "read_file"))
		read_file(out, session, arguments);
	else if (text_equal(name, "search"))
		show_matches(out, session, json_text(arguments, "text"), false);
	else if (text_equal(name, "find_symbol"))
		show_symbol(out, session, json_text(arguments, "name"));
	else if (text_equal(name, "show_diff"))
		see_diff(out, session, arguments);
	else if (text_equal(name, "run_command"))
		run_reproduction(session, arguments, out);
	else
		mcp_call(out, json_object_get(session->routes, name), arguments,
			 session->deadline_ms);
	return 0;
}

int tool_call(struct session *session, json_t *call, bool room, struct error *err)
{
	const char *name = json_text(call, "name");
	json_t *arguments = json_at(call, "arguments");
	auto_buf struct buf out = BUF_INIT(session->context_bytes / 8);
	if (text_equal(name, "run_command") && session->no_commands)
		describe_commands(&out, session);
	else if (is_malformed(&out, session, name, arguments))
		json_set_flag(call, "malformed", true);
	else if (dispatch(&out, session, name, arguments, room, err) < 0)
		return -1;
	auto_free char *text = xformat("%s%s", out.len ? out.data : "Nothing.",
				       out.overflowed ? "[the rest does not fit]" : "");
	json_set_text(call, "result", text);
	return 0;
}

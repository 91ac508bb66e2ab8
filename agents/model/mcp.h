/* Tools from the operator's MCP servers, over Streamable HTTP. The host enforces the allow-list. */
#pragma once
#include "base/json.h"

/* `server` is one of the job's "model.mcp", which keeps the session. Appends the allowed tools to
 * `tools`, each named SERVER_TOOL, and maps that name to {"server", "tool"} in `routes`. If one
 * is missing that is an error, and the others stay. */
MUST_CHECK int mcp_add_tools(json_t *tools, json_t *routes, json_t *server, int64_t deadline_ms,
			     struct error *err);
/* Appends the text that the tool gives, or why it gave none. */
void mcp_call(struct buf *out, const json_t *route, json_t *arguments, int64_t deadline_ms);

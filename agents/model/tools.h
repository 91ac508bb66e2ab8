/* The tools that the model is offered: those of prompts/tools.json, and the MCP servers'. */
#pragma once
#include "agents/model/session.h"

/* Fills session->tools with those that can work in this job. */
void tools_offer(struct session *session);
/* Gives `call` its "result", and "malformed" if it was. Without `room`, it reads and runs nothing.
 * Fails only when the model could not be asked for a second check. */
MUST_CHECK int tool_call(struct session *session, json_t *call, bool room, struct error *err);

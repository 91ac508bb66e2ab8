/* What a guest may ask of the model and of MCP servers. Its request is parsed and built anew, so
 * the server reads exactly what was checked. An endpoint of this kind has one of:
 *
 *   model  {"name", "output_key", "output_tokens", "budget"}
 *   mcp    {"tools": [NAME]} */
#pragma once
#include <curl/curl.h>

#include "sandbox/broker/session.h"

/* Rewrites `body`, and takes an estimate of its cost from the budget into *reserved. Returns the
 * static reason for refusing, or NULL. Other endpoints' requests pass as they are. */
const char *model_admit(struct session *session, struct buf *body, int64_t *reserved);
/* Replaces the estimate by what the server counted. */
void model_settle(const struct session *session, CURL *curl, const struct buf *reply,
		  int64_t reserved);

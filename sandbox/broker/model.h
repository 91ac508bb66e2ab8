/* What a guest may ask of the model and of MCP servers. Its request is parsed and built anew, so
 * the server reads exactly what was checked. An endpoint of this kind has one of:
 *
 *   model  {"protocol", "name", "output_key", "output_tokens", "budget", "mark_cache", and
 *          "fields" to add to each request}
 *   mcp    {"tools": [NAME]} */
#pragma once
#include <curl/curl.h>

#include "sandbox/broker/request.h"
#include "sandbox/broker/session.h"

/* Rewrites `body`, and takes an estimate of its cost from the budget into *reserved. Returns the
 * static reason for refusing, or NULL. Other endpoints' requests pass as they are. */
const char *model_admit(struct session *session, const struct request *head, struct buf *body,
			int64_t *reserved);
/* The server's own words on a failure, short, printable and without the key; else NULL. They may
 * name the account, so they are for the operator alone. The caller frees them. */
char *model_complaint(const struct session *session, long status, const struct buf *reply);
/* Replaces the estimate by what the server counted. */
void model_settle(const struct session *session, CURL *curl, const struct buf *reply,
		  int64_t reserved);

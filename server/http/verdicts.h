/* The read-only answer to a CI job that waits for the merge gate:
 *
 *   GET /verdicts/FORGE/REPOSITORY_ID/NUMBER/COMMIT?target=BRANCH
 *
 * It takes no token, which a pipeline of hostile code could not keep. Only who can read the
 * repository knows the commit, and the answer names no finding. */
#pragma once
#include "server/http/server.h"
#include "server/workflow/service.h"

#define VERDICT_PREFIX "/verdicts/"

void verdict_reply(const struct service *service, const struct http_request *request,
		   struct http_response *response);

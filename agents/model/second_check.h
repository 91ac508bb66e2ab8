/* The second check of a claim: a fresh conversation, which has seen none of the first one's
 * reasoning. */
#pragma once
#include "agents/model/session.h"

/* `claim` has "path", "line" and "message". `more` is further evidence, or "". Fails, with the
 * errors of chat_next, unless there was a verdict. */
MUST_CHECK int second_check(bool *confirmed, struct session *session, const json_t *claim,
			    const char *more, struct error *err);

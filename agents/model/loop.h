/* The tool loop: one conversation, until the model replies without calling a tool. */
#pragma once
#include "agents/model/session.h"

/* Gives the caller that last reply. ERR_LIMIT when only this conversation went wrong: it grew too
 * long, or ended on calls that could not be read. Any other failure would meet the next one too. */
MUST_CHECK int converse(char **reply, struct session *session, const char *system,
			const char *question, struct error *err);
/* Such an error in words that follow a colon. */
const char *reason_of(const struct error *err);

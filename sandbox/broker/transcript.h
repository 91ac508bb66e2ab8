/* Tells the orchestrator what passes between a guest and the model, as "transcript" events of
 * {"conversation", "role", "text"}. Every request repeats its conversation, so only what follows
 * the model's last turn is told. The text is hostile, and may hold secrets from the repository. */
#pragma once
#include "sandbox/broker/session.h"

/* Of an admitted request. Gives the caller the conversation's name. */
char *transcript_request(const struct buf *body);
/* `status` is HTTP's, or 0 when there was no answer. */
void transcript_reply(const char *conversation, long status, const struct buf *body);

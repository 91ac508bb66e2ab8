/* Tells the orchestrator what passes between a guest and the model, as "transcript" events of
 * {"conversation", "role", "text"}. Every request repeats its conversation, so only what follows
 * the model's last turn is told. The text is hostile, and may hold secrets from the repository. */
#pragma once
#include "sandbox/broker/session.h"

/* Of an admitted request. Gives the caller the conversation's name. */
char *transcript_request(const struct buf *body);
/* `complaint` is model_complaint's. */
void transcript_reply(const char *conversation, const char *complaint, const struct buf *body);

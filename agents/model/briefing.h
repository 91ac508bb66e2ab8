/* What people have said that bears on a change. Each function appends nothing when there is nothing
 * to tell, and keeps to its share of the context. */
#pragma once
#include "agents/model/session.h"

/* The maintainers' own, from the target branch: files such as AGENTS.md, and `instructions`. They
 * are the same for all of a job's conversations, so that a provider can cache them. */
void show_guidelines(struct buf *out, struct session *session);
/* The title, the description, the linked issue and the commit messages, marked as untrusted. */
void show_intent(struct buf *out, struct session *session);
/* Why maintainers dismissed earlier findings, those nearest to `path` first. */
void show_dismissals(struct buf *out, const struct session *session, const char *path);

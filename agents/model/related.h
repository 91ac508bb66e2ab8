/* The code that a change depends on, or that depends on it: what a reviewer would look up first. */
#pragma once
#include "agents/code/mentions.h"
#include "agents/model/excerpts.h"

/* Finds the files that name any changed function, in one pass over the head. */
void related_scan(struct mentions *mentions, struct session *session, const parts *all);
/* Appends about `room` bytes at most: the rest of each changed function, the definitions that it
 * uses, its class, its callers and its tests. */
void related_show(struct buf *out, struct session *session, const struct mentions *mentions,
		  const struct part *part, size_t room);
/* Appends the definitions that one line of the head uses. */
void related_show_for_line(struct buf *out, struct session *session, const char *path,
			   uint32_t line, size_t room);

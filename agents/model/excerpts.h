/* Ranges of the head's lines that compete for room in a request. */
#pragma once
#include "agents/model/parts.h"

struct excerpt {
	const char *path; /* borrowed */
	uint32_t first, last;
	unsigned rank; /* a lower one goes in first */
	size_t order;
};
typedef VEC(struct excerpt) excerpts;

void excerpts_add(excerpts *all, const char *path, uint32_t first, uint32_t last, unsigned rank);
/* Appends those that fit in `room` bytes, file by file, less the lines that `part` shows itself.
 * Within a rank, the shortest go in first. `part` may be NULL. */
void excerpts_show(struct buf *out, excerpts *all, struct session *session, const struct part *part,
		   size_t room);

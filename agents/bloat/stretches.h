/* Whether a file matches enough of a stretch to be its original. Most share only an idiom or two.
 */
#pragma once
#include "agents/bloat/clones.h"

/* Clones this close together on both sides are one copy with an edit in it. */
#define MAX_GAP_TOKENS 40

/* Tokens of a stretch that another file has, or may have. */
struct match {
	const struct stretch *stretch;
	int32_t start, end;
	int32_t shift; /* from these positions to the other file's */
};

typedef VEC(struct match) matches;

/* Keeps what lies within the stretch. */
void matches_add(matches *all, struct match match);
/* Whether those of one file add up to enough of any stretch. Longer or more matches never make
 * this false. Reorders them. */
bool matches_suffice(matches *all);

/* Two pieces of code with one shape, and the words in which their names differ. */
#pragma once
#include "agents/correctness/shapes.h"

#define MAX_LEAVES 128

/* Their names and texts, side by side. */
struct pairing {
	const struct form *old[MAX_LEAVES], *new[MAX_LEAVES];
	unsigned count;
};

/* Appends to the pairing. False if the two differ in shape, or are too long. */
bool pair_up(struct pairing *pairing, const struct form *a, const struct form *b);

/* "userId" and "USER_ID" both give " user id ". Interned. */
const char *words_of(const char *name);

/* The words in which two names differ, each between spaces. */
struct renaming {
	const char *from, *to;
};
struct renaming renaming_of(const char *old, const char *new);

/* The name that `left` would have after the renaming, if `around` has it. */
const struct form *find_renamed(struct inspection *in, const struct form *around,
				const struct form *left, struct renaming renaming);
/* The same for a field, among the members of its object's class; NULL for none. */
const char *find_renamed_member(struct inspection *in, const struct form *left,
				struct renaming renaming);

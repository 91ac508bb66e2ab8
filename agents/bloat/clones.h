/* Finds where new code has the same shape as other code: the same tokens, but for names and
 * literals. Whether that is worth saying is for duplicates.c. */
#pragma once
#include "agents/code/index.h"

/* Runs of this many tokens are hashed, so no shorter match is found. */
#define CLONE_WINDOW 24

struct clone {
	struct source *copy, *original;
	uint32_t copy_start, original_start; /* token numbers */
	uint32_t len;
};

typedef VEC(struct clone) clones;

struct fresh_file {
	struct source *source;
	/* For each token, whether the change wrote it: it is on an added line, and was not moved.
	 */
	bool *fresh;
};

typedef VEC(struct fresh_file) fresh_files;

/* A function of a fresh file, or what lies between two, where a finding could be made. */
struct stretch {
	struct fresh_file file;
	uint32_t start, end;         /* token numbers */
	uint32_t least, least_fresh; /* tokens that a finding needs to be matched */
};

typedef VEC(struct stretch) stretches;

/* Appends the changed production files that have fresh code. The index owns their flags. */
void clones_find_fresh(struct index *index, const sources *changed, fresh_files *out);
/* Gives the clones with each production file of the head that matches enough of a stretch, sorted
 * by copy, original and position. Reorders the stretches. */
void clones_find(struct index *index, const fresh_files *files, stretches *sought, clones *out);

/* Where the clones with this copy start among those that clones_find gave. */
size_t clones_first_of(const clones *all, const struct source *copy);

static inline uint32_t token_shape(const struct token *token)
{
	if (token->kind == TOKEN_NAME)
		return 1;
	return token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING ? 2 : token->hash;
}

/* Decides which clones are copies: the same logic, and enough of it. */
#pragma once
#include "agents/bloat/clones.h"
#include "agents/code/outline.h"

#define MIN_BLOCK_TOKENS 70
#define MEDIUM_FUNCTION_TOKENS 45
#define MEDIUM_BLOCK_TOKENS 110

/* The part of some clones that lies in one function, or between two. */
struct copy {
	const struct fresh_file *file;
	struct source *original;
	const struct definition *function; /* or NULL */
	const struct token *first, *last, *original_first, *original_last;
	uint32_t tokens, fresh, branches, statements, jumps;
	uint32_t worded_lines, renamed;
	uint32_t names, inconsistent; /* renamed in two ways */
	uint32_t calls, same_calls;   /* with members and types: the names that say what it does */
	uint32_t other_strings, other_numbers;
	uint32_t shapes; /* distinct runs of a few tokens; a table has hardly any */
	bool whole;
	bool wraps_namesake; /* as `Stat` calls `inner.Stat`, where the original calls its own */
};

typedef VEC(struct copy) copies;

/* Appends the stretches of the file that could hold a copy. */
void copies_list_stretches(const struct fresh_file *file, stretches *out);
/* Appends the copies in one file, from all that clones_find gave. */
void copies_find(const struct fresh_file *file, const clones *all, copies *out);

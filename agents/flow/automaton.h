/* A regular expression as a position automaton: one state for each character or class that it
 * spells out. It accepts all that the pattern does, and may accept more, since it leaves out
 * lookarounds and counts. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"

#define ASCII 128
#define MAX_PATTERN_BYTES (4 * KIB)
/* The last state stands for all later ones too. */
#define MAX_STATES 128
#define MAX_REFUSALS 16

typedef unsigned __int128 characters, states;
#define BIT_OF(n) ((unsigned __int128)1 << (n))

/* The lowest member of a set that is not empty. */
static inline int first_of(unsigned __int128 set)
{
	return (uint64_t)set ? __builtin_ctzll((uint64_t)set)
			     : 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

#define each_member(member, set)                                                  \
	for (unsigned __int128 member##_rest = (set), member = 0;                 \
	     member##_rest && (member = (unsigned)first_of(member##_rest), true); \
	     member##_rest &= member##_rest - 1)

/* State 0 is the start, and reads nothing. */
struct automaton {
	unsigned count;
	characters reads[MAX_STATES]; /* on the way into each state */
	states next[MAX_STATES];
	states twice[MAX_STATES];  /* those of `next` that there are two ways to, as in (a+)+ */
	states captured, repeated; /* inside a capturing group; inside a repeat with no bound */
	bool starts, ends;         /* is anchored there */
	/* Negative lookaheads at the start. They point into the pattern. */
	struct {
		const char *text;
		size_t len;
	} refusals[MAX_REFUSALS];
	size_t refusal_count;
};

/* With `lines`, ^ and $ match at every line. */
void automaton_read(struct automaton *automaton, const char *pattern, bool lines);

DEFINE_CLEANUP(pcre2_code *, pcre2_code_free)
DEFINE_CLEANUP(pcre2_match_data *, pcre2_match_data_free)
DEFINE_CLEANUP(pcre2_match_context *, pcre2_match_context_free)

/* For what the automaton cannot tell. NULL for what PCRE2 cannot read. */
pcre2_code *pattern_compile(const char *pattern, size_t len, uint32_t options);

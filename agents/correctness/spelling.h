/* Whether a name is a slip for another. */
#pragma once
#include "agents/correctness/check.h"

/* Set `name`, offer candidates, and read the nearest, if any is near. */
struct spelling {
	const char *name;
	const char *nearest;
	size_t distance; /* 0 when only case and underscores differ */
	struct source *source;
	const struct form *form; /* where the nearest is defined, or NULL */
};

void spelling_offer(struct spelling *spelling, const char *name, struct source *source,
		    const struct form *form);
void spelling_offer_words(struct spelling *spelling, const char *words);
void spelling_offer_region(struct spelling *spelling, struct source *source,
			   const struct region *region);
/* The members of a class and its ancestors, or the names of a module. */
void spelling_offer_members(struct spelling *spelling, struct symbol owner);

/* Whether the two differ only in case and in inner underscores. */
bool spelt_alike(const char *a, const char *b);
/* How often the file holds the word. */
size_t count_word(struct inspection *in, const char *word);
/* Whether no other file of the family holds the word. It may scan the tree. */
bool word_is_only_in(struct source *source, const char *word);
/* Whether the name must be a slip for the nearest, though a library might define anything: what
 * differs is no usual ending, and is a word nowhere else in the repository. */
bool spelling_is_slip(const struct spelling *spelling, struct source *source);

/* Whether the nearest only keeps or passes on what the name gives, as in `self.menubar =
 * self.menuBar()`. */
bool spelling_is_kept_as_nearest(struct inspection *in, const struct spelling *spelling);

/* Adds the nearest to a finding about `form`, as a question, as evidence and as a suggestion. */
void bug_spell(struct inspection *in, struct finding *bug, const struct form *form,
	       const struct spelling *spelling);

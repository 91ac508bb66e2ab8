/* Finds, without parsing, the unchanged files whose input may flow into changed functions. */
#pragma once
#include "agents/flow/link.h"

struct callers {
	struct project *project;
	struct map modules;   /* the words by which other files name the changed ones */
	struct map functions; /* the changed functions and classes */
	struct map touched;   /* those of them that the change edits */
	struct map visited, next;
	bool deep, any_caller;
	bool cut; /* some that name an edited function and read requests were left out */
	const char *first_change;
	strings found; /* those most likely to bring request data come first */
	strings unlikely;
};

/* Adds the word by which other files name this one. */
void add_module_word(struct map *words, const char *path);
/* Call it right after analysing the file. `reaches_sink` widens the search to callers of callers,
 * and `returns_input` to callers that read no input themselves. */
void callers_note_change(struct callers *callers, const char *path, bool reaches_sink,
			 bool returns_input);
MUST_CHECK int callers_find(struct callers *callers, struct error *err);
void callers_release(struct callers *callers);
#define auto_callers __attribute__((cleanup(callers_release)))

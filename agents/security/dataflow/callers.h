/* Finds, without parsing, the unchanged files whose input may flow into changed functions. */
#pragma once
#include "agents/flow/project.h"

struct callers {
	struct project *project;
	struct map modules;   /* the words by which other files name the changed ones */
	struct map functions; /* the changed functions and classes */
	struct map visited, next;
	bool deep, any_caller;
	strings found;
};

/* Call it right after analysing the file. `reaches_sink` widens the search to callers of callers,
 * and `returns_input` to callers that read no input themselves. */
void callers_note_change(struct callers *callers, const char *path, bool reaches_sink,
			 bool returns_input);
MUST_CHECK int callers_find(struct callers *callers, struct error *err);
void callers_release(struct callers *callers);
#define auto_callers __attribute__((cleanup(callers_release)))

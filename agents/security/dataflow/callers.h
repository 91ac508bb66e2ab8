/* Finds the unchanged files whose input may flow into changed code, or out of it. */
#pragma once
#include "agents/code/dependents.h"
#include "agents/flow/link.h"

struct callers {
	struct project *project;
	struct callees callees; /* what the change edits, and what depends on that in its file */
	const char *first_change;
	struct map given_input;
	sources found; /* by path */
	bool cut;      /* by the limit on files */
};

/* With `returns_input`, callers count even if they read no input themselves. */
void callers_note_change(struct callers *callers, struct source *file, const dependents *parts,
			 bool returns_input);
void callers_find(struct callers *callers);
/* Whether the file calls something that returns request data. */
bool callers_get_input(const struct callers *callers, const struct source *file);
void callers_release(struct callers *callers);
#define auto_callers __attribute__((cleanup(callers_release)))

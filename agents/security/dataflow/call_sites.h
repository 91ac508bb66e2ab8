/* What a file passes to each name that it calls. Kept apart from its form, so that a search that
 * comes back to the file many times reads it once. */
#pragma once
#include "agents/code/callers.h"
#include "agents/flow/rules.h"
#include "agents/syntax/form.h"

/* One bit for each position among a call's arguments. */
typedef callee_marks positions;
#define EVERY_POSITION UINT32_MAX

/* One argument that is no literal, or one more name for the callee. */
struct call_site {
	const struct call_site *next; /* with the same callee, in the order of the file */
	const char *alias;            /* the new name, or NULL for an argument */
	/* The outermost function around it, or the name under which an alias is exported. */
	const char *class, *function;
	positions at;
	positions from; /* the parameters of that function that it may be made from */
};

/* Visits each callee's name once. An argument that is made from no parameter counts only with
 * `every_argument`. The arena owns the sites, and the names are interned. */
void call_sites_find(struct source *file, struct rules *rules, bool every_argument,
		     struct arena *arena,
		     void (*visit)(const char *callee, const struct call_site *sites,
				   void *context),
		     void *context);
/* Those that a parameter in the file takes. */
positions parameter_positions(struct source *file, const struct form *parameter);

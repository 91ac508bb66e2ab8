/* Keeps the changed code whose safety is still open, so that no limit on work lets it pass. */
#pragma once
#include "agents/flow/flow.h"
#include "agents/security/dataflow/chains.h"
#include "agents/security/dataflow/exposures.h"

/* A sink that a changed function's parameter reaches, so that its callers decide. */
struct open_sink {
	const char *key, *way; /* interned; see exposure_key for the second */
	struct source *file;   /* of the function */
	const char *symbol;
	callee_marks positions;
	bool on_change; /* the way from the parameter, and not only the function */
};

struct undecided {
	struct chains chains;
	/* The changed file that is being analysed, and what depends on its edits. */
	struct source *edited_file;
	dependents edited;
	VEC(struct open_sink) sinks;
	bool started;       /* the chains */
	struct map decided; /* by key */
	const char *entry;  /* the file that is being analysed */
	/* For each entry, a map of the functions that input was not followed into. */
	struct map unfollowed;
};

/* For each hit of the head. */
void undecided_note(struct undecided *undecided, const struct hit *hit);
/* Starts one at each of those sinks, unless whatever reaches it reached it in the base too. */
void undecided_start_chains(struct undecided *undecided, const struct exposures *head,
			    const struct exposures *base);
/* Whether a limit cut a way to those sinks as this file was analysed. If so that is forgotten, and
 * the file must be analysed again. */
bool undecided_retries(struct undecided *undecided, const char *path);
/* Makes the review incomplete if a limit kept a way to one of those sinks from being followed. */
void undecided_report(struct undecided *undecided, bool callers_left);
void undecided_release(struct undecided *undecided);

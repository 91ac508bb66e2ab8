/* Follows calls backwards, by name, from the changed functions whose parameters reach a sink. */
#pragma once
#include "agents/flow/link.h"
#include "agents/security/dataflow/call_sites.h"

struct chains {
	struct project *project;
	struct map
		reached; /* "PATH\nNAME" and "NAME" of the functions that may lead to such a sink */
	struct callees targets;  /* for the next search, with their dangerous positions */
	struct callees searched; /* by the last one */
	struct arena arena;
	struct map listed; /* the paths of the calling files */
	struct map read;   /* the paths of all files whose calls are known */
	struct map calls;  /* of those files, by the name that they call */
	bool cut;          /* by the limit on files */
};

/* `symbol` is as in "Class.method", or "" for a file's anonymous export. */
void chains_start(struct chains *chains, struct source *file, const char *symbol,
		  callee_marks dangerous);
bool chains_go_on(const struct chains *chains);
/* Goes one call further back. Appends each calling file that may read a request, once. */
void chains_extend(struct chains *chains, sources *found);
void chains_release(struct chains *chains);

/* Follows calls backwards, by name, from the changed functions whose parameters reach a sink. */
#pragma once
#include "agents/flow/link.h"

struct chains {
	struct project *project;
	struct map reached; /* the names of functions that may lead to such a sink */
	/* Those of the next search: names that tell by themselves, and names that do only beside
	 * their owner's. */
	struct map distinct, common, owners, folders;
	struct map listed;
	size_t files_parsed;
	bool cut; /* by the limit on files */
};

/* `symbol` is as in "Class.method", or "" for a file's anonymous export. */
void chains_add(struct chains *chains, const char *path, const char *symbol);
bool chains_go_on(const struct chains *chains);
/* Goes one call further back. Adds each calling file that may read a request to `found`, once. */
MUST_CHECK int chains_extend(struct chains *chains, strings *found, struct error *err);
void chains_release(struct chains *chains);

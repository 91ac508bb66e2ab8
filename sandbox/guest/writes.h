/* Notes what commands write outside the work tree, at any depth. The kernel names each new folder
 * before anything in it, so nothing is missed for being quick or cleaned up. */
#pragma once
#include "base/map.h"
#include "base/wire/policy.h"

struct writes {
	int watcher;        /* or -1; call writes_collect when it polls readable */
	struct map folders; /* the path of each that is watched, by its file handle */
	json_t *written,
		*left; /* sets of paths: anywhere else, and in the shared temporary folders */
};

#define WRITES_INIT ((struct writes){.watcher = -1})

/* Call it before the scratch space is renewed. */
void writes_stop(struct writes *writes);
/* On a new scratch space, in which no command has run. */
MUST_CHECK int writes_watch(struct writes *writes, const struct policy *policy, struct error *err);
/* Says whether there was anything. */
bool writes_collect(struct writes *writes);
/* Moves what was noted into `result`, as the arrays "written" and "left_behind". */
void writes_report(struct writes *writes, json_t *result);

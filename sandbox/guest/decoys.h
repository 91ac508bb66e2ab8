/* Worthless files where credentials usually are, and a watch on each. The
 * watch is the supervisor's, so a command can neither see nor undo what it has noted. */
#pragma once
#include "base/json.h"
#include "base/vec.h"

struct decoys {
	int watcher; /* or -1; call decoys_collect when it polls readable */
	json_t *read;
	VEC(struct decoy_watch {
		int id;
		char *path;
	})
	watches;
};

#define DECOYS_INIT ((struct decoys){.watcher = -1})

/* Into a new scratch space, in which no command has run. */
MUST_CHECK int decoys_plant(struct decoys *decoys, struct error *err);
/* Says whether there was anything. */
bool decoys_collect(struct decoys *decoys);
/* Moves what was noted into `result`, as the array "decoys_read". */
void decoys_report(struct decoys *decoys, json_t *result);

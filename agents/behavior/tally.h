/* How far a run of tests got, by its runner's own account. */
#pragma once
#include <stdint.h>

#include "base/buf.h"

struct tally {
	int64_t ran;    /* passed or failed; 0 also when the runner is not one that we know */
	bool none_ran;  /* the runner says so */
	bool cut_short; /* it began what it did not finish */
};

struct tally tally_from_log(const struct buf *log);

/* What the ledger amounts to, and the check that says so. */
#pragma once
#include "server/review/publish/posting.h"

struct tally {
	size_t open;
	size_t by_severity[SEVERITY_CRITICAL + 1];
	size_t severe; /* open, and would gate */
};

struct tally verdict_tally(const struct posting *posting);
/* One line of our own plain text about the last result, such as "2 findings (1 high, 1 low)". */
void verdict_write_headline(struct buf *out, const struct posting *posting);
/* What gating makes of the last result, in a Markdown paragraph; nothing while gating is off. */
void verdict_write_gate(struct buf *out, const struct posting *posting);

/* Sets the check on the newest commit that we took up, or on `commit` when that is overridden. */
MUST_CHECK int check_update(struct posting *posting, const char *commit, struct error *err);
/* Puts the check that `commit` has earned on `queued`. */
MUST_CHECK int check_copy(struct posting *posting, const char *commit, const char *queued,
			  struct error *err);

/* What the ledger amounts to. */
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

/* Whether `commit` was reviewed to the end, for the present target branch. */
bool verdict_has_result(const struct posting *posting, const char *commit);
/* The state of the commit's check, were it in this pull request alone. Appends the check's title.
 */
enum forge_check_state verdict_judge(const struct posting *posting, const char *commit,
				     struct buf *title);

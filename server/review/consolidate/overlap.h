/* Two agents can see one fault: one at a changed definition, with the uses as its evidence, and one
 * at each use. The catalogue's `overlaps` names the first rule in the entry of the second.
 * Two rules that see one fault on one line are named in the same way. */
#pragma once
#include "server/review/consolidate/identity.h"

/* Keeps the findings at the uses if the change wrote them all, and otherwise the other. */
void overlap_drop(struct report *report, const struct changeset *set);

/* Which findings a change introduced, and the names by which they are known from push to push.
 *
 * A finding's anchor is its enclosing symbol and normalised tokens, with no line. A head finding is
 * dropped when a base finding with the same rule and tokens, and at least its severity, accounts
 * for it, one for one. They are paired first by the line as the diff maps it, then by file and
 * symbol. What is left pairs as moved code, only if the change removed the one and added the other.
 *
 * A fingerprint is the SHA-256, cut to 128 bits, of the rule, the anchor, the file's earliest path
 * through the change's renames, and which occurrence it is among the new ones. */
#pragma once
#include "base/pack/changeset.h"
#include "server/review/report.h"

/* 32 hex digits for a NULL-terminated list of strings. The caller frees it. Fingerprints are stored
 * and posted, so what goes into them must never change. */
char *identity_digest(const char *const *parts);

/* Given the findings of every side, leaves one of each that the base does not account for, in the
 * order of their paths and lines, with fingerprints. */
void identity_keep_new(struct report *report, const struct changeset *set);

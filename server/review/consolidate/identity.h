/* Which findings a change introduced, and the names by which they are known from push to push. */
#pragma once
#include "base/pack/changeset.h"
#include "server/review/report.h"

/* 32 hex digits for a NULL-terminated list of strings. The caller frees it. Fingerprints are stored
 * and posted, so what goes into them must never change. */
char *identity_digest(const char *const *parts);

/* Given the findings of every side, leaves one of each that the base does not account for, in the
 * order of their paths and lines, with fingerprints. */
void identity_keep_new(struct report *report, const struct changeset *set);

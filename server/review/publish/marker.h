/* The hidden first line by which we know our own posts. Anyone can copy one, so it counts only at
 * the very start of a comment that we wrote, where quoted text can never stand. */
#pragma once
#include "base/buf.h"
#include "server/forge/forge.h"

#define MARKER_SUMMARY "summary"
#define MARKER_REVIEW "review"   /* with the commit */
#define MARKER_FINDING "finding" /* with the fingerprint */
#define MARKER_REPLY "reply"     /* with the id of the command's comment */

/* `key` is ours, or NULL. */
void marker_write(struct buf *out, const char *kind, const char *key);
/* The marker's key ("" when it has none), which the caller frees; NULL unless the comment is ours
 * and of that kind. */
char *marker_key(const struct forge_comment *comment, const char *kind);
bool marker_matches(const struct forge_comment *comment, const char *kind, const char *key);
/* What follows a marked comment's first line. */
const char *marker_skip(const char *body);

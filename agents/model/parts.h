/* Splits a change into parts, one for each conversation. Files that belong together share a part.
 */
#pragma once
#include "agents/model/diff.h"

struct part {
	diff_pieces pieces;
	size_t bytes;
};
typedef VEC(struct part) parts;

/* Source comes first and deleted files last, so that a spent budget costs the least. */
void parts_split(parts *out, struct session *session, size_t max_bytes);
void parts_release(parts *all);
#define auto_parts __attribute__((cleanup(parts_release)))

void part_show(struct buf *out, const struct part *part);
bool part_has_path(const struct part *part, const char *path);

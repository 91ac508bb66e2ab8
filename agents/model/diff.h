/* The diff as the model sees it: each line with its sign and, unless it was removed, its number in
 * the head. Ignored files are never shown. */
#pragma once
#include "agents/model/session.h"

struct diff_part {
	char *text;
	strings paths;
	strings cut; /* those with an added line that was too long to show whole */
};
typedef VEC(struct diff_part) diff_parts;

/* Appends the diff in parts of about `max_bytes`, splitting a file where it must. */
void split_diff(diff_parts *parts, struct session *session, size_t max_bytes);
void diff_parts_release(diff_parts *parts);
#define auto_diff_parts __attribute__((cleanup(diff_parts_release)))

/* Both write whole lines until the buffer is full. The first keeps to a range of the head's lines,
 * and is false for a file that is unchanged, ignored or not text. */
bool show_diff(struct buf *out, struct session *session, const char *path, int64_t first,
	       int64_t last);
void show_changed_files(struct buf *out, struct job *job);

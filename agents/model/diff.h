/* The diff as the model sees it: each line with its sign and, unless it was removed, its number in
 * the head. Ignored files are never shown. */
#pragma once
#include "agents/model/session.h"

typedef VEC(uint32_t) line_numbers;

/* One file's diff, or as much of it as a part of the diff holds. */
struct diff_piece {
	const struct change *change;
	char *text;
	line_numbers shown, changed; /* of the head; a removal is at the line that follows it */
	bool cut;                    /* an added line was too long to show whole */
};
typedef VEC(struct diff_piece) diff_pieces;

/* Appends a file's diff in pieces of at most about `max_bytes`. It leaves out what the model read
 * before the last push. */
void diff_split(diff_pieces *pieces, struct session *session, const struct change *change,
		size_t max_bytes);
void diff_pieces_release(diff_pieces *pieces);

/* Both write whole lines until the buffer is full. The first keeps to a range of the head's lines,
 * and is false for a file that is unchanged, ignored or not text. */
bool show_diff(struct buf *out, struct session *session, const char *path, int64_t first,
	       int64_t last);
void show_changed_files(struct buf *out, struct job *job);

/* The repository as the model sees it. Ignored files are never shown. */
#pragma once
#include "agents/job/job.h"

#define MAX_SHOWN_LINE_BYTES 400

/* Owns `text`, which the lines point into. */
struct lines {
	char *text;
	VEC(const char *) each;
};

/* False, with no lines, for a file that is absent, ignored or not text. */
bool lines_read(struct lines *out, struct job *job, enum tree tree, const char *path);
/* Counts from 1; "" beyond the end. */
const char *lines_at(const struct lines *lines, int64_t number);
void lines_release(struct lines *lines);
#define auto_lines __attribute__((cleanup(lines_release)))

/* Appends the line with each lone CR marked. False when it was cut for its length. */
bool line_as_shown(struct buf *out, const char *line);

/* Each of these writes whole lines until the buffer is full. The first returns as above. */
bool show_line(struct buf *out, const char *label, const char *line);
void show_lines(struct buf *out, const struct lines *lines, int64_t first, int64_t last);
void show_matches(struct buf *out, struct job *job, const char *text, bool as_word);

/* Whether `word` is in `text`, and not as a part of a longer name. */
bool has_word(const char *text, const char *word);
/* The last characters of valid UTF-8 that fit, borrowed. */
const char *text_end(const char *text, size_t max_bytes);

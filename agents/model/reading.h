/* The repository as the model sees it. Ignored files are never shown, and secrets are masked. */
#pragma once
#include "agents/model/session.h"

#define MAX_SHOWN_LINE_BYTES 400

/* Owns both texts, which are as long as each other. The lines point into the masked one. */
struct lines {
	char *raw, *masked;
	VEC(const char *) each;
};

/* False, with no lines, for a file that is absent, ignored or not text. */
bool lines_read(struct lines *out, struct session *session, enum tree tree, const char *path);
/* Counts from 1; "" beyond the end. */
const char *lines_at(const struct lines *lines, int64_t number);
/* The same with its secrets, for the caller to free. It is not for the model. */
char *lines_raw_at(const struct lines *lines, int64_t number);
void lines_release(struct lines *lines);
#define auto_lines __attribute__((cleanup(lines_release)))

/* Each of these writes whole lines until the buffer is full. The first is false when the line was
 * cut for its length. */
bool show_line(struct buf *out, const char *label, const char *line);
void show_lines(struct buf *out, const struct lines *lines, int64_t first, int64_t last);
void show_matches(struct buf *out, struct session *session, const char *text, bool as_word);

/* Appends as much of the text as `max_bytes` allows, and says so if that is not all. */
void show_start(struct buf *out, const char *text, size_t max_bytes);
/* Sets `key` to as much of `text` as `max_bytes` allows, trimmed, unless it is blank. */
void set_shortened(json_t *record, const char *key, const char *text, size_t max_bytes);
/* Whether `word` is in `text`, and not as a part of a longer name. */
bool has_word(const char *text, const char *word);
/* The last characters of valid UTF-8 that fit, borrowed. */
const char *text_end(const char *text, size_t max_bytes);

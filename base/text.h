/* Small operations on strings and paths. The caller frees each `char *` result. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* The position of `text` among `names`, or -1. */
int text_index(const char *text, const char *const *names, size_t count);
/* 1 to 64 letters, digits, '.', '_' and '-', starting with a letter or digit: safe in a path. */
bool text_is_name(const char *text);
/* Accepts only a whole decimal number. */
bool text_to_int(const char *text, int64_t *out);
/* Edits that turn one into the other, a swap of neighbours counting as one. */
size_t text_distance(const char *a, const char *b);

char *hex_encode(const void *data, size_t len);
/* Accepts exactly 2 * `len` digits. */
bool hex_decode(const char *hex, void *out, size_t len);
void random_bytes(void *out, size_t len);
char *random_hex(size_t bytes);

/* Decodes one character and returns its length, or 0 when the bytes are not UTF-8. */
size_t utf8_decode(const char *text, size_t len, uint32_t *character);
bool utf8_is_valid(const char *text, size_t len);
/* The longest prefix of at most `max` bytes that ends on a character boundary. */
size_t utf8_prefix(const char *text, size_t len, size_t max);
/* Copies text, with each NUL or invalid byte replaced by U+FFFD. */
char *utf8_clean(const char *text, size_t len);
/* Appends one line's worth for a terminal or log: controls, invalid bytes and bidirectional or
 * invisible characters become escapes. Tabs stay. */
void buf_add_printable(struct buf *buf, const char *text, size_t len);
char *text_printable(const char *text);

/* The last component, borrowed. */
const char *path_name(const char *path);
/* All before the last slash; "" when there is none. */
char *path_parent(const char *path);
/* Matches as gitignore does: `*`, `?` and `[a-z]` stay within a component and `**` crosses them; a
 * pattern with no inner slash matches at any depth; a matching folder covers what it holds. */
bool path_matches(const char *pattern, const char *path);
/* The same wildcards, against the whole of `text`. */
bool glob_matches(const char *pattern, const char *text);

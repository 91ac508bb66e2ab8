/* Conveniences over jansson. A `path` is keys joined by dots, as in "head.sha". Getters accept
 * NULL, lend their results, and give NULL, 0 or false for what is absent or of another type. */
#pragma once
#include <jansson.h>
#include <stdint.h>

#include "base/buf.h"

#define auto_json __attribute__((cleanup(json_decrefp)))

/* `item` is each element of an array in turn; anything else has none. */
#define json_each(item, array)                                               \
	for (size_t item##_index = 0; item##_index < json_array_size(array); \
	     item##_index = SIZE_MAX)                                        \
		for (json_t * item; (item = json_array_get(array, item##_index)); item##_index++)

json_t *json_at(const json_t *root, const char *path);
const char *json_text(const json_t *root, const char *path);
const char *json_text_or(const json_t *root, const char *path, const char *fallback);
int64_t json_int(const json_t *root, const char *path);
bool json_flag(const json_t *root, const char *path);
bool json_contains_text(const json_t *array, const char *text);
/* The last pattern that matches, as path_matches does, decides; one that starts with `!` says no.
 */
bool json_matches_path(const json_t *patterns, const char *path);

/* A new string from any bytes, with invalid UTF-8 replaced; JSON's null for NULL. */
json_t *json_clean_string(const char *text);
/* These skip nothing: a NULL `text` sets null. */
void json_set_text(json_t *object, const char *key, const char *text);
void json_set_int(json_t *object, const char *key, int64_t value);
void json_set_flag(json_t *object, const char *key, bool value);

/* Parses an object or array, refusing repeated keys. The caller owns *out. */
MUST_CHECK int json_parse(json_t **out, const char *text, size_t len, struct error *err);
/* Appends the compact form. */
void buf_add_json(struct buf *buf, const json_t *value);

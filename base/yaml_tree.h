/* A YAML document as a tree that remembers its lines. The reader takes a BOM, CRLF, UTF-16, aliases
 * and merge keys, and bounds depth and the size that aliases expand to. */
#pragma once
#include "base/arena.h"
#include "base/buf.h"

enum yaml_kind {
	YAML_KIND_NULL,
	YAML_KIND_SCALAR,
	YAML_KIND_LIST,
	YAML_KIND_MAP
};

struct yaml_value {
	enum yaml_kind kind;
	uint32_t line, end_line; /* from 1 */
	const char *text;        /* a scalar's, else NULL */
	bool quoted;             /* a scalar that is not in the plain style */
	const char *key;         /* within a map, else NULL */
	uint32_t key_line;
	struct yaml_value *items; /* of a list or a map, in order */
	size_t count;
};

/* Parses a file of one document, which `arena` then owns; an empty file is a null. Errors start
 * with "NAME:LINE: ". A repeated key is an error. */
MUST_CHECK int yaml_tree_parse(const struct yaml_value **out, struct arena *arena, const char *name,
			       const char *text, size_t len, struct error *err);
/* The same for any number of documents, given as a list, and keeping repeated keys. */
MUST_CHECK int yaml_tree_parse_all(const struct yaml_value **out, struct arena *arena,
				   const char *name, const char *text, size_t len,
				   struct error *err);

/* These accept NULL, and give NULL for what is absent or of another kind. */
const struct yaml_value *yaml_get(const struct yaml_value *map, const char *key);
const char *yaml_text(const struct yaml_value *map, const char *key);

/* `item` is each item of a list or a map in turn. Accepts NULL. */
#define yaml_each(item, value)                                                \
	for (const struct yaml_value *item = (value) ? (value)->items : NULL; \
	     item && item < (value)->items + (value)->count; item++)

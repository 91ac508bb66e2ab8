/* Turns YAML into JSON as a JSON Schema directs, with errors that a person can act on.
 *
 * It knows type, enum, minimum, maximum, minLength, maxLength, pattern, minItems, maxItems, items,
 * properties, required, additionalProperties, anyOf, default, and the formats "path", "secret",
 * "pattern" and "signed-pattern" (which may start with `!`). It is lenient where the meaning is
 * plain: a scalar for a list, `yes` for true, an empty value for an absent one. */
#pragma once
#include "base/json.h"
#include "base/vec.h"
#include "base/yaml_tree.h"

struct checker {
	const char *file;   /* for messages */
	const char *folder; /* that relative paths start from, or NULL to leave them */
	/* If set, a key or an item that is wrong is left out, and its error appended here. */
	strings *problems;
};

/* The caller owns *out, which has no defaults yet. */
MUST_CHECK int checker_convert(json_t **out, const struct checker *checker, const json_t *schema,
			       const struct yaml_value *document, struct error *err);
void checker_fill_defaults(const struct checker *checker, const json_t *schema, json_t *value);

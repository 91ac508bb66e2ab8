/* Interned names and dotted paths. Both last as long as the process, and compare by address. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buf.h"

const char *name_of(const char *text);
const char *name_of_bytes(const char *text, size_t len);
/* Interns a literal once for each place of use. */
#define NAME(literal)                                       \
	({                                                  \
		static const char *name_;                   \
		name_ ? name_ : (name_ = name_of(literal)); \
	})

/* Whether `text` fits `pattern`, in which `*` stands for any text. Ignores case. */
bool wildcard_matches(const char *pattern, const char *text);
/* A bit for each pair of neighbouring characters. A text has all those of a pattern that it fits.
 */
uint64_t wildcard_pairs(const char *text);
/* Whether a word of a camelCase, snake_case or spaced name is in `words`; an entry such as
 * "api-key" stands for two words in a row. */
bool name_has_word(const char *name, const char *words);

/* How a value was reached, as in flask.request.args.get; calls leave no mark. The root "?" stands
 * for an unknown owner. */
struct path {
	const struct path *parent;
	const char *name;
	unsigned depth;
	/* Caches for rules_matching and rules_is_carrier, with the ids of their rules. */
	unsigned matched_for, judged_for;
	bool is_carrier, is_empty_carrier;
	const struct rule *const *matches;
	const char *symbol; /* a cache of "PARENT.NAME", interned */
};

/* A NULL parent makes a root. A path that grows too long forgets its beginning. */
const struct path *path_child(const struct path *parent, const char *name);
/* "?.name" */
const struct path *path_unowned(const char *name);
/* Splits at dots, slashes, colons and backslashes. */
const struct path *path_parse(const char *text);
const struct path *path_root(const struct path *path);
/* The last `count` names, without "?". */
void buf_add_path(struct buf *buf, const struct path *path, unsigned count);

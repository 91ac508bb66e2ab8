/* Telling a generated value from one that a person made up. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Part of a text. */
struct slice {
	const char *data;
	size_t len;
};

/* `words` is NULL-terminated and in lower case; the comparison ignores case. */
bool slice_mentions(struct slice text, const char *const *words);
bool slice_is_one_of(struct slice text, const char *const *words);

/* Says that it is an example, or is mostly repeats and sequences. */
bool value_is_placeholder(struct slice value);
/* Stands for a value kept elsewhere: a template, a path, a URL, a hash or ciphertext. */
bool value_is_reference(struct slice value);
/* Has the variety of random text, and is not mostly words. */
bool value_looks_random(struct slice value);
/* How many of lower case, capitals, digits and other characters it has. */
int value_classes(struct slice value);
bool value_has_digit(struct slice value);

/* Tells quickly that a text lacks a word, for a text that is asked for many. */
#pragma once
#include <stdbool.h>

#include "base/arena.h"

struct word_filter;

/* Takes about a bit for each byte of the text. */
const struct word_filter *word_filter_new(struct arena *arena, const char *text);
/* Seldom true unless the text holds every word of `name`. */
bool word_filter_admits(const struct word_filter *filter, const char *name, size_t len);

/* Short lists written as one string of words separated by spaces, as the language tables are. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* A NULL list is empty, and a form that has no name is in none. */
bool words_contain_n(const char *words, const char *word, size_t len);
bool words_contain(const char *words, const char *word);
/* Steps through a list: gives the next word's length, with *word at its start, or 0 at the end. */
size_t words_next(const char **cursor, const char **word);
/* Whether one of the words matches: the path if it has a slash, as in gitignore, else its name. */
bool words_match_path(const char *patterns, const char *path);

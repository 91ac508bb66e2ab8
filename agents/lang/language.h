/* The languages that agents read, and how a file's language is recognised. */
#pragma once
#include "agents/syntax/language.h"

extern const struct language *const languages[LANGUAGE_COUNT];

/* Formats that are lexed as the language that has the same comments and strings. */
#define LEXING_OF_GRAPHQL (&language_python)
#define LEXING_OF_PROTOBUF (&language_c)

/* These give NULL when there is no such language. */
const struct language *language_named(const char *name);
/* By name alone, so a ".h" file is C. */
const struct language *language_of_path(const char *path);
/* Also reads a shebang, and tells a C++ header from a C one. */
const struct language *language_detect(const char *path, const char *text, size_t len);

/* The name of a programming language that no agent reads, such as "Swift", or NULL. */
const char *language_unsupported(const char *path, const char *text, size_t len);

/* The languages that agents read, and how a file's language is recognised. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum language_id {
	LANGUAGE_PYTHON,
	LANGUAGE_JAVASCRIPT,
	LANGUAGE_TYPESCRIPT,
	LANGUAGE_TSX,
	LANGUAGE_GO,
	LANGUAGE_JAVA,
	LANGUAGE_C,
	LANGUAGE_CPP,
	LANGUAGE_RUST,
	LANGUAGE_RUBY,
	LANGUAGE_PHP,
	LANGUAGE_COUNT,
};

/* Languages whose files can import each other. */
enum family {
	FAMILY_PYTHON,
	FAMILY_JAVASCRIPT, /* with TypeScript and TSX */
	FAMILY_GO,
	FAMILY_JAVA,
	FAMILY_C, /* with C++ */
	FAMILY_RUST,
	FAMILY_RUBY,
	FAMILY_PHP,
	FAMILY_COUNT,
};

/* The lists are words separated by spaces; see words_contain. */
struct language {
	enum language_id id;
	enum family family;
	const char *name; /* "python", "javascript", "typescript", "tsx", "go", "java", "c", ... */
	const struct TSLanguage *(*grammar)(void);
	const char *extensions;
	const char *file_names;
	const char *interpreters;
	const char *scopes; /* the node types that name an enclosing symbol */
};

extern const struct language languages[LANGUAGE_COUNT];

/* These give NULL when there is no such language. */
const struct language *language_named(const char *name);
/* By name alone, so a ".h" file is C. */
const struct language *language_of_path(const char *path);
/* Also reads a shebang, and tells a C++ header from a C one. */
const struct language *language_detect(const char *path, const char *text, size_t len);

/* The name of a programming language that no agent reads, such as "Kotlin", or NULL. */
const char *language_unsupported(const char *path, const char *text, size_t len);

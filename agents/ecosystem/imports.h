/* What a file imports, read from its tokens, and where each import leads. */
#pragma once
#include "agents/lang/source.h"

enum import_flag {
	IMPORT_TYPE_ONLY = 1 << 0,
	IMPORT_DEFERRED = 1 << 1, /* runs after the module has loaded, if ever */
	IMPORT_OPTIONAL = 1 << 2, /* under a condition, or with its failure caught */
	IMPORT_REEXPORT = 1 << 3,
	IMPORT_WILDCARD = 1 << 4,
	IMPORT_SYSTEM = 1 << 5,    /* #include <...> */
	IMPORT_BY_FILE = 1 << 6,   /* require_relative, PHP's require and Rust's `mod name;` */
	IMPORT_INLINE = 1 << 7,    /* a qualified path within an expression */
	IMPORT_MEMBER = 1 << 8,    /* `import static`, `use function` and `use const` */
	IMPORT_FOR_TESTS = 1 << 9, /* under #[cfg(test)] */
	IMPORT_COMMONJS = 1 << 10,
};

enum destination_kind {
	DESTINATION_PENDING,
	DESTINATION_UNKNOWN,
	DESTINATION_INTERNAL,
	DESTINATION_STANDARD,
	DESTINATION_EXTERNAL,
	DESTINATION_MISSING, /* it would be in the repository, and is not */
};

struct destination {
	enum destination_kind kind;
	struct source *file;     /* when internal; for a whole package, one of its files */
	bool is_module;          /* the import's name turned out to be the file itself */
	bool is_folder;          /* it brings in each file of that file's folder */
	bool is_partial;         /* the path goes on inside the file */
	const char *package;     /* as imports spell it, when it comes from another package */
	const char *real_module; /* when the package is installed under another name */
	const char *folder; /* that the module names, if others may lie in it; even with no file */
	const char *expected; /* when missing: the path, which may lack its extension */
};

/* One for each name that a statement brings in. */
struct import {
	const char *module; /* as written */
	const char *name;   /* what it takes from the module, or NULL for the whole */
	const char *local;  /* the name that it binds, or NULL when none or unknown */
	unsigned flags;
	uint32_t line;                  /* of the name */
	uint32_t first_line, last_line; /* of the statement */
	uint32_t start, end;            /* the statement's bytes */
	struct destination destination; /* read it through import_destination */
};

struct imports {
	struct import *items;
	size_t len, capacity;
};

/* Keeps neither the text nor the tokens unless they were already loaded. */
struct imports *source_imports(struct source *source);
/* The same during a scan, which has the text at hand. */
struct imports *source_imports_in(struct source *source, const char *text);

const struct destination *import_destination(struct source *importer, struct import *import);
/* The file that it leads to, or NULL. */
struct source *import_target(struct source *importer, struct import *import);
/* Where the import would lead from `path` in another view. */
struct destination import_resolve(struct view *view, enum family family, const char *path,
				  const struct import *import);
/* The module and the name as the language writes them, such as `os.path`. */
const char *import_spelling(struct source *importer, const struct import *import);
/* Whether a token of `importer` lies in an import statement. */
bool source_token_is_import(struct source *importer, const struct token *token);

/* What is known of the tools and frameworks that an ecosystem's projects use. Each has its own in
 * agents/ecosystem/NAME/tooling.c. File lists are for words_match_path, and the other texts are
 * patterns unless they are called words. Any may be NULL, and an array ends with a zeroed entry. */
#pragma once
#include <stdint.h>

#include "agents/syntax/language.h"
#include "base/vec.h"

#define QUOTED_WORD "[\"'](\\w+)[\"']"
#define QUOTED_NAME "[\"']([\\w.-]+)[\"']"

enum lint {
	LINT_UNUSED_IMPORT,
	LINT_DEBUGGER,
	LINT_COMMENTED_CODE,
	LINT_COMPLEXITY,
	LINT_COUNT,
};

#define BY_DEFAULT ""

struct known_linter {
	const char *commands, *extensions; /* words */
	const char *settings;              /* files, in a source's folder or one above */
	const char *checks[LINT_COUNT];    /* the words in its settings that turn each on */
};

/* A command in CI that runs what another file says. */
struct runner {
	const char *commands, *files; /* words */
};

struct named_route {
	const char *name; /* NULL for a statement that may give any names */
	uint32_t line, last_line;
	uint32_t outer_line; /* of the outermost block that lends it a part of its name */
};

typedef VEC(struct named_route) named_routes;

struct source;

/* How a framework names its routes. Each pattern captures the name. */
struct route_names {
	const char *files; /* that define them */
	const char *definition, *use;
	const char *endings; /* words that make a word of the name, if it is not one itself */
	/* In place of `definition`, where a name is not written out. The index owns the names. */
	void (*list)(struct source *file, named_routes *out);
};

struct migration_tool {
	const char *command; /* that writes a migration */

	const char *models, *model_mark;
	const char *table;      /* captures its name; it lasts until the next one */
	const char *stored_as;  /* in a table: captures the name that the database has for it */
	const char *not_stored; /* in a table that has no migrations */
	const char *shared;     /* in one that only lends its columns to others */
	const char *column;     /* captures its name and its definition */
	const char *shape;      /* captures the parts of a definition that the database sees */
	const char *style;      /* captures how it is written; shapes compare only within one */
	/* Where classes do not declare their columns: the models, what in them needs a column, and
	 * what supplies such a name in another way. */
	struct {
		const char *files, *table, *needs, *supplies;
	} implied;

	/* Where any class may be a model, and a generated file lists those that are. */
	struct {
		const char *files, *sources;
		const char *member; /* captures an entity's full name; or nothing, and a property */
		const char
			*declaration; /* captures a class; or nothing, attributes and a property */
		const char *space;    /* captures what comes before a class's name */
		const char *unmapped; /* a word among those attributes */
		const char *ignores;  /* captures a property that is not stored */
	} snapshots;

	const char *migrations, *migration_mark;
	const char *undo;      /* where the way back starts */
	const char *operation; /* captures the words that say what it does */
	const char *alters;    /* captures the table of the drops after it that name none */
	const char
		*drops; /* captures the table, and the column unless all goes; also of a rename */
	const char *revision; /* captures its name, if that is not its file's */
	const char *parents;  /* captures the text that names them */
	bool is_numbered;     /* or else the digits that start a file's name order it */
};

struct tooling {
	const struct known_linter *linters;
	const char *switched_off[LINT_COUNT]; /* in a linter's settings, whoever runs it */
	const struct runner *runners;
	const char *script_manifest; /* the name of a JSON file with `scripts` */
	const struct route_names *route_names;
	const struct migration_tool *migration_tools;
	const char *build_scripts; /* files that may make a module */
	const char *products;      /* files that a build leaves in dist/ */
};

extern const struct tooling *const toolings[FAMILY_COUNT];

/* By its name, for any ecosystem: it may make a module; it is what a build leaves in dist/. */
bool path_is_build_script(const char *path);
bool path_is_build_product(const char *path);

/* Visits each entry of one of those arrays, for every ecosystem; `first` is the member that no
 * entry lacks. `break` does not leave it. */
#define tooling_each(entry, array, first)                                \
	for (enum family family_ = 0; family_ < FAMILY_COUNT; family_++) \
		for (__auto_type entry = toolings[family_]->array; entry && entry->first; entry++)

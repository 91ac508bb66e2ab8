/* Reads models and migrations, as a `struct migration_tool` describes them. */
#pragma once
#include "agents/code/index.h"
#include "agents/ecosystem/tooling.h"
#include "agents/job/pattern.h"

struct column {
	struct source *file;
	const char *table, *stored_table, *name, *definition;
	uint32_t line, table_line;
	bool shared;
};

typedef VEC(struct column) columns;

/* These accept NULL. */
bool tool_owns_models(const struct migration_tool *tool, struct source *file);
bool tool_owns_migration(const struct migration_tool *tool, struct source *file);
/* Appends the columns that a file declares, or with `implied` those that it needs. */
void tool_read_columns(const struct migration_tool *tool, struct source *file, bool implied,
		       columns *out);
/* Appends the matches of `drops` on the way forward, each with its table. */
void tool_read_drops(const struct migration_tool *tool, struct source *migration, match_list *out);
/* The name that the database has for it. */
const char *column_stored_name(const struct column *column);
/* Whether the text has the word, and not only as a keyword argument such as `name=`. */
bool text_names(const char *text, size_t len, const char *name);
/* The length of the part of a migration that goes forward. */
size_t tool_forward_length(const struct migration_tool *tool, struct source *migration);
/* What the pattern captures, joined: equal for two texts that differ only elsewhere. */
const char *captures_joined(struct index *index, const char *pattern, const char *text, size_t len);
/* Such as the class OrderLine and the table order_lines. */
bool tables_match(const char *a, const char *b);

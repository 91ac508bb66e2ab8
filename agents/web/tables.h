/* What SQL in a project's files says of its tables. */
#pragma once
#include "agents/code/index.h"

struct table_column {
	struct source *source; /* NULL if the table is not declared */
	uint32_t line;
	bool is_there;
};

/* Whether the `CREATE TABLE` of a model's table has one of the space-separated columns. */
struct table_column table_column(struct source *from, const char *model, const char *columns);

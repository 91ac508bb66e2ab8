/* What a JavaScript or TypeScript module exports, read from its tokens. */
#pragma once
#include "agents/code/index.h"

struct export
{
	const char *name;          /* "default" for the module's own value */
	const char *local;         /* what it is called inside, or NULL */
	const struct token *token; /* where the local name, or else the name, stands */
};

struct exports {
	struct export *items;
	size_t len, capacity;
	bool open; /* it may export more than could be read */
};

/* Empty for NULL and for other languages. */
const struct exports *source_exports(struct source *source);
const struct export *exports_find(const struct exports *exports, const char *name);

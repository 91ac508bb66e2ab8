/* Tests and ignored files that a change makes part of the product by importing them. */
#pragma once
#include "agents/code/index.h"

/* The import in production code that leads to the file, directly or not. */
struct shipment {
	struct source *file, *importer;
	uint32_t line;
};

/* Fills `out` with shipments by path, which the index owns. Call it before any file's role is asked
 * for, since that forgets which files looked like tests. */
void shipped_find(struct index *index, struct map *out);

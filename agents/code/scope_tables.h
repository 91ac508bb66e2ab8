/* What scopes.c reads and scopes_build.c fills. */
#pragma once
#include "agents/code/scopes.h"

struct form_place {
	const struct form *form, *parent;
	struct region *around, *inside;
	bool is_written;
};

/* Both are open hash tables that never fill up. */
struct scope_tables {
	struct form_place *places;
	struct variable **variables;
	size_t place_mask, variable_mask, variable_count;
};

/* The entry, or the free one where it would go. */
struct form_place *scopes_place(const struct scopes *scopes, const struct form *form);
struct variable **scopes_slot(const struct scopes *scopes, const struct region *region,
			      const char *name);
/* Looks outwards from a scope, for a use at the byte `at`. */
struct variable *scopes_lookup(const struct scopes *scopes, const struct region *from,
			       const char *name, uint32_t at);
struct scopes *scopes_build(struct arena *arena, const struct language *language,
			    const struct form *root);

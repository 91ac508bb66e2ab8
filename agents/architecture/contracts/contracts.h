/* Interfaces that other programs are written against: OpenAPI, Protocol Buffers and GraphQL. */
#pragma once
#include "agents/code/remark.h"

/* One named part of a schema, such as a type, a field or an argument. The index owns its texts. */
struct element {
	struct source *file;
	const char *parent; /* its key, or NULL */
	const char *title, *type;
	uint32_t line;
	bool is_input;   /* clients send it */
	bool required;   /* of them, if it is an input; else never null */
	bool deprecated; /* so it may go */
	bool reserved;   /* it only marks the place of one that went */
};

/* Each adds a file's elements to a map, under keys that stay the same while clients still work. */
void protobuf_read(struct source *file, struct map *elements);
void graphql_read(struct source *file, struct map *elements);
/* Gives the index's copy. */
struct element *element_add(struct map *elements, const char *key, struct element element);

/* Does nothing unless both are OpenAPI documents. */
void openapi_compare(struct source *old, struct source *now, struct causes *causes);
/* `what` goes on from the title, as in "is removed". */
void contract_report(struct causes *causes, struct source *file, uint32_t line, const char *title,
		     const char *what);

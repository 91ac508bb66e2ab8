/* The graph of imports that take effect while a program loads, explored on demand. Its nodes are
 * units: files, or the packages of Go, Java and PHP, or Rust's crates. */
#pragma once
#include "agents/ecosystem/imports.h"

struct edge {
	struct source *importer;
	struct import *import;
	struct unit *to;
	enum {
		EDGE_UNCHECKED,
		EDGE_REAL,
		EDGE_ERASED
	} state;
};

struct unit {
	const char *name;
	struct source *member;
	bool is_file;
	bool explored;
	VEC(struct edge) edges;

	/* For the searches. */
	uint32_t order, lowest, component, visit;
	size_t next_edge;
	struct edge *reached_by;
	struct unit *reached_from;
};

struct graph {
	struct view *view;
	struct map units;
	uint32_t counter, visit;
};

typedef VEC(struct edge *) route;

void graph_release(struct graph *graph);
#define auto_graph __attribute__((cleanup(graph_release)))

/* Whether the import loads its target along with the importer, in a language where that matters. */
bool import_is_loaded(struct source *importer, struct import *import);
/* The unit that holds `file`, when it is reached through an import like this one. */
struct unit *graph_unit(struct graph *graph, struct source *file, const struct import *import);
void graph_explore(struct graph *graph, struct unit *unit);
/* TypeScript erases an import that only types use. This may parse the importer. */
bool edge_is_real(struct edge *edge);
/* Whether two units reach each other, if every edge is real. */
bool graph_tangles(struct graph *graph, struct unit *a, struct unit *b);
/* Appends the shortest route of real edges between two tangled units; false when there is none. */
bool graph_route(struct graph *graph, struct unit *from, struct unit *to, route *out);

#include "agents/architecture/graph.h"

#include "agents/code/role.h"
#include "agents/ecosystem/layout.h"

#define MAX_ROUTE_ATTEMPTS 100

void graph_release(struct graph *graph)
{
	map_release(&graph->units);
}

static const char *package_folder(struct source *file)
{
	const struct package *package =
		view_package_of(file->view, source_language(file)->family, file->path);
	return package ? package->folder : "";
}

static enum load_unit unit_of(struct source *file, const struct import *import)
{
	enum load_unit loads = source_layout(file)->loads;
	return loads == LOADS_FOLDERS && import->flags & IMPORT_BY_FILE ? LOADS_FILES : loads;
}

bool import_is_loaded(struct source *importer, struct import *import)
{
	enum family family = source_language(importer)->family;
	if (import->flags &
		    (IMPORT_TYPE_ONLY | IMPORT_DEFERRED | IMPORT_OPTIONAL | IMPORT_FOR_TESTS) ||
	    source_only_declares(importer))
		return false;
	/* Where a folder is a package, all of it but its tests is compiled, whatever it is called.
	 */
	bool is_left_out = source_conventions(importer)->sharing == SHARED_IN_FOLDER
				   ? source_is_out_of_reach(importer)
				   : !source_is_production(importer);
	if (unit_of(importer, import) != LOADS_FILES && is_left_out)
		return false;
	struct source *target = import_target(importer, import);
	return source_is(target, family) && !source_only_declares(target) &&
	       !(source_path_traits(target) & TRAITS_FOREIGN);
}

struct unit *graph_unit(struct graph *graph, struct source *file, const struct import *import)
{
	enum family family = source_language(file)->family;
	const char *name = file->path;
	if (unit_of(file, import) == LOADS_PACKAGES)
		name = package_folder(file);
	else if (unit_of(file, import) == LOADS_FOLDERS)
		name = source_folder(file);

	auto_free char *key = xformat("%d:%s", family, name);
	struct map_entry *entry = map_insert(&graph->units, key, strlen(key));
	if (!entry->value) {
		struct unit *unit = arena_alloc(&graph->view->index->arena, sizeof(*unit));
		*unit = (struct unit){
			.name = *name ? name : ".", .member = file, .is_file = name == file->path};
		entry->value = unit;
	}
	return entry->value;
}

static void list_members(struct graph *graph, const struct unit *unit, sources *out)
{
	enum family family = source_language(unit->member)->family;
	if (unit->is_file) {
		vec_push(out, unit->member);
	} else if (source_layout(unit->member)->loads == LOADS_PACKAGES) {
		const char *folder = package_folder(unit->member);
		struct source *file = NULL, *end = view_range(graph->view, folder, &file);
		for (; file < end; file++)
			if (source_is(file, family) && text_equal(package_folder(file), folder))
				vec_push(out, file);
	} else {
		view_list_folder(graph->view, source_folder(unit->member), family, out);
	}
}

void graph_explore(struct graph *graph, struct unit *unit)
{
	if (unit->explored)
		return;
	unit->explored = true;
	auto_vec sources members = {0};
	list_members(graph, unit, &members);
	vec_each (member, &members) {
		const char *standalone = source_layout(*member)->standalone_mark;
		if (standalone && strstr(source_text(*member), standalone))
			continue;
		vec_each (import, source_imports(*member)) {
			struct unit *to =
				import_is_loaded(*member, import)
					? graph_unit(graph, import_target(*member, import), import)
					: unit;
			if (to != unit && to->is_file == unit->is_file)
				vec_push(&unit->edges,
					 (struct edge){*member, import, to, EDGE_UNCHECKED});
		}
	}
	index_adopt(graph->view->index, &unit->edges);
}

struct value_search {
	const struct syntax *syntax;
	const char *name;
	bool found;
};

static bool find_value(TSNode node, void *context)
{
	struct value_search *search = context;
	if (search->found ||
	    node_is_any(
		    node,
		    "import_statement type_annotation type_alias_declaration interface_declaration "
		    "type_arguments nested_type_identifier implements_clause"))
		return false;
	search->found = node_text_is(search->syntax, node, search->name) &&
			node_is_any(node, "identifier shorthand_property_identifier");
	return true;
}

static bool declares_only_a_type(struct source *module, const char *name)
{
	bool type = false, value = false;
	tokens_each (token, source_tokens(module)) {
		if (!token_is(token, name))
			continue;
		type |= token_is_any(token - 1, "interface type");
		value |= token_is_any(token - 1, "class function const let var enum");
	}
	return type && !value;
}

/* Spares most files the parser. */
static bool is_plainly_called(struct source *file, const char *name)
{
	tokens_each (token, source_tokens(file))
		if (token_is(token, name) && token_is(token + 1, "(") &&
		    token_is_any(token - 1, "= ( [ : ! && || ?? ? => return await throw new"))
			return true;
	return false;
}

static bool survives_compilation(struct source *importer, struct import *import)
{
	if (!source_language(importer)->erases_unused_imports)
		return true;
	if (import->name && declares_only_a_type(import_target(importer, import), import->name))
		return false;
	if (!import->local || import->flags & IMPORT_REEXPORT ||
	    is_plainly_called(importer, import->local))
		return true;
	struct value_search search = {.syntax = source_syntax(importer), .name = import->local};
	if (!search.syntax)
		return false;
	node_walk(search.syntax->root, find_value, &search);
	if (search.found)
		return true;
	/* One that nothing uses yet was still written to load the module. */
	tokens_each (token, source_tokens(importer))
		if (token_is(token, import->local) && !source_token_is_import(importer, token))
			return false;
	return true;
}

bool edge_is_real(struct edge *edge)
{
	if (edge->state == EDGE_UNCHECKED)
		edge->state = survives_compilation(edge->importer, edge->import) ? EDGE_REAL
										 : EDGE_ERASED;
	return edge->state == EDGE_REAL;
}

/* Tarjan's strongly connected components, without recursion. */
static void find_components(struct graph *graph, struct unit *start)
{
	auto_vec VEC(struct unit *) path = {0};
	auto_vec VEC(struct unit *) open = {0};
	if (!start->order)
		vec_push(&path, start);
	while (path.len) {
		struct unit *unit = path.items[path.len - 1];
		if (!unit->order) {
			unit->order = unit->lowest = ++graph->counter;
			graph_explore(graph, unit);
			vec_push(&open, unit);
		}
		if (unit->next_edge < unit->edges.len) {
			struct unit *next = unit->edges.items[unit->next_edge].to;
			if (!next->order) {
				vec_push(&path, next);
				continue;
			}
			if (!next->component)
				unit->lowest = MIN_OF(unit->lowest, next->lowest);
			unit->next_edge++;
			continue;
		}
		path.len--;
		while (unit->lowest == unit->order && !unit->component && open.len)
			open.items[--open.len]->component = unit->order;
	}
}

bool graph_tangles(struct graph *graph, struct unit *a, struct unit *b)
{
	find_components(graph, b);
	return a->component == b->component;
}

static bool search_breadth_first(struct graph *graph, struct unit *from, struct unit *to)
{
	auto_vec VEC(struct unit *) queue = {0};
	from->visit = ++graph->visit;
	vec_push(&queue, from);
	for (size_t i = 0; i < queue.len && to->visit != graph->visit; i++) {
		struct unit *unit = queue.items[i];
		vec_each (edge, &unit->edges) {
			struct unit *next = edge->to;
			if (edge->state == EDGE_ERASED || next->visit == graph->visit ||
			    next->component != from->component)
				continue;
			next->visit = graph->visit;
			next->reached_by = edge;
			next->reached_from = unit;
			vec_push(&queue, next);
		}
	}
	return to->visit == graph->visit;
}

/* Edges are checked only once they lie on a route, which keeps parsing to a few files. */
bool graph_route(struct graph *graph, struct unit *from, struct unit *to, route *out)
{
	for (int attempt = 0; attempt < MAX_ROUTE_ATTEMPTS && search_breadth_first(graph, from, to);
	     attempt++) {
		auto_vec route backwards = {0};
		bool real = true;
		for (struct unit *unit = to; unit != from; unit = unit->reached_from) {
			real &= edge_is_real(unit->reached_by);
			vec_push(&backwards, unit->reached_by);
		}
		while (real && backwards.len)
			vec_push(out, backwards.items[--backwards.len]);
		if (real)
			return true;
	}
	return false;
}

#include "agents/architecture/checks.h"
#include "agents/architecture/graph.h"
#include "agents/code/edits.h"
#include "agents/ecosystem/layout.h"

#define MIN_SIBLINGS 2

struct search {
	struct index *index;
	struct graph base, head;
	struct map reported; /* the units of the cycles so far */
	struct causes knots;
	struct map edited_words;
};

/* The base's version of a unit, found through one of its files. */
static struct unit *former_unit(struct search *search, const struct unit *unit, struct source *file,
				const struct import *import)
{
	struct source *old = source_counterpart(file);
	if (!old && !unit->is_file) {
		auto_vec sources neighbours = {0};
		view_list_folder(&search->index->base, source_folder(file),
				 source_language(file)->family, &neighbours);
		old = neighbours.len ? neighbours.items[0] : NULL;
	}
	return source_is(old, source_language(file)->family)
		       ? graph_unit(&search->base, old, import)
		       : NULL;
}

static bool had_edge(struct search *search, struct unit *from, const struct unit *to)
{
	graph_explore(&search->base, from);
	vec_each (edge, &from->edges)
		if (edge->to == to && edge_is_real(edge))
			return true;
	return false;
}

/* Whether the base has the same import, and no edit can have changed whether it is compiled away.
 */
static bool is_as_before(struct search *search, struct unit *from, const struct unit *to,
			 const struct import *import)
{
	const char *names[] = {import->name, import->local};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (names[i] && (strchr(names[i], '$') ||
				 map_find(&search->edited_words, names[i], strlen(names[i]))))
			return false;
	graph_explore(&search->base, from);
	vec_each (edge, &from->edges)
		if (edge->to == to && edge->import->flags == import->flags &&
		    text_equal(edge->import->name, import->name) &&
		    text_equal(edge->import->local, import->local))
			return true;
	return false;
}

/* Java's and PHP's classes load lazily, so their packages' cycles are a matter of design only. */
static enum severity grade(const struct edge *edge, const struct unit *from, bool was_tangled)
{
	const struct layout *layout = source_layout(edge->importer);
	if (layout->refuses_cycles)
		return SEVERITY_HIGH;
	if (was_tangled || (!from->is_file && layout->expects_cycles))
		return SEVERITY_LOW;
	bool nested = path_is_under(from->name, edge->to->name) ||
		      path_is_under(edge->to->name, from->name);
	return nested ? SEVERITY_LOW : SEVERITY_MEDIUM;
}

static void report(struct search *search, struct unit *from, const route *cycle,
		   enum severity severity)
{
	const struct edge *first = cycle->items[0];
	const char *spelling = import_spelling(first->importer, first->import);
	struct finding finding = remark("architecture/cycle", severity, first->importer,
					first->import->line, 0, first->import->module);
	auto_buf struct buf chain = BUF_INIT(1500);
	buf_printf(&chain, "`%s`", from->name);
	vec_each (step, cycle) {
		const struct edge *edge = *step;
		auto_free char *note = xformat("imports `%s`", edge->to->name);
		if (edge != first)
			finding_add_evidence(&finding, edge->importer->path, edge->import->line,
					     note);
		buf_printf(&chain, " -> `%s`", edge->to->name);
		map_put(&search->reported, edge->to->name, edge->to);
	}
	finding.message =
		xformat("Importing `%s` closes an import cycle: %s.", spelling, buf_text(&chain));
	finding.fix = xstrdup(
		"Move what both sides need into a module that imports neither, or pass it in.");
	auto_free char *knot = xformat("%u %d", from->component, severity);
	causes_add(&search->knots, knot, &finding, NULL);
}

static bool had_cycle(struct search *search, struct source *importer, struct source *target,
		      const struct import *like)
{
	if (!importer || !target || !source_language(importer) ||
	    !source_is(target, source_language(importer)->family))
		return false;
	struct unit *from = graph_unit(&search->base, importer, like),
		    *to = graph_unit(&search->base, target, like);
	return from != to && had_edge(search, from, to) && graph_tangles(&search->base, from, to);
}

/* Other folders beside theirs, each with the same two files in a cycle. */
static size_t count_like_folders(struct search *search, struct source *file, struct source *target,
				 const struct import *import)
{
	struct index *index = search->index;
	const char *folder = source_folder(file);
	while (*folder && !path_is_under(target->path, folder))
		folder = path_up(index, folder);
	size_t count = 0, len = strlen(folder);
	for (const struct source_link *link = len ? view_named(&index->base, path_name(file->path))
						  : NULL;
	     link && count < MIN_SIBLINGS; link = link->next) {
		const char *path = link->source->path;
		if (!text_ends_with(path, file->path + len))
			continue;
		const char *sibling =
			arena_copy(&index->arena, path, strlen(path) - strlen(file->path + len));
		count += text_equal(path_up(index, sibling), path_up(index, folder)) &&
			 had_cycle(search, link->source,
				   view_findf(&index->base, "%s%s", sibling, target->path + len),
				   import);
	}
	return count;
}

/* Other files beside the new one, each in a cycle with the same old file. */
static size_t count_like_files(struct search *search, struct source *file, struct source *target,
			       const struct import *import)
{
	struct source *old_file = source_counterpart(file),
		      *old_target = source_counterpart(target);
	auto_vec sources siblings = {0};
	if (old_file || old_target)
		view_list_folder(&search->index->base, source_folder(old_file ? target : file),
				 source_language(file)->family, &siblings);
	size_t count = 0;
	for (size_t i = 0; i < siblings.len && count < MIN_SIBLINGS; i++)
		count += had_cycle(search, old_file ? old_file : siblings.items[i],
				   old_file ? siblings.items[i] : old_target, import);
	return count;
}

/* One more blueprint or model that is wired like the others follows the project's convention. */
static bool follows_siblings(struct search *search, struct source *file, struct source *target,
			     const struct import *import)
{
	return count_like_folders(search, file, target, import) >= MIN_SIBLINGS ||
	       count_like_files(search, file, target, import) >= MIN_SIBLINGS;
}

static void check_import(struct search *search, struct source *file, struct import *import)
{
	struct source *target = import_target(file, import);
	struct unit *from = graph_unit(&search->head, file, import),
		    *to = graph_unit(&search->head, target, import);
	if (from == to ||
	    (map_get(&search->reported, from->name) && map_get(&search->reported, to->name)))
		return;
	struct unit *old_from = former_unit(search, from, file, import),
		    *old_to = former_unit(search, to, target, import);
	bool existed = old_from && old_to;
	/* In TypeScript an old import can come to life, which takes parsing to tell; that waits. */
	bool erasable = source_language(file)->erases_unused_imports;
	if (existed && (erasable ? is_as_before(search, old_from, old_to, import)
				 : had_edge(search, old_from, old_to)))
		return;

	struct edge edge = {file, import, to, EDGE_UNCHECKED};
	auto_vec route cycle = {0};
	vec_push(&cycle, &edge);
	if (!graph_tangles(&search->head, from, to) || !edge_is_real(&edge))
		return;
	if ((existed && had_edge(search, old_from, old_to)) ||
	    !graph_route(&search->head, to, from, &cycle))
		return;

	auto_vec route unused = {0};
	bool was_tangled = existed && old_from != old_to &&
			   graph_tangles(&search->base, old_from, old_to) &&
			   graph_route(&search->base, old_from, old_to, &unused) &&
			   graph_route(&search->base, old_to, old_from, &unused);
	enum severity severity = grade(&edge, from, was_tangled);
	if (severity != SEVERITY_HIGH && !existed && follows_siblings(search, file, target, import))
		return;
	if (!was_tangled || from->is_file)
		report(search, from, &cycle, severity);
}

void check_cycles(struct index *index, const sources *changed)
{
	struct search search = {
		.index = index, .base.view = &index->base, .head.view = &index->head};
	vec_each (file, changed) {
		edits_add_words(&search.edited_words, *file);
		if (source_counterpart(*file))
			edits_add_words(&search.edited_words, source_counterpart(*file));
	}
	/* Added lines come first, so that a cycle is reported where the change shows it. */
	for (int pass = 0; pass < 2; pass++) {
		vec_each (file, changed) {
			vec_each (import, source_imports(*file)) {
				bool added = change_adds(source_change(*file), import->first_line,
							 import->last_line);
				if (added == (pass == 0) && import_is_loaded(*file, import))
					check_import(&search, *file, import);
			}
		}
	}
	causes_send(index, &search.knots);
	graph_release(&search.base);
	graph_release(&search.head);
	map_release(&search.reported);
	map_release(&search.edited_words);
}

/* Dependencies between components: declared layers' folders, or else the sibling folders at which
 * two paths part. */
#include "agents/architecture/checks.h"
#include "agents/architecture/import_rules.h"
#include "agents/ecosystem/layout.h"

#define MIN_ESTABLISHED_FILES 2
#define MAX_LINKS 40

struct link {
	const char *from, *to;
	struct source *importer;
	struct import *import;
};

struct links {
	struct map by_pair;
	VEC(struct link) items;
};

static const char *folder_at(struct index *index, const char *path, size_t depth)
{
	const char *end = path;
	for (size_t i = 0; end && i <= depth; i++)
		end = strchr(end + (i > 0), '/');
	return end ? arena_copy(&index->arena, path, (size_t)(end - path)) : NULL;
}

/* Whether the folders that two paths share only lead to the code, and are not a component. */
static bool part_near_the_top(struct source *importer, size_t depth)
{
	static const char containers[] = "src lib libs source packages apps services modules "
					 "crates internal pkg cmd main com org net io";
	size_t named = 0;
	const char *at = importer->path;
	for (size_t i = 0; i < depth; i++, at = strchr(at, '/') + 1)
		named += !words_contain_n(containers, at, strcspn(at, "/")) &&
			 !words_contain_n(source_layout(importer)->source_roots, at,
					  strcspn(at, "/"));
	return named <= MAX_OF(source_layout(importer)->component_depth, 1);
}

static bool link_of(struct source *importer, struct import *import, struct link *link)
{
	struct index *index = importer->view->index;
	struct source *target =
		import->flags & IMPORT_FOR_TESTS ? NULL : import_target(importer, import);
	if (!target || !source_language(target) || !source_is_production(target))
		return false;
	*link = (struct link){layer_of(index, importer->path).folder,
			      layer_of(index, target->path).folder, importer, import};
	if (link->from && link->to)
		return !text_equal(link->from, link->to);
	size_t depth = path_shared_depth(importer->path, target->path);
	link->from = folder_at(index, importer->path, depth);
	link->to = folder_at(index, target->path, depth);
	/* One package may be spread over a root for each language. */
	if (link->to && words_contain(source_layout(importer)->source_roots, path_name(link->to)))
		return false;
	return link->from && link->to && part_near_the_top(importer, depth);
}

static void collect_links(struct source *file, struct links *links)
{
	if (!file || !source_language(file) || !source_is_production(file))
		return;
	vec_each (import, source_imports(file)) {
		struct link link = {0};
		if (!link_of(file, import, &link))
			continue;
		auto_free char *pair = xformat("%s\n%s", link.from, link.to);
		if (!map_get(&links->by_pair, pair))
			vec_push(&links->items, link);
		map_put(&links->by_pair, pair, file);
	}
}

static bool has_link(const struct links *links, const struct link *link)
{
	auto_free char *pair = xformat("%s\n%s", link->from, link->to);
	return map_get(&links->by_pair, pair);
}

static void links_release(struct links *links)
{
	map_release(&links->by_pair);
	vec_release(&links->items);
}
#define auto_links __attribute__((cleanup(links_release)))

/* Counts the files of one component that import another, up to `enough`, and gives the last. */
static size_t count_importers(struct view *view, const char *from, const char *to, size_t enough,
			      struct link *example)
{
	size_t count = 0;
	struct source *file = NULL, *end = view_range(view, from, &file);
	for (; file < end && count < enough; file++) {
		if (!source_language(file) || !source_is_production(file))
			continue;
		vec_each (import, source_imports(file)) {
			struct link link = {0};
			if (link_of(file, import, &link) && text_equal(link.from, from) &&
			    text_equal(link.to, to)) {
				*example = link;
				count++;
				break;
			}
		}
	}
	return count;
}

static void check_direction(struct index *index, const struct link *link)
{
	struct link example = {0};
	if (count_importers(&index->base, link->to, link->from, MIN_ESTABLISHED_FILES, &example) <
		    MIN_ESTABLISHED_FILES ||
	    !count_importers(&index->head, link->to, link->from, 1, &example))
		return;
	auto_free char *subject = xformat("%s -> %s", link->from, link->to);
	struct finding finding = remark("architecture/direction", SEVERITY_LOW, link->importer,
					link->import->line, 0, subject);
	finding.message = xformat("This is the first import of `%s` from `%s`. Until now, imports "
				  "went only the other way.",
				  link->to, link->from);
	finding.fix =
		xstrdup("Keep the dependency one-way, or declare `layers` to say what is meant.");
	finding_add_evidence(&finding, example.importer->path, example.import->line,
			     "the established direction");
	remark_send(index, &finding);
}

/* The links that stay between the components that a change concerns. */
static void report_context(struct index *index, const struct map *concerned,
			   const struct links *added)
{
	const size_t max_components = 6;
	if (concerned->entries.len > max_components)
		return;
	map_each (from, concerned) {
		map_each (to, concerned) {
			struct link link = {.from = from->key, .to = to->key};
			if (from != to && !has_link(added, &link) &&
			    count_importers(&index->head, from->key, to->key, 1, &link))
				job_report_dependency(index->job, from->key, to->key, "kept");
		}
	}
}

/* Reports the links that the changed files have on one side only, and the whole other side lacks.
 */
static void report_difference(struct index *index, const struct links *side,
			      const struct links *other_side, struct view *other,
			      struct map *concerned, struct links *reported)
{
	bool added = other->tree == TREE_BASE;
	size_t examined = 0;
	vec_each (link, &side->items) {
		struct link example = {0};
		if (has_link(other_side, link) || examined++ >= MAX_LINKS ||
		    count_importers(other, link->from, link->to, 1, &example))
			continue;
		job_report_dependency(index->job, link->from, link->to,
				      added ? "added" : "removed");
		auto_free char *pair = xformat("%s\n%s", link->from, link->to);
		map_put(&reported->by_pair, pair, index);
		map_put(concerned, link->from, NULL);
		map_put(concerned, link->to, NULL);
		if (added &&
		    !(layer_of(index, link->from).folder && layer_of(index, link->to).folder))
			check_direction(index, link);
	}
}

void check_components(struct index *index, const sources *changed)
{
	auto_links struct links before = {0};
	auto_links struct links after = {0};
	vec_each (file, changed)
		collect_links(*file, &after);
	for (size_t i = 0; i < index->job->change_count; i++)
		if (index->job->changes[i].old_file)
			collect_links(view_find(&index->base, index->job->changes[i].old_path),
				      &before);

	auto_map struct map concerned = {0};
	auto_links struct links reported = {0};
	report_difference(index, &after, &before, &index->base, &concerned, &reported);
	report_difference(index, &before, &after, &index->head, &concerned, &reported);
	report_context(index, &concerned, &reported);
}

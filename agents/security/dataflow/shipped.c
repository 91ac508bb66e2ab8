#include "agents/security/dataflow/shipped.h"

#include "agents/code/role.h"

static void reach(struct map *reached, struct shipment shipment)
{
	if (!(source_path_traits(shipment.file) & (TRAIT_TEST | TRAIT_FIXTURE | TRAIT_IGNORED)) ||
	    !source_language(shipment.file) || map_get(reached, shipment.file->path))
		return;
	struct shipment *kept = arena_alloc(&shipment.file->view->index->arena, sizeof(*kept));
	*kept = shipment;
	map_put(reached, kept->file->path, kept);
}

/* `through` is how the file itself was reached, or NULL for production code. */
static void reach_imported(struct map *reached, struct source *file, const struct shipment *through)
{
	vec_each (import, source_imports(file)) {
		if (import->flags & (IMPORT_FOR_TESTS | IMPORT_TYPE_ONLY))
			continue;
		const struct destination *destination = import_destination(file, import);
		auto_vec sources targets = {0};
		if (destination->is_folder)
			view_list_folder(file->view, source_folder(destination->file),
					 source_language(file)->family, &targets);
		else if (destination->file)
			vec_push(&targets, destination->file);
		vec_each (target, &targets)
			reach(reached,
			      (struct shipment){*target, through ? through->importer : file,
						through ? through->line : import->line});
	}
}

static void reach_indirectly(struct map *reached)
{
	for (size_t i = 0; i < reached->entries.len; i++) {
		const struct shipment *shipment = reached->entries.items[i].value;
		reach_imported(reached, shipment->file, shipment);
	}
}

static bool is_product(struct source *source, void *context)
{
	return source && source_is_production(source) && source_language(source);
}

static void reach_from_changes(struct view *view, struct map *reached)
{
	const struct job *job = view->index->job;
	for (size_t i = 0; i < job->change_count; i++) {
		const struct change *change = &job->changes[i];
		const struct tree_file *file =
			view->tree == TREE_HEAD ? change->new_file : change->old_file;
		struct source *source = file ? view_find(view, file->path) : NULL;
		if (is_product(source, NULL))
			reach_imported(reached, source, NULL);
	}
	reach_indirectly(reached);
}

static void reach_from_scanned(struct source *source, const char *text, void *reached)
{
	source_imports_in(source, text);
	reach_imported(reached, source, NULL);
}

static bool was_reached(const struct map *before, struct source *file)
{
	const struct change *change = source_change(file);
	return map_get(before, change && change->old_file ? change->old_path : file->path);
}

void shipped_find(struct index *index, struct map *out)
{
	if (changeset_info(index->job->set)->empty_base)
		return;
	auto_map struct map now = {0};
	auto_map struct map before = {0};
	reach_from_changes(&index->head, &now);
	if (now.entries.len)
		reach_from_changes(&index->base, &before);
	bool scanned = false;
	for (size_t i = 0; i < now.entries.len; i++) {
		struct shipment *shipment = now.entries.items[i].value;
		/* Only a new import is worth a scan for other importers. */
		if (!scanned && !was_reached(&before, shipment->file)) {
			view_scan(&index->base, is_product, reach_from_scanned, &before);
			reach_indirectly(&before);
			scanned = true;
		}
		if (!was_reached(&before, shipment->file) && !source_is_test(shipment->file))
			map_put(out, shipment->file->path, shipment);
	}
}

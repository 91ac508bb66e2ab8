/* Imports that still name a file which the change deleted or moved. */
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/code/mentions.h"
#include "agents/ecosystem/layout.h"

static bool is_replaced_by_dependency(struct source *importer, const char *imported)
{
	enum family family = source_language(importer)->family;
	vec_each (package, view_packages(importer->view, family))
		vec_each (requirement, &package->requirements)
			if (requirement_supplies(family, requirement->name, imported) &&
			    !package_requirement(
				    source_package(source_counterpart(package->manifest)),
				    requirement->name))
				return true;
	return false;
}

static bool is_stale(struct source *importer, struct import *import, const struct source *removed)
{
	struct source *old = source_counterpart(importer);
	if (!old || import->flags & IMPORT_OPTIONAL)
		return false;
	struct destination before =
		import_resolve(old->view, source_language(importer)->family, old->path, import);
	if (before.file != removed)
		return false;
	const struct destination *now = import_destination(importer, import);
	/* `from package import module` now looks for a name in the package's own file. */
	if (now->file)
		return ((before.is_module && !now->is_module) ||
			now->is_partial > before.is_partial) &&
		       !find_word(source_text(now->file), source_size(now->file),
				  source_import_word(before.file));
	if (source_layout(importer)->system_modules &&
	    (view_named(importer->view, path_name(removed->path)) ||
	     view_findf(importer->view, "%s.in", removed->path) || import->flags & IMPORT_SYSTEM))
		return false;
	return now->kind != DESTINATION_STANDARD &&
	       !(now->package && is_replaced_by_dependency(importer, now->package));
}

static void check_module(struct index *index, struct source *removed,
			 const struct mentions *mentions)
{
	auto_vec references callers = {0};
	vec_each (file, mentions_of(mentions, source_import_word(removed))) {
		if (!source_is(*file, source_language(removed)->family) ||
		    source_path_traits(*file) & TRAITS_FOREIGN)
			continue;
		vec_each (import, source_imports(*file))
			if (is_stale(*file, import, removed))
				vec_push(&callers, (struct reference){*file, NULL, import->line});
	}
	const struct source *moved = source_counterpart(removed);
	auto_free char *what = moved ? xformat("`%s` was moved to `%s`", removed->path, moved->path)
				     : xformat("`%s` was deleted", removed->path);
	report_stale_callers(index, NULL, 0, path_name(removed->path), what, &callers,
			     SEVERITY_HIGH);
}

void check_removed_modules(struct index *index)
{
	auto_vec sources removed = {0};
	auto_mentions struct mentions mentions = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		if (!old || view_find(&index->head, old->path) || !source_language(old) ||
		    source_traits(old, NULL) & TRAITS_FOREIGN ||
		    path_is_gitignored(index, old->path))
			continue;
		vec_push(&removed, old);
		mentions_want(&mentions, source_import_word(old));
	}
	mentions_scan(&mentions, index);
	vec_each (old, &removed)
		check_module(index, *old, &mentions);
}

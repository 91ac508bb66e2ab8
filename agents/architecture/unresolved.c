/* Imports of what is not there, or not declared. */
#include <ctype.h>

#include "agents/architecture/checks.h"
#include "agents/architecture/import_rules.h"
#include "agents/code/outline.h"
#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/ecosystem/tooling.h"

#define NO_OBJECTION ((struct objection){0})

struct hint {
	const char *stem;
	bool found;
};

static bool is_build_input(struct source *source, void *context)
{
	return path_is_build_script(source->path);
}

static void look_for_hint(struct source *source, const char *text, void *context)
{
	struct hint *hint = context;
	if (!text_equal(path_name(source->path), "package.json"))
		hint->found |= find_word(text, source_size(source), hint->stem) != NULL;
}

/* Whether a build may make the file. */
static bool may_be_generated(struct source *importer, const char *expected)
{
	struct index *index = importer->view->index;
	const char *name = path_name(expected);
	auto_free char *stem = xmemdup(name, strcspn(name, "."));
	auto_free char *as_folder = xformat("%s/file", expected);
	auto_free char *as_file = xformat("%s.%s", expected, path_extension(importer->path));
	if (path_folder_among(as_folder, "dist build out target generated __generated__ gen vendor "
					 "node_modules pkg-web +types") ||
	    strstr(name, "_pb") || strstr(name, ".pb") || strstr(name, "generated") ||
	    strstr(name, ".gen") || *name == '$')
		return true;
	if (source_layout(importer)->generates && source_layout(importer)->generates(stem))
		return true;
	if (path_is_gitignored(index, expected) || path_is_gitignored(index, as_file) ||
	    path_is_gitignored(index, as_folder))
		return true;
	/* A source of another kind beside it, such as name.h.in or name.c; or a submodule above it.
	 */
	const char *folder = path_up(index, expected);
	struct source *file = NULL, *end = view_range(importer->view, folder ? folder : "", &file);
	for (; file < end; file++)
		if (text_starts_with(path_name(file->path), stem) &&
		    path_name(file->path)[strlen(stem)] == '.' &&
		    !source_is(file, source_language(importer)->family) &&
		    text_equal(source_folder(file), folder))
			return true;
	for (; folder && *folder; folder = path_up(index, folder))
		if (view_find(importer->view, folder))
			return true;
	struct hint hint = {.stem = source_conventions(importer)->has_preprocessor ? name : stem};
	view_scan(importer->view, is_build_input, look_for_hint, &hint);
	return hint.found;
}

static void collect_relocations(struct source *source, const char *text, void *context)
{
	struct view *view = context;
	if (!strcasestr(text, "relocat") && !strstr(text, "jarjar"))
		return;
	auto_free char *copy = xstrdup(text);
	char *rest = copy;
	for (const char *word; (word = strsep(&rest, " \t\r\n\"'<>(),@*"));) {
		auto_free char *key = xformat("relocated:%.*s",
					      (int)strlen(word) - text_ends_with(word, "."), word);
		if (strchr(word, '.') != strrchr(word, '.'))
			map_put(&view->memo, key, source);
	}
}

/* The build may move a dependency's classes into one of the repository's own packages. */
static bool is_relocated(struct source *importer, const char *module)
{
	struct view *view = importer->view;
	if (!map_get(&view->memo, "relocated:")) {
		map_put(&view->memo, "relocated:", view);
		view_scan(view, is_build_input, collect_relocations, view);
	}
	auto_free char *key = xformat("relocated:%s.", module);
	for (char *dot; (dot = strrchr(key, '.'));) {
		*dot = '\0';
		if (map_get(&view->memo, key))
			return true;
	}
	return false;
}

/* An old import whose file is gone is a stale caller instead. */
static bool led_to_removed_file(struct source *importer, const struct import *import)
{
	struct source *old =
		importer->view->tree == TREE_HEAD ? source_counterpart(importer) : NULL;
	if (!old)
		return false;
	struct source *target =
		import_resolve(old->view, source_language(importer)->family, old->path, import)
			.file;
	return target && !view_find(importer->view, target->path);
}

/* A file may hold more classes than the one that it is named after. */
static bool is_defined_nearby(struct source *importer, const char *expected)
{
	auto_free char *folder = path_parent(expected);
	auto_free char *name = xmemdup(path_name(expected), strcspn(path_name(expected), "."));
	auto_vec sources neighbours = {0};
	view_list_folder(importer->view, folder, source_language(importer)->family, &neighbours);
	view_list_folder(importer->view, source_folder(importer), source_language(importer)->family,
			 &neighbours);
	vec_each (file, &neighbours)
		if (find_word(source_text(*file), source_size(*file), name) &&
		    outline_find(source_outline(*file), NULL, name, NULL))
			return true;
	return false;
}

struct objection object_to_missing(struct source *importer, struct import *import)
{
	const struct destination *destination = import_destination(importer, import);
	if (destination->kind != DESTINATION_MISSING || import->flags & IMPORT_OPTIONAL ||
	    source_path_traits(importer) & TRAIT_AUXILIARY || led_to_removed_file(importer, import))
		return NO_OBJECTION;
	/* In C, quotes may also find a header of the system's or a submodule's. */
	bool searched = source_layout(importer)->system_modules && *import->module != '.';
	if (searched && words_contain(source_layout(importer)->system_modules, import->module))
		return NO_OBJECTION;
	if (source_layout(importer)->spans_archives &&
	    (is_relocated(importer, import->module) ||
	     is_defined_nearby(importer, destination->expected)))
		return NO_OBJECTION;
	if (importer->view->tree == TREE_HEAD && may_be_generated(importer, destination->expected))
		return NO_OBJECTION;
	enum severity severity =
		source_layout(importer)->spans_archives ? SEVERITY_MEDIUM : SEVERITY_HIGH;
	return (struct objection){
		searched ? SEVERITY_LOW : severity,
		arena_format(&importer->view->index->arena,
			     "`%s` is imported, but the repository has no `%s`.",
			     source_conventions(importer)->imports_are_members
				     ? import->module
				     : import_spelling(importer, import),
			     destination->expected),
		"Correct the path, or commit the file.",
		destination->expected,
	};
}

/* In a namespace that many packages share, the whole path says which one is meant. */
static const char *imported_name(struct source *importer, struct import *import)
{
	const char *package = import_destination(importer, import)->package;
	const struct layout *layout = source_layout(importer);
	if (!package || !words_contain(layout->namespaces.names, package))
		return package;
	const char *path = import_spelling(importer, import), *part = strchr(path, '.');
	return part && !words_contain_n(layout->namespaces.common_parts, part + 1,
					strcspn(part + 1, "."))
		       ? path
		       : package;
}

static bool declares_in_namespace(const struct package *package, const char *path)
{
	auto_free char *squeezed = package_name_squeeze(path);
	vec_each (requirement, &package->requirements) {
		auto_free char *name = package_name_squeeze(requirement->name);
		if (text_starts_with(squeezed, name) || text_starts_with(name, squeezed))
			return true;
	}
	return false;
}

static bool declares_itself(struct source *script, const struct import *import,
			    const char *imported)
{
	const char *mark = source_layout(script)->inline_manifest, *text = source_text(script);
	const char *block = mark ? memmem(text, import->start, mark, strlen(mark)) : NULL;
	auto_free char *words =
		block ? xmemdup(block, (size_t)(text + import->start - block)) : NULL;
	char *rest = words;
	for (const char *word; (word = strsep(&rest, " \t\r\n\"'[],=<>~!;"));)
		if (*word && requirement_supplies(source_language(script)->family, word, imported))
			return true;
	return false;
}

static bool declares(const struct package *package, const char *imported)
{
	if (words_contain_n(package_layout(package)->namespaces.names, imported,
			    strcspn(imported, ".")) &&
	    strchr(imported, '.'))
		return declares_in_namespace(package, imported);
	auto_free char *types = xformat("@types/%s", imported);
	vec_each (requirement, &package->requirements)
		if (requirement_supplies(package->family, requirement->name, imported) ||
		    text_equal(requirement->name, types))
			return true;
	return package->name && package_names_match(package->name, imported);
}

/* The manifest that should declare the package and does not; NULL when one does or none could. */
static const struct package *silent_manifest(struct source *importer, const char *imported)
{
	enum family family = source_language(importer)->family;
	const struct package *own = view_package_of(importer->view, family, importer->path);
	enum declared_in declared_in = source_layout(importer)->declared_in;
	bool any_requirements = false;
	vec_each (package, view_packages(importer->view, family)) {

		bool visible = package == own ||
			       (declared_in == DECLARED_IN_MANIFEST_ABOVE &&
				path_is_under(importer->path, package->folder)) ||
			       declared_in == DECLARED_IN_ANY_MANIFEST;
		if (visible && (package->unreadable || declares(package, imported)))
			return NULL;
		any_requirements |= visible && package->requirements.len;
	}
	return any_requirements || declared_in != DECLARED_IN_ANY_MANIFEST ? own : NULL;
}

static bool is_same_package(const struct destination *a, const struct destination *b)
{
	return text_equal(a->package, b->package);
}

/* The name may be something of the repository's own, found through a search path or an alias. */
static bool may_be_local(struct source *importer, const struct package *manifest, const char *name)
{
	struct view *view = importer->view;
	if (source_layout(importer)->workspace_file)
		return view_named(view, source_layout(importer)->workspace_file);
	if (source_conventions(importer)->declares_modules) {
		tokens_each (token, source_tokens(importer))
			if (token_is(token, name) && !token_is(token - 1, "use") &&
			    (!token_is(token + 1, "::") || token_is(token - 1, "::")))
				return true;
		return !islower((unsigned char)*name) || strstr(source_text(importer), "::*");
	}
	auto_free char *stem = xmemdup(name + (*name == '@'), strcspn(name + (*name == '@'), "/"));
	auto_free char *file = xformat("%s.%s", stem, path_extension(importer->path));
	/* What a build writes beside the manifest, or each developer does, is not committed. */
	const char *beside =
		path_join(view->index, manifest->folder, strchr(name, '.') ? name : file);
	return view_folders_named(view, stem) || view_named(view, file) ||
	       text_starts_with(name, "_") || (beside && path_is_gitignored(view->index, beside));
}

/* The manifest that ought to declare what is imported, or NULL. */
static const struct package *lacking_manifest(struct source *importer, struct import *import)
{
	enum declared_in declared_in = source_layout(importer)->declared_in;
	if (declared_in == DECLARED_OR_TRANSITIVE)
		return NULL;
	const struct destination *destination = import_destination(importer, import);
	if (destination->kind != DESTINATION_EXTERNAL ||
	    import->flags & (IMPORT_OPTIONAL | IMPORT_TYPE_ONLY | IMPORT_INLINE) ||
	    source_path_traits(importer) & (TRAIT_AUXILIARY | TRAITS_FOREIGN))
		return NULL;
	/* There, tests and late imports often rely on tools and extras that are installed
	 * otherwise. */
	if (declared_in == DECLARED_IN_ANY_MANIFEST &&
	    (!source_is_production(importer) || import->flags & IMPORT_DEFERRED))
		return NULL;
	const struct package *manifest = silent_manifest(importer, imported_name(importer, import));
	return manifest && !may_be_local(importer, manifest, destination->package) &&
			       !declares_itself(importer, import, destination->package)
		       ? manifest
		       : NULL;
}

struct objection object_to_undeclared(struct source *importer, struct import *import)
{
	const struct package *manifest = lacking_manifest(importer, import);
	const char *name = imported_name(importer, import);
	if (!manifest || led_to_removed_file(importer, import) ||
	    is_established(importer, import, name, is_same_package))
		return NO_OBJECTION;
	return (struct objection){
		SEVERITY_MEDIUM,
		arena_format(&importer->view->index->arena,
			     "`%s` is imported, but `%s` does not declare it.", name,
			     manifest->manifest->path),
		"Declare the dependency, so that a clean installation has it.",
		arena_format(&importer->view->index->arena, "%s %s", manifest->manifest->path,
			     name),
	};
}

/* Files that the change touches are judged with their other imports. */
static void check_dropped(const struct package *package, const struct requirement *requirement,
			  struct causes *causes)
{
	struct source *file = NULL,
		      *end = view_range(&package->index->head, package->folder, &file);
	for (; file < end; file++) {
		if (!source_is(file, package->family) || source_change(file) ||
		    source_path_traits(file) & TRAITS_FOREIGN)
			continue;
		vec_each (import, source_imports(file)) {
			const char *name = import_destination(file, import)->package;
			if (!name ||
			    !requirement_supplies(package->family, requirement->name, name) ||
			    !lacking_manifest(file, import))
				continue;
			struct finding finding =
				remark("architecture/undeclared-dependency", SEVERITY_MEDIUM, file,
				       import->line, 0, name);
			finding.message = xformat(
				"This change removes `%s` from `%s`, but it is still imported.",
				requirement->name, package->manifest->path);
			finding.fix = xstrdup("Keep the dependency, or stop importing it.");
			causes_add(causes, package->manifest->path, &finding, requirement->name);
			return;
		}
	}
}

void check_dropped_requirements(struct index *index)
{
	struct causes causes = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		struct source *manifest = view_find(&index->head, index->job->changes[i].path);
		const struct package *now = source_package(manifest),
				     *before = now ? source_package(source_counterpart(manifest))
						   : NULL;
		if (!before)
			continue;
		vec_each (requirement, &before->requirements)
			if (!package_requirement(now, requirement->name))
				check_dropped(now, requirement, &causes);
	}
	causes_send(index, &causes);
}

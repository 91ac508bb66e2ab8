#include "agents/flow/link.h"

#include "agents/code/callers.h"
#include "agents/code/definers.h"
#include "agents/code/symbols.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/words.h"

/* Of a method whose class is known, how many files in other folders are searched for that class. */
#define MAX_METHOD_FILES 64
#define MAX_LOOKALIKES 16
#define MAX_SIBLINGS 3

struct project project_start(struct view *view, enum family family, struct rules *rules)
{
	return (struct project){.job = view->index->job,
				.view = view,
				.tree = view->tree,
				.family = family,
				.rules = rules,
				.wanted = xcalloc(view->count + 1, sizeof(unsigned))};
}

void project_release(struct project *project)
{
	map_release(&project->links);
	map_release(&project->sought);
	map_release(&project->towards_sinks);
	map_release(&project->hard_files);
	map_release(&project->readings);
	map_release(&project->mentions);
	map_release(&project->protectors);
	vec_release(&project->reading);
	free(project->wanted);
}

struct source *project_source(struct project *project, const char *path)
{
	struct source *source = view_find(project->view, path);
	return source && file_is_text(source->file) ? source : NULL;
}

bool project_covers(struct project *project, const struct tree_file *file)
{
	struct source *source = view_find(project->view, file->path);
	return source_is_own_code(source, project->family) && !source_is_in_test_suite(source);
}

bool project_file_names(struct project *project, struct source *file, const struct map *words)
{
	const void *key[] = {words, file};
	struct map_entry *known = map_insert(&project->mentions, (const void *)key, sizeof(key));
	if (!known->value)
		known->value = text_has_word_of(source_text(file), words) ? (void *)file : project;
	return known->value == file;
}

struct link *project_link(struct project *project, enum link_kind kind, struct source *from,
			  const char *scope, const char *name)
{
	/* An import means the same throughout a folder. */
	const void *asker =
		kind == LINK_MODULE
			? (const void *)name_of_bytes(from->path,
						      (size_t)(path_name(from->path) - from->path))
			: from;
	const uintptr_t key[] = {kind, (uintptr_t)asker, (uintptr_t)scope, (uintptr_t)name};
	struct map_entry *entry = map_insert(&project->links, key, sizeof(key));
	if (!entry->value) {
		struct link *link = arena_alloc(&project->view->index->arena, sizeof(*link));
		*link = (struct link){.kind = kind, .from = from, .scope = scope, .name = name};
		entry->value = link;
	}
	return entry->value;
}

static void find_module(struct project *project, struct link *link, sources *out)
{
	struct destination destination =
		import_resolve(project->view, project->family, link->from->path,
			       &(struct import){.module = link->scope});
	link->folder = destination.folder ? name_of(destination.folder) : NULL;
	link->real_module = destination.real_module;
	if (destination.file && !destination.is_folder && file_is_text(destination.file->file))
		vec_push(out, destination.file);
}

static void find_in_folder(struct project *project, const char *folder, const char *name,
			   sources *out)
{
	for (const struct definer *at = view_definers(project->view, project->family, name); at;
	     at = at->next) {
		auto_free char *own = path_parent(at->source->path);
		if (text_equal(own, folder))
			vec_push(out, at->source);
	}
}

static void find_in_package(struct project *project, const struct link *link, sources *out)
{
	auto_vec sources files = {0};
	folder_find_name(project->view, project->family, link->scope ?: source_folder(link->from),
			 link->scope ? NULL : source_namespace(link->from), link->name, &files);
	vec_each (file, &files)
		if (project_covers(project, (*file)->file))
			vec_push(out, *file);
}

static void list_definers(struct project *project, const char *name, sources *out)
{
	for (const struct definer *at = view_definers(project->view, project->family, name); at;
	     at = at->next)
		vec_push(out, at->source);
}

/* A few classes side by side with one method are mostly each other's alternatives. */
static bool are_siblings(const sources *files)
{
	vec_each (file, files)
		if (!text_equal(source_folder(*file), source_folder(files->items[0])))
			return false;
	return files->len > 1 && files->len <= MAX_SIBLINGS;
}

static void find_method(struct project *project, const struct link *link, sources *out)
{
	if (link->scope)
		find_in_folder(project, source_folder(link->from), link->name, out);
	if (link->scope && ecosystem_of(project->family)->packages_are_folders)
		return;
	auto_vec sources all = {0};
	list_definers(project, link->name, &all);
	if (!link->scope && are_siblings(&all) && name_is_distinct(link->name)) {
		vec_each (file, &all)
			vec_push(out, *file);
		return;
	}
	/* With no class, a name that several files define tells nothing. */
	if (!link->scope && all.len > 1)
		find_in_folder(project, source_folder(link->from), link->name, out);
	for (size_t i = 0; i < all.len && all.len <= (link->scope ? MAX_METHOD_FILES : 1); i++)
		vec_push(out, all.items[i]);
	size_t kept = 0;
	vec_each (file, out)
		if (link->scope ? text_has_word(source_text(*file), link->scope) : out->len == 1)
			out->items[kept++] = *file;
	out->len = kept;
}

/* Files that define the method, and say of an object or a function's result that it has the type.
 */
static void find_typed_literals(struct project *project, const struct link *link, sources *out)
{
	auto_free char *variable = xformat(": %s = {", link->scope),
		       *result = xformat("): %s ", link->scope);
	for (const struct definer *at = view_definers(project->view, project->family, link->name);
	     at; at = at->next)
		if (strstr(source_text(at->source), variable) ||
		    strstr(source_text(at->source), result))
			vec_push(out, at->source);
}

static void find_implementations(struct project *project, const struct link *link, sources *out)
{
	auto_vec sources files = {0};
	const struct semantics *does = project->rules->does;
	if (!view_definers(project->view, project->family, link->scope))
		return;
	view_subtypes(project->view, project->family, link->scope, &files);
	if (does->writes_methods_apart)
		list_definers(project, link->name, &files);
	if (does->has_default_exports)
		find_typed_literals(project, link, &files);
	vec_each (file, &files)
		if (text_has_word(source_text(*file), link->name) &&
		    (!does->writes_methods_apart || does->implements_implicitly ||
		     text_has_word(source_text(*file), link->scope) || *file == link->from))
			vec_push(out, *file);
}

static void find_overrides(struct project *project, const struct link *link, sources *out)
{
	auto_vec sources files = {0};
	view_subtypes(project->view, project->family, link->scope, &files);
	vec_each (file, &files)
		if (source_may_define_method(*file, link->name))
			vec_push(out, *file);
}

static void find_lookalikes(struct project *project, const struct link *link, sources *out)
{
	auto_vec sources files = {0};
	list_definers(project, link->name, &files);
	vec_each (file, &files) {
		const char *cursor = link->scope, *word = NULL;
		bool has_all = true;
		for (size_t len; has_all && (len = words_next(&cursor, &word));)
			has_all = text_has_word(source_text(*file), name_of_bytes(word, len));
		if (has_all)
			vec_push(out, *file);
	}
	/* So many share only an everyday name. */
	out->len = out->len > MAX_LOOKALIKES ? 0 : out->len;
}

static void find_parts(struct project *project, const struct link *link, sources *out)
{
	for (const struct definer *at = view_definers(project->view, project->family, link->scope);
	     at; at = at->next)
		if (at->source != link->from &&
		    (!ecosystem_of(project->family)->packages_are_folders ||
		     text_equal(source_folder(at->source), source_folder(link->from))) &&
		    text_has_word(source_text(at->source), link->name))
			vec_push(out, at->source);
}

void link_resolve(struct project *project, struct link *link)
{
	if (link->resolved)
		return;
	sources found = {0};
	if (link->kind == LINK_MODULE)
		find_module(project, link, &found);
	else if (link->kind == LINK_METHOD)
		find_method(project, link, &found);
	else if (link->kind == LINK_PART)
		find_parts(project, link, &found);
	else if (link->kind == LINK_OVERRIDE)
		find_overrides(project, link, &found);
	else if (link->kind == LINK_LOOKALIKE)
		find_lookalikes(project, link, &found);
	else if (link->kind == LINK_IMPLEMENTATION)
		find_implementations(project, link, &found);
	else if (ecosystem_of(project->family)->packages_are_folders)
		find_in_package(project, link, &found);
	else
		link->is_ambiguous = !source_find_name(link->from, project->family, link->scope,
						       link->name, &found);
	sources_sort_unique(&found);
	link->targets = index_adopt(project->view->index, &found);
	link->count = found.len;
	link->resolved = true;
}

const struct path *module_path(const struct source *file)
{
	const char *extension = strrchr(path_name(file->path), '.');
	auto_free char *stem = xmemdup(file->path, extension ? (size_t)(extension - file->path)
							     : strlen(file->path));
	return path_parse(stem);
}

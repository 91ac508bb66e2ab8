#include "agents/ecosystem/ecosystem.h"
#include "agents/syntax/xml.h"

#define MAX_FILES_TRIED 64
#define MAX_TRIED_IN_FOLDER 4

static void split_last(struct index *index, struct import *import)
{
	const char *dot = strrchr(import->module, '.');
	import->name = dot ? dot + 1 : import->module;
	import->module =
		arena_copy(&index->arena, import->module, dot ? (size_t)(dot - import->module) : 0);
}

static void read_imports(struct import_reader *reader)
{
	tokens_each (keyword, reader->tokens) {
		if (token_is_any(keyword, "class struct interface enum"))
			return;
		if (!token_is(keyword, "using"))
			continue;
		bool is_global = token_is(keyword - 1, "global");
		bool is_static = token_is(keyword + 1, "static");
		const struct token *token = keyword + 1 + is_static;
		const struct token *alias = token_is(token + 1, "=") ? token : NULL;
		token += alias ? 2 : 0;
		token += token_is(token + 1, "::") ? 2 : 0;
		struct import import = {.module = reader_path(reader, &token, "."),
					.flags = (is_global ? IMPORT_REEXPORT : 0) |
						 (is_static ? IMPORT_MEMBER : 0) |
						 (alias ? 0 : IMPORT_WILDCARD)};
		if (!token_is(token, ";"))
			continue;
		if (alias) {
			split_last(reader->index, &import);
			import.local = token_copy(reader->index, alias);
		}
		size_t from = reader->found.len;
		reader_add(reader, import, keyword);
		reader_end_statement(reader, from, keyword - is_global, token);
	}
}

static bool declares(struct source *file, const char *space)
{
	auto_free char *clause = xformat("namespace %s", space);
	const char *found =
		source_is(file, FAMILY_DOTNET) ? strstr(source_text(file), clause) : NULL;
	return found && strchr("; {\r\n", found[strlen(clause)]);
}

/* The file that stands for a folder may be its project, or its settings. */
static struct source *declarer_beside(struct source *file, const char *space)
{
	if (declares(file, space))
		return file;
	auto_vec sources beside = {0};
	view_list_folder(file->view, source_folder(file), FAMILY_DOTNET, &beside);
	for (size_t i = 0; i < MIN_OF(beside.len, MAX_TRIED_IN_FOLDER); i++)
		if (declares(beside.items[i], space))
			return beside.items[i];
	return NULL;
}

static struct source *nearest_in(const struct resolver *resolver, const struct source_link *link,
				 const char *space, bool is_folder, struct source *best)
{
	for (unsigned tried = 0; link && tried < MAX_FILES_TRIED; link = link->next) {
		if (best && path_shared_depth(link->source->path, resolver->path) <=
				    path_shared_depth(best->path, resolver->path))
			continue;
		tried++;
		if (is_folder)
			best = declarer_beside(link->source, space) ?: best;
		else if (declares(link->source, space))
			best = link->source;
	}
	return best;
}

static struct source *file_of_type(const struct resolver *resolver, const struct import *type)
{
	auto_free char *name = xformat("%s.cs", type->name);
	return nearest_in(resolver, view_named(resolver->view, name), type->module, false, NULL);
}

/* A folder is named for the end of its namespace: `Orders`, or `Shop.Orders`. */
static struct source *file_in_namespace(const struct resolver *resolver, const char *space)
{
	struct source *best = NULL;
	for (const char *end = space; *end; end += strcspn(end, "."), end += *end == '.')
		best = nearest_in(resolver, view_folders_named(resolver->view, end), space, true,
				  best);
	return best;
}

static bool shares_root(const char *a, const char *b)
{
	size_t len = strcspn(a, ".");
	return len == strcspn(b, ".") && strncasecmp(a, b, len) == 0;
}

/* A namespace may span projects and packages, so nothing is ever known to be missing. */
static struct destination resolve(const struct resolver *resolver)
{
	struct import import = *resolver->import;
	if (shares_root(import.module, "System"))
		return destination_outside(DESTINATION_STANDARD, import.module);
	if (import.flags & IMPORT_MEMBER)
		split_last(resolver->index, &import);
	struct source *file = import.name ? file_of_type(resolver, &import) : NULL;
	if (file)
		return (struct destination){DESTINATION_INTERNAL, file, .is_module = true};
	file = file_in_namespace(resolver, import.module);
	if (file)
		return (struct destination){DESTINATION_INTERNAL, file, .is_folder = true};
	vec_each (project, view_packages(resolver->view, FAMILY_DOTNET))
		if (shares_root(project->name, import.module))
			return destination_internal(NULL);
	return destination_outside(DESTINATION_EXTERNAL, import.module);
}

static bool is_project(const char *path)
{
	return text_ends_with(path, ".csproj");
}

static bool has_setting(const struct xml_element *element, const char *name)
{
	return xml_attribute(element, name) || xml_child(element, name);
}

static void read_items(struct package *package, const struct xml_element *parent)
{
	xml_each (element, parent) {
		const char *name = xml_attribute(element, "Include");
		/* Microsoft's packages add to namespaces that a project has anyway. */
		if (name && text_equal(element->name, "PackageReference"))
			package_require_on(package, name, element->line,
					   has_setting(element, "PrivateAssets") ||
							   shares_root(name, "System") ||
							   shares_root(name, "Microsoft")
						   ? REQUIREMENT_IMPLICIT
						   : REQUIREMENT_RUNTIME);
		if (text_equal(element->name, "RootNamespace") && *element->text)
			package->name = package_keep(package, element->text);
		package->is_library |=
			text_equal(element->name, "PackageId") ||
			(words_contain("IsPackable GeneratePackageOnBuild", element->name) &&
			 strcasecmp(element->text, "true") == 0);
		read_items(package, element);
	}
}

static void read_manifest(struct package *package)
{
	auto_arena struct arena arena = {0};
	auto_error struct error err = {0};
	const struct xml_element *project = NULL;
	const char *name = path_name(package->manifest->path);
	package->name = arena_copy(&package->index->arena, name, strlen(name) - strlen(".csproj"));
	if (xml_parse(&project, &arena, source_text(package->manifest),
		      source_size(package->manifest), &err) < 0)
		package_give_up(package, false, err.message);
	read_items(package, project);
}

/* Serilog.Sinks.File adds to the namespace Serilog, and AWSSDK.S3 holds Amazon.S3. */
static bool supplies(const char *requirement, const char *imported)
{
	return shares_root(requirement, imported) || package_names_overlap(requirement, imported) ||
	       (shares_root(requirement, "AWSSDK") && shares_root(imported, "Amazon"));
}

extern const struct layout dotnet_layout;
extern const struct registry registry_dotnet;

const struct ecosystem ecosystem_dotnet = {
	.family = FAMILY_DOTNET,
	.layout = &dotnet_layout,
	.separator = ".",
	.namespace_keyword = "namespace",
	.read_imports = read_imports,
	.resolve = resolve,
	.manifests = "",
	.is_other_manifest = is_project,
	.read_manifest = read_manifest,
	.registry = &registry_dotnet,
	.supplies = supplies,
};

#include "agents/ecosystem/ecosystem.h"
#include "agents/ecosystem/go/mod.h"
#include "agents/job/pattern.h"

static const struct token *read_spec(struct import_reader *reader, const struct token *first)
{
	const struct token *path = first + (first->kind != TOKEN_STRING);
	struct import import = {.module = reader_string(reader, path)};
	if (token_is(first, "."))
		import.flags = IMPORT_WILDCARD;
	else if (path != first)
		import.local = token_copy(reader->index, first);
	size_t from = reader->found.len;
	reader_add(reader, import, path);
	reader_end_statement(reader, from, first, path);
	return path + 1;
}

static void read_imports(struct import_reader *reader)
{
	tokens_each (token, reader->tokens) {
		if (token_is(token, "func"))
			return;
		if (!token_is(token, "import"))
			continue;
		if (!token_is(token + 1, "(")) {
			read_spec(reader, token + 1);
			continue;
		}
		for (token += 2; token->kind != TOKEN_END && !token_is(token, ")");)
			token = token_is(token, ";") ? token + 1 : read_spec(reader, token);
	}
}

static struct source *any_file_of(const struct view *view, const char *folder)
{
	auto_vec sources files = {0};
	view_list_folder(view, folder, FAMILY_GO, &files);
	vec_each (file, &files)
		if (!text_ends_with((*file)->path, "_test.go"))
			return *file;
	return NULL;
}

/* With no go.mod, the repository lies somewhere below the start of its import paths. */
static struct source *file_at_end(const struct view *view, const char *path)
{
	struct source *file = NULL;
	bool is_standard = words_contain_n(
		"archive compress container crypto database debug encoding go hash "
		"html image io log math mime net os path regexp runtime sync testing text unicode",
		path, strcspn(path, "/"));
	while (!is_standard && !file && (path = strchr(path, '/')))
		file = *++path ? any_file_of(view, path) : NULL;
	return file;
}

static struct destination resolve(const struct resolver *resolver)
{
	const char *path = resolver->import->module;
	struct source *file = NULL;
	const struct package *owner = NULL,
			     *own = view_package_of(resolver->view, FAMILY_GO, resolver->path);
	const struct packages *modules = view_packages(resolver->view, FAMILY_GO);
	vec_each (module, modules)
		if (module->name && path_is_under(path, module->name) &&
		    (!owner || strlen(module->name) + (module == own) > strlen(owner->name)))
			owner = module;
	if (owner && own)
		vec_each (requirement, &own->requirements)
			if (path_is_under(path, requirement->name) &&
			    strlen(requirement->name) > strlen(owner->name))
				return destination_outside(DESTINATION_EXTERNAL, path);
	if (!owner && !own && (file = file_at_end(resolver->view, path)))
		return (struct destination){DESTINATION_EXTERNAL, .package = path,
					    .folder = source_folder(file)};
	if (!owner)
		return destination_outside(memchr(path, '.', strcspn(path, "/"))
						   ? DESTINATION_EXTERNAL
						   : DESTINATION_STANDARD,
					   path);

	const char *folder = path_join(resolver->index, owner->folder, path + strlen(owner->name));
	file = folder ? any_file_of(resolver->view, folder) : NULL;
	struct destination destination =
		file || owner != own ? destination_internal(file) : destination_missing(folder);
	destination.is_folder = file;
	destination.folder = file ? folder : NULL;
	destination.package = owner == own ? NULL : path;
	return destination;
}

/* The last part of the module's path, before any major version. */
static const char *program_name(const struct package *package)
{
	if (!pattern_is_in("/v\\d+$", package->name))
		return path_name(package->name);
	auto_free char *parent = path_parent(package->name);
	return name_of(path_name(parent));
}

/* A file behind a build tag, such as a generator, makes no program of its folder. */
static bool holds_program(const struct package *package)
{
	auto_vec sources files = {0};
	view_list_folder(package->manifest->view, package->folder, FAMILY_GO, &files);
	vec_each (file, &files)
		if (pattern_is_in("^package main\\b", source_text(*file)) &&
		    !pattern_is_in("^// ?(?:go:build|\\+build) ", source_text(*file)))
			return true;
	struct view *view = package->manifest->view;
	/* A library with a command of its own name has a package at its root as well. */
	return view_findf(view, "%s/main.go", package->folder) ||
	       (!files.len && package->name &&
		view_findf(view, "%s/cmd/%s/main.go", package->folder, program_name(package)));
}

static void read_manifest(struct package *package)
{
	auto_arena struct arena arena = {0};
	auto_vec directive_list directives = {0};
	go_mod_read(&directives, &arena, source_text(package->manifest));
	vec_each (directive, &directives) {
		if (text_equal(directive->verb, "module"))
			package->name = package_keep(package, directive->words[0]);
		else if (text_equal(directive->verb, "require"))
			package_require_on(package, directive->words[0], directive->line,
					   directive->is_indirect ? REQUIREMENT_IMPLICIT
								  : REQUIREMENT_RUNTIME);
	}
	package->is_library = !holds_program(package);
}

static bool supplies(const char *requirement, const char *imported)
{
	return path_is_under(imported, requirement);
}

extern const struct layout go_layout;
extern const struct registry registry_go;

const struct ecosystem ecosystem_go = {
	.family = FAMILY_GO,
	.layout = &go_layout,
	.packages_are_folders = true,
	.read_imports = read_imports,
	.resolve = resolve,
	.manifests = "go.mod",
	.read_manifest = read_manifest,
	.registry = &registry_go,
	.supplies = supplies,
};

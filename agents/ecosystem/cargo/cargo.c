#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"

#define MAX_GROUP_DEPTH 16

/* Where the reader is: inline modules change what `super` and `self` mean. */
struct scope {
	unsigned flags;
	int inline_modules;
	const char *file; /* that `#[path]` gives the next module, or NULL */
};

static void add_path(struct import_reader *reader, struct scope scope, const char *path,
		     const char *local, const struct token *at)
{
	int levels = scope.inline_modules;
	for (; levels > 0 && text_starts_with(path, "super::"); levels--)
		path += strlen("super::");
	bool climbed = levels < scope.inline_modules;
	if (levels > 0 && (climbed || text_starts_with(path, "self::")))
		return;
	char *module =
		arena_format(&reader->index->arena, "%s%s",
			     climbed && !text_starts_with(path, "super::") ? "self::" : "", path);
	struct import import = {.module = module, .local = local, .flags = scope.flags};
	char *colon = strrchr(module, ':');
	if (colon && colon > module) {
		colon[-1] = '\0';
		import.name = text_equal(colon + 1, "*") ? NULL : colon + 1;
		import.flags |= import.name ? 0 : IMPORT_WILDCARD;
	}
	reader_add(reader, import, at);
}

static const struct token *read_use_tree(struct import_reader *reader, struct scope scope,
					 const struct token *token, const char *prefix, int depth)
{
	struct arena *arena = &reader->index->arena;
	token += token_is(token, "::");
	const struct token *first = token;
	const char *tail = reader_path(reader, &token, "::");
	const char *path =
		!*tail || (*prefix && text_equal(tail, "self"))
			? prefix
			: arena_format(arena, "%s%s%s", prefix, *prefix ? "::" : "", tail);
	token += token_is(token, "::");
	if (token_is(token, "{") && depth < MAX_GROUP_DEPTH) {
		do
			token = token_is(token + 1, "}")
					? token + 1
					: read_use_tree(reader, scope, token + 1, path, depth + 1);
		while (token_is(token, ","));
		return token + token_is(token, "}");
	}
	if (token_is(token, "*")) {
		add_path(reader, scope, arena_format(arena, "%s::*", path), NULL, token);
		return token + 1;
	}
	bool renamed = token_is(token, "as");
	const char *colon = strrchr(path, ':');
	if (*tail)
		add_path(reader, scope, path,
			 renamed ? token_copy(reader->index, token + 1)
				 : (colon ? colon + 1 : path),
			 first);
	return renamed ? token + 2 : token;
}

/* Reads whatever import starts at `token`, and gives its last token. */
static const struct token *read_item(struct import_reader *reader, struct scope scope,
				     const struct token *token)
{
	const struct token *end = token + 1;
	size_t from = reader->found.len;
	if (token_is(token, "use") && !token_is(end, "<")) {
		scope.flags |= token_is_any(token - 1, "pub )") ? IMPORT_REEXPORT : 0;
		end = read_use_tree(reader, scope, end, "", 0) + 1;
	} else if (token_is(token, "mod") && token_is(token + 2, ";") && scope.file) {
		reader_add(reader,
			   (struct import){scope.file, .local = token_copy(reader->index, end),
					   .flags = scope.flags | IMPORT_BY_FILE},
			   token);
		end += 2;
	} else if (token_is(token, "mod") && token_is(token + 2, ";") && !scope.inline_modules) {
		scope.flags |= IMPORT_BY_FILE | (token_is(token - 1, "pub") ? IMPORT_REEXPORT : 0);
		add_path(
			reader, scope,
			arena_format(&reader->index->arena, "self::%.*s", (int)end->len, end->text),
			NULL, token);
		end += 2;
	} else if (token->kind == TOKEN_NAME &&
		   (token_is(token - 1, "crate") ||
		    (token_is(end, "::") && islower((unsigned char)*token->text) &&
		     !token_is_member(token)))) {
		end = token;
		scope.flags |= IMPORT_INLINE;
		add_path(reader, scope, reader_path(reader, &end, "::"), NULL, token);
	}
	reader_end_statement(reader, from, token, end - 1);
	return end - 1;
}

static unsigned attribute_flags(const struct token *open, const struct token *close)
{
	unsigned flags = token_is_any(open + 1, "cfg cfg_attr path") ? IMPORT_OPTIONAL : 0;
	for (const struct token *token = open; close->kind != TOKEN_END && token < close; token++)
		if (token_is(token, "test"))
			flags |= IMPORT_FOR_TESTS;
	return flags;
}

static void read_imports(struct import_reader *reader)
{
	auto_vec VEC(struct scope) scopes = {0};
	vec_push(&scopes, (struct scope){0});
	unsigned attributes = 0;
	const char *file = NULL;
	tokens_each (token, reader->tokens) {
		struct scope scope = scopes.items[scopes.len - 1];
		scope.flags |= attributes;
		if (token_is(token, "#") && token_is(token + 1, "["))
			attributes |= attribute_flags(token + 1, token_closer(token + 1));
		if (token_is(token, "path") && token_is(token - 2, "#") && token_is(token + 1, "="))
			file = reader_string(reader, token + 2);
		if (token_is(token, "{")) {
			scope.inline_modules += token_is(token - 2, "mod");
			/* A macro decides what becomes of its body. */
			scope.flags |= token_is(token - 1, "!") || token_is(token - 2, "!")
					       ? IMPORT_OPTIONAL
					       : 0;
			vec_push(&scopes, scope);
		} else if (token_is(token, "}") && scopes.len > 1) {
			scopes.len--;
		} else if (token_is_word(token)) {
			scope.file = file && text_ends_with(file, ".rs") && !scope.inline_modules
					     ? file
					     : NULL;
			token = read_item(reader, scope, token);
		}
		if (token_is(token, "{") || token_is(token, ";")) {
			attributes = 0;
			file = NULL;
		}
	}
}

static bool is_root_file(const char *path)
{
	const char *name = path_name(path);
	auto_free char *parent = path_parent(path);
	return words_contain("lib.rs main.rs build.rs", name) ||
	       (words_contain("bin tests examples benches", path_name(parent)) &&
		!strstr(path, "src/tests/"));
}

/* The folder that holds a module's children. */
static const char *children_of(struct index *index, const char *path)
{
	if (is_root_file(path) || text_equal(path_name(path), "mod.rs") ||
	    !text_ends_with(path, ".rs"))
		return path_up(index, path);
	return arena_copy(&index->arena, path, strlen(path) - strlen(".rs"));
}

static struct source *module_of(const struct view *view, const char *folder)
{
	static const char *const forms[] = {"/lib.rs", "/main.rs", "/mod.rs", ".rs"};
	struct source *found = NULL;
	for (size_t i = 0; folder && !found && i < COUNT_OF(forms); i++)
		found = view_findf(view, "%s%s", folder, forms[i]);
	return found;
}

/* The file that a `#[path]` in `parent` gives its module of that name, or NULL. */
static struct source *placed_module(struct source *parent, const char *name)
{
	if (!parent || !strstr(source_text(parent), "#[path"))
		return NULL;
	vec_each (import, source_imports(parent))
		if (import->flags & IMPORT_BY_FILE && text_equal(import->local, name))
			return import_target(parent, import);
	return NULL;
}

static const char *crate_root(const struct resolver *resolver)
{
	for (const char *folder = resolver->folder; folder && !is_root_file(resolver->path);
	     folder = path_up(resolver->index, folder))
		if (view_findf(resolver->view, "%s/lib.rs", folder) ||
		    view_findf(resolver->view, "%s/main.rs", folder))
			return folder;
	return is_root_file(resolver->path) ? resolver->folder : NULL;
}

static const char *starting_folder(const struct resolver *resolver, const char *first,
				   const char **package)
{
	const char *own = children_of(resolver->index, resolver->path);
	if (text_equal(first, "crate"))
		return crate_root(resolver);
	if (text_equal(first, "self"))
		return own;
	if (text_equal(first, "super"))
		return path_up(resolver->index, own);
	const char *child = path_join(resolver->index, own, first);
	struct source *placed = placed_module(view_find(resolver->view, resolver->path), first);
	if (placed)
		return children_of(resolver->index, placed->path);
	if (view_findf(resolver->view, "%s.rs", child) ||
	    view_findf(resolver->view, "%s/mod.rs", child))
		return child;
	*package = first;
	const struct requirement *declared = package_requirement(
		view_package_of(resolver->view, FAMILY_CARGO, resolver->path), first);
	const char *name = declared && declared->real_name ? declared->real_name : first;
	vec_each (crate, view_packages(resolver->view, FAMILY_CARGO))
		if (crate->name && package_names_match(crate->name, name))
			return path_join(resolver->index, crate->folder, "src");
	return NULL;
}

static struct destination resolve(const struct resolver *resolver)
{
	struct index *index = resolver->index;
	const struct import *import = resolver->import;
	if (text_ends_with(import->module, ".rs"))
		return destination_internal(view_find(
			resolver->view, path_join(index, resolver->folder, import->module)));
	char *rest =
		arena_format(&index->arena, "%s%s%s", path_from_name(index, import->module, "::"),
			     import->name ? "/" : "", import->name ? import->name : "");
	const char *first = strsep(&rest, "/"), *package = NULL;
	if (words_contain("std core alloc proc_macro test", first))
		return destination_outside(DESTINATION_STANDARD, first);
	const char *folder = starting_folder(resolver, first, &package);
	if (!folder)
		return destination_outside(package ? DESTINATION_EXTERNAL : DESTINATION_UNKNOWN,
					   package);

	struct source *file = text_equal(first, "self") ? view_find(resolver->view, resolver->path)
							: module_of(resolver->view, folder);
	for (const char *part; (part = strsep(&rest, "/"));) {
		const char *next = text_equal(part, "super") ? path_up(index, folder)
							     : path_join(index, folder, part);
		struct source *module = module_of(resolver->view, next);
		if (!module && !(import->flags & IMPORT_BY_FILE) &&
		    (module = placed_module(file, part)))
			next = children_of(index, module->path);
		if (!module && (import->flags & IMPORT_BY_FILE))
			return destination_missing(arena_format(&index->arena, "%s.rs", next));
		if (!module)
			return (struct destination){
				file ? DESTINATION_INTERNAL : DESTINATION_UNKNOWN, file,
				.is_partial = rest || !import->name, .package = package};
		folder = next;
		file = module;
	}
	return (struct destination){file ? DESTINATION_INTERNAL : DESTINATION_UNKNOWN, file,
				    .is_module = true, .package = package};
}

static void require_keys(struct package *package, const struct yaml_value *table,
			 enum requirement_kind kind)
{
	yaml_each (entry, table) {
		size_t count = package->requirements.len;
		package_require_on(package, entry->key, entry->key_line, kind);
		if (package->requirements.len > count)
			package->requirements.items[count].real_name =
				package_keep(package, yaml_text(entry, "package"));
	}
}

static void read_dependencies(struct package *package, const struct yaml_value *holder)
{
	yaml_each (table, holder)
		if (table->key && text_ends_with(table->key, "dependencies"))
			require_keys(package, table,
				     text_starts_with(table->key, "dev") ? REQUIREMENT_DEVELOPMENT
									 : REQUIREMENT_RUNTIME);
}

static void read_manifest(struct package *package)
{
	auto_arena struct arena arena = {0};
	const struct yaml_value *root = package_read_toml(package, &arena);
	const char *name = document_text(root, "lib.name");
	package->name = package_keep(package, name ? name : document_text(root, "package.name"));
	package->is_library = yaml_get(root, "lib") ||
			      view_findf(package->manifest->view, "%s/src/lib.rs", package->folder);
	read_dependencies(package, root);
	yaml_each (target, yaml_get(root, "target"))
		read_dependencies(package, target);
	require_keys(package, document_at(root, "workspace.dependencies"), REQUIREMENT_IMPLICIT);
}

extern const struct layout cargo_layout;
extern const struct registry registry_cargo;

const struct ecosystem ecosystem_cargo = {
	.family = FAMILY_CARGO,
	.layout = &cargo_layout,
	.separator = "::",
	.read_imports = read_imports,
	.resolve = resolve,
	.manifests = "Cargo.toml",
	.read_manifest = read_manifest,
	.registry = &registry_cargo,
	.supplies = package_names_overlap,
};

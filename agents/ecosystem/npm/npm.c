#include "agents/ecosystem/npm/npm.h"

#include <ctype.h>

#include "agents/job/path_traits.h"

#define MAX_EXTENDS 8

static const char extensions[] = "ts tsx js jsx mjs cjs mts cts d.ts json vue svelte node coffee "
				 "native.js ios.js native.tsx ios.tsx";
static const char standard_modules[] =
	"assert async_hooks buffer child_process cluster console constants crypto dgram "
	"diagnostics_channel dns domain events fs http http2 https inspector module net os path "
	"perf_hooks process punycode querystring readline repl stream string_decoder sys timers "
	"tls trace_events tty url util v8 vm wasi worker_threads zlib bun vscode k6";

static struct source *with_extension(const struct view *view, const char *path, size_t len,
				     const char *infix)
{
	struct source *found = NULL;
	const char *cursor = extensions, *extension = NULL;
	for (size_t size; !found && (size = words_next(&cursor, &extension));)
		found = view_findf(view, "%.*s%s.%.*s", (int)len, path, infix, (int)size,
				   extension);
	return found;
}

static struct source *module_at(struct view *view, const char *path)
{
	if (!path)
		return NULL;
	size_t len = strlen(path);
	struct source *found = view_find(view, path);
	if (!found)
		found = with_extension(view, path, len, "");
	/* TypeScript names a module by what it will be compiled to. */
	if (!found && words_contain("js jsx mjs cjs", path_extension(path)))
		found = with_extension(view, path, len - strlen(path_extension(path)) - 1, "");
	if (found || !view_has_folder(view, path))
		return found;
	const char *main =
		json_text(source_json(view_findf(view, "%s/package.json", path)), "main");
	const char *entry = main ? path_join(view->index, path, main) : NULL;
	if (entry && !(found = view_find(view, entry)))
		found = with_extension(view, entry, strlen(entry), "");
	return found ? found : with_extension(view, path, len, "/index");
}

struct source *javascript_entry(const struct package *package, const char *path)
{
	struct view *view = package->manifest->view;
	path = path_join(package->index, "", path);
	if (!path)
		return NULL;
	struct source *found = module_at(view, path_join(package->index, package->folder, path));
	if (found && !build_output_root(found))
		return found;
	for (size_t len; (len = strcspn(path, "/")) && path[len] &&
			 words_contain_n("dist build lib out esm cjs es types", path, len);)
		path += len + 1;
	auto_free char *in_sources = xformat(
		"src/%.*s", (int)strlen(path) - (text_ends_with(path, ".d.ts") ? 5 : 0), path);
	struct source *source =
		module_at(view, path_join(package->index, package->folder, in_sources));
	return source ? source : found;
}

static const char *first_path(const json_t *value, int depth)
{
	const char *key = NULL, *found = json_string_value(value);
	json_t *inner = NULL;
	if (json_is_array(value) && depth < MAX_EXTENDS)
		return first_path(json_array_get(value, 0), depth + 1);
	json_object_foreach ((json_t *)value, key, inner)
		if (!found && *key != '.' && depth < MAX_EXTENDS)
			found = first_path(inner, depth + 1);
	return found;
}

/* Looks a specifier up in tsconfig's `paths` or package.json's `exports` or `imports`. */
static const char *substitute(struct index *index, const json_t *patterns, const char *specifier,
			      size_t choice)
{
	const char *key = NULL, *best = NULL;
	size_t best_len = 0, len = strlen(specifier);
	json_t *value = NULL;
	json_object_foreach ((json_t *)patterns, key, value) {
		const char *star = strchr(key, '*');
		const char *path = first_path(choice ? json_array_get(value, choice) : value, 0);
		if (text_equal(key, specifier))
			return path;
		size_t head = star ? (size_t)(star - key) : 0;
		if (!star || !path || len + 1 < strlen(key) || strncmp(key, specifier, head) != 0 ||
		    !text_ends_with(specifier, star + 1) || (best && head < best_len))
			continue;
		const char *slot = strchrnul(path, '*');
		best = arena_format(&index->arena, "%.*s%.*s%s", (int)(slot - path), path,
				    *slot ? (int)(len + 1 - strlen(key)) : 0, specifier + head,
				    slot + (*slot != '\0'));
		best_len = head;
	}
	return best;
}

struct aliases {
	const json_t *paths;
	const char *base, *paths_folder;
	int files_left;
};

/* `extends` names a file, or one in a package of the workspace. */
static struct source *parent_config(struct view *view, const char *folder, const char *name)
{
	if (*name == '.')
		return module_at(view, path_join(view->index, folder, name));
	vec_each (package, view_packages(view, FAMILY_NPM)) {
		if (!package->name || !path_is_under(name, package->name))
			continue;
		const char *rest = name + strlen(package->name);
		return module_at(view, path_join(view->index, package->folder,
						 *rest ? rest + 1 : "tsconfig.json"));
	}
	return NULL;
}

/* A file's own settings win, and then those of its last parent. */
static void read_aliases(struct source *config, struct aliases *aliases)
{
	if (!config || aliases->files_left-- <= 0)
		return;
	const json_t *json = source_json(config), *parents = json_at(json, "extends");
	const char *folder = source_folder(config),
		   *url = json_text(json, "compilerOptions.baseUrl");
	if (!aliases->base && url)
		aliases->base = path_join(config->view->index, folder, url);
	if (!aliases->paths && (aliases->paths = json_at(json, "compilerOptions.paths")))
		aliases->paths_folder = folder;
	for (size_t i = MAX_OF(json_array_size(parents), 1);
	     i-- > 0 && !(aliases->base && aliases->paths);) {
		const char *name = json_string_value(
			json_is_array(parents) ? json_array_get(parents, i) : parents);
		if (name)
			read_aliases(parent_config(config->view, folder, name), aliases);
	}
}

static struct destination resolve_by_config(const struct resolver *resolver, struct source *config)
{
	struct index *index = resolver->index;
	struct aliases aliases = {.files_left = MAX_EXTENDS};
	read_aliases(config, &aliases);
	const char *specifier = resolver->import->module, *base = aliases.base;
	const json_t *paths = aliases.paths;
	const char *expected = NULL, *path = NULL;
	for (size_t choice = 0; paths && (path = substitute(index, paths, specifier, choice));
	     choice++) {
		expected = path_join(index, base ? base : aliases.paths_folder, path);
		struct source *found = module_at(resolver->view, expected);
		if (found)
			return destination_internal(found);
	}
	struct source *found =
		base ? module_at(resolver->view, path_join(index, base, specifier)) : NULL;
	return found ? destination_internal(found)
		     : destination_missing(json_object_get(paths, "*") ? NULL : expected);
}

/* Deno's import map and module-alias replace the start of a specifier. */
static struct source *resolve_by_prefix(const struct resolver *resolver, const char *folder,
					const char *file, const char *section)
{
	const char *specifier = resolver->import->module, *key = NULL;
	json_t *value = NULL;
	json_object_foreach (
		json_object_get(source_json(view_findf(resolver->view, "%s/%s", folder, file)),
				section),
		key, value) {
		const char *to = json_string_value(value);
		if (!to || !*key || !text_starts_with(specifier, key) ||
		    !(text_ends_with(key, "/") || strchr("/", specifier[strlen(key)])))
			continue;
		auto_free char *path = xformat("%s%s", to, specifier + strlen(key));
		struct source *found =
			module_at(resolver->view, path_join(resolver->index, folder, path));
		if (found)
			return found;
	}
	return NULL;
}

static struct destination resolve_alias(const struct resolver *resolver)
{
	static const char *const names[] = {"tsconfig.json", "jsconfig.json", "tsconfig.app.json",
					    "tsconfig.base.json"};
	for (const char *folder = resolver->folder; folder;
	     folder = path_up(resolver->index, folder)) {
		for (size_t i = 0; i < COUNT_OF(names); i++) {
			struct destination destination = resolve_by_config(
				resolver, view_findf(resolver->view, "%s/%s", folder, names[i]));
			if (destination.kind != DESTINATION_UNKNOWN)
				return destination;
		}
		struct source *mapped =
			resolve_by_prefix(resolver, folder, "deno.json", "imports")
				?: resolve_by_prefix(resolver, folder, "package.json",
						     "_moduleAliases");
		if (mapped)
			return destination_internal(mapped);
	}
	return destination_internal(NULL);
}

static struct source *resolve_in_package(const struct package *package, const char *subpath)
{
	const json_t *json = source_json(package->manifest), *exports = json_at(json, "exports");
	auto_free char *key = xformat(".%s", subpath);
	const char *paths[] = {
		substitute(package->index, exports, key, 0),
		*subpath ? key : first_path(exports, 0),
		*subpath ? NULL : json_text(json, "module"),
		*subpath ? NULL : json_text_or(json, "main", "index"),
		*subpath ? NULL : "index",
	};
	struct source *found = NULL;
	for (size_t i = 0; !found && i < COUNT_OF(paths); i++)
		found = paths[i] ? javascript_entry(package, paths[i]) : NULL;
	return found;
}

/* What the nearest manifest that lists the package gives for its version, or NULL. */
static const char *declared_version(const struct resolver *resolver, const char *name,
				    const char **folder)
{
	static const char *const sections[] = {"dependencies", "devDependencies",
					       "peerDependencies", "optionalDependencies"};
	for (*folder = resolver->folder; *folder; *folder = path_up(resolver->index, *folder)) {
		const json_t *json =
			source_json(view_findf(resolver->view, "%s/package.json", *folder));
		for (size_t i = 0; json && i < COUNT_OF(sections); i++) {
			const json_t *version = json_object_get(json_at(json, sections[i]), name);
			if (json_is_string(version))
				return json_string_value(version);
		}
	}
	return NULL;
}

/* A version can name another package, as "npm:real@1" does, or a folder. */
static bool installs(const struct package *package, const char *name, const char *version,
		     const char *folder)
{
	const char *colon = version ? strchr(version, ':') : NULL;
	if (!colon ||
	    !words_contain_n("npm workspace file link portal", version, (size_t)(colon - version)))
		return text_equal(package->name, name);
	const char *target = colon + 1;
	if (*target == '.' || !words_contain_n("npm workspace", version, (size_t)(colon - version)))
		return text_equal(package->folder, path_join(package->index, folder, target));
	if (*target != '@' && !isalpha((unsigned char)*target))
		return text_equal(package->name, name);
	auto_free char *real = xmemdup(target, 1 + strcspn(target + 1, "@"));
	return text_equal(package->name, real);
}

/* Bundlers and NODE_PATH make aliases in settings that are code, and nearly always these. */
static struct source *by_convention(const struct resolver *resolver)
{
	const char *specifier = resolver->import->module, *slash = strchr(specifier, '/');
	if (!slash)
		return NULL;
	const char *path = specifier + strspn(specifier, "@~#$");
	struct source *found = NULL;
	for (const char *folder = resolver->folder; folder && !found;
	     folder = path_up(resolver->index, folder)) {
		static const char *const roots[] = {"", "src", "app"};
		for (size_t i = 0; i < COUNT_OF(roots) && !found; i++) {
			auto_free char *top =
				xformat("%s/%.*s", roots[i], (int)strcspn(path, "/"), path);
			if (view_has_folder(resolver->view,
					    path_join(resolver->index, folder, top)))
				found = module_at(
					resolver->view,
					path_join(resolver->index,
						  path_join(resolver->index, folder, roots[i]),
						  path));
		}
	}
	return found;
}

static struct destination resolve_package(const struct resolver *resolver)
{
	const char *specifier = resolver->import->module;
	size_t len = strcspn(specifier, "/");
	if (*specifier == '@' && specifier[len])
		len += 1 + strcspn(specifier + len + 1, "/");
	const char *name = arena_copy(&resolver->index->arena, specifier, len);
	if (strpbrk(specifier, ":!"))
		return destination_internal(NULL);
	if (!isalnum((unsigned char)name[*name == '@']))
		return destination_internal(by_convention(resolver));
	const char *folder = NULL, *version = declared_version(resolver, name, &folder);
	const struct packages *packages = view_packages(resolver->view, FAMILY_NPM);
	vec_each (package, packages) {
		if (!installs(package, name, version, folder) ||
		    path_traits(package->manifest->path) & TRAIT_FIXTURE)
			continue;
		struct destination destination =
			destination_internal(resolve_in_package(package, specifier + len));
		destination.package = name;
		return destination;
	}
	if (words_contain(standard_modules, name))
		return destination_outside(DESTINATION_STANDARD, name);
	struct source *found = version ? NULL : by_convention(resolver);
	if (found)
		return destination_internal(found);
	struct destination destination = destination_outside(DESTINATION_EXTERNAL, name);
	const char *real =
		version && text_starts_with(version, "npm:") ? version + strlen("npm:") : "";
	if (*real)
		destination.real_module =
			arena_format(&resolver->index->arena, "%.*s%s",
				     1 + (int)strcspn(real + 1, "@"), real, specifier + len);
	return destination;
}

static struct destination resolve(const struct resolver *resolver)
{
	const char *specifier = resolver->import->module;
	if (text_starts_with(specifier, "./") || text_starts_with(specifier, "../") ||
	    words_contain(". ..", specifier)) {
		auto_free char *relative = xmemdup(specifier, strcspn(specifier, "?"));
		const char *path = path_join(resolver->index, resolver->folder, relative);
		struct source *found = module_at(resolver->view, path);
		return found ? destination_internal(found) : destination_missing(path);
	}
	if (*specifier == '#') {
		const struct package *own =
			view_package_of(resolver->view, FAMILY_NPM, resolver->path);
		const char *path = own ? substitute(resolver->index,
						    json_at(source_json(own->manifest), "imports"),
						    specifier, 0)
				       : NULL;
		if (path)
			return destination_internal(javascript_entry(own, path));
	}
	struct destination alias = resolve_alias(resolver), package = resolve_package(resolver);
	if (alias.kind == DESTINATION_UNKNOWN ||
	    (alias.kind == DESTINATION_MISSING && package.kind != DESTINATION_UNKNOWN))
		return alias.kind == DESTINATION_MISSING && package.kind == DESTINATION_EXTERNAL
			       ? destination_outside(DESTINATION_UNKNOWN, package.package)
			       : package;
	alias.package = package.kind == DESTINATION_INTERNAL ? package.package : NULL;
	return alias;
}

static void read_manifest(struct package *package)
{
	const json_t *json = source_json(package->manifest);
	package->name = json_text(json, "name");
	package->is_library =
		!json_flag(json, "private") && (json_at(json, "main") || json_at(json, "exports") ||
						json_at(json, "files") || json_at(json, "module"));
	package_require_keys(package, "peerDependencies", REQUIREMENT_IMPLICIT);
	package_require_keys(package, "optionalDependencies", REQUIREMENT_IMPLICIT);
	package_require_keys(package, "dependencies", REQUIREMENT_RUNTIME);
	package_require_keys(package, "devDependencies", REQUIREMENT_DEVELOPMENT);
}

extern const struct layout npm_layout;
extern const struct registry registry_npm;

const struct ecosystem ecosystem_npm = {
	.family = FAMILY_NPM,
	.layout = &npm_layout,
	.read_imports = javascript_read_imports,
	.resolve = resolve,
	.manifests = "package.json",
	.read_manifest = read_manifest,
	.registry = &registry_npm,
};

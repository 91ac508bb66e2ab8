#include "agents/ecosystem/npm/npm.h"

/* Next.js, Nuxt, SvelteKit, Remix, Astro and serverless hosts serve a file by its path. */
static enum placement place(const char *path)
{
	static const char *const served[] = {"pages/api/", "server/api/", "server/routes/",
					     "server/middleware/", "netlify/functions/"};
	const char *name = path_name(path),
		   *below = path + (text_starts_with(path, "src/") ? strlen("src/") : 0);
	if (strstr(name, ".test.") || strstr(name, ".spec.") || strstr(name, "-spec.") ||
	    strstr(path, "__"))
		return PLACED_ANYWHERE;
	for (size_t i = 0; i < COUNT_OF(served); i++)
		if (text_starts_with(below, served[i]))
			return PLACED_IN_PRODUCT;
	bool is_route =
		text_starts_with(below, "app/")
			? words_contain_n("route page layout actions", name, strcspn(name, "."))
			: text_starts_with(below, "routes/") && *name == '+';
	return is_route ? PLACED_IN_PRODUCT : PLACED_ANYWHERE;
}

#define MAX_MANIFEST_DEPTH 6

static bool manifest_names(const struct package *package, const json_t *value,
			   const struct source *file, int depth)
{
	const char *path = json_string_value(value), *key = NULL;
	if (path)
		return strchr(path, '*') || javascript_entry(package, path) == file;
	json_t *inner = NULL;
	json_object_foreach ((json_t *)value, key, inner)
		if (depth < MAX_MANIFEST_DEPTH && manifest_names(package, inner, file, depth + 1))
			return true;
	return false;
}

static bool publishes(struct source *file, const struct package *package)
{
	static const char *const keys[] = {"main", "module", "browser", "types", "bin", "exports"};
	for (size_t i = 0; package && i < COUNT_OF(keys); i++)
		if (manifest_names(package, json_at(source_json(package->manifest), keys[i]), file,
				   0))
			return true;
	const char *folder = source_folder(file), *root = package ? package->folder : "";
	bool at_top = text_equal(folder, root) ||
		      text_equal(folder, path_join(file->view->index, root, "src"));
	return (at_top && text_equal(source_stem(file), "index")) ||
	       path_folder_among(file->path, "pages");
}

static bool reaches_in(struct source *importer, struct import *import)
{
	const struct destination *destination = import_destination(importer, import);
	struct view *view = importer->view;
	const struct package *own = view_package_of(view, FAMILY_NPM, importer->path);
	const struct package *other =
		destination->file ? view_package_of(view, FAMILY_NPM, destination->file->path)
				  : NULL;
	if (!own || !other || !other->name || path_is_under(importer->path, other->folder) ||
	    path_is_under(other->folder, own->folder) || !source_language(destination->file))
		return false;
	if (*import->module == '.')
		return true;
	const char *subpath = text_starts_with(import->module, other->name)
				      ? import->module + strlen(other->name)
				      : "";
	const json_t *exports = json_at(source_json(other->manifest), "exports");
	if (!*subpath || !exports)
		return path_folder_among(subpath, "src internal private");
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)exports, key, value)
		if (*key == '.' &&
		    strncmp(key + 1, subpath,
			    strchr(key, '*') ? strcspn(key + 1, "*") : strlen(key)) == 0)
			return false;
	return true;
}

/* What TypeScript is built into may be a CommonJS module, which is its own default export. */
static bool wraps_when_built(const struct source *importer, const struct source *module)
{
	return text_equal(path_extension(importer->path), "mjs") &&
	       text_equal(path_extension(module->path), "ts");
}

const struct layout npm_layout = {
	.place = place,
	.index_stem = "index",
	.bundle_extensions = "js mjs cjs",
	.wraps_when_built = wraps_when_built,
	.test_marks = "describe( expect( vitest jest. @jest/ supertest node:test "
		      "@playwright/test mocha sinon",
	.route_marks = "req. request. ctx. Request Router( @Controller( defineEventHandler "
		       "searchParams event.body queryStringParameters",
	.has_aliases = true,
	.is_minified = true,
	.publishes = publishes,
	.reaches_in = reaches_in,
	.declared_in = DECLARED_IN_MANIFEST_ABOVE,
	.imports_spell_requirements = true,
	.unimported =
		{.names = "typescript tslib react react-dom react-native next nuxt vue svelte "
			  "core-js "
			  "regenerator-runtime reflect-metadata rxjs zone.js sharp sass less "
			  "postcss "
			  "autoprefixer tailwindcss prettier jest mocha vitest vite rollup esbuild "
			  "nodemon "
			  "pm2 ts-node tsx husky prisma pg pg-hstore mysql mysql2 sqlite3 "
			  "better-sqlite3 "
			  "tedious pug ejs hbs graphql class-transformer class-validator node-gyp "
			  "node-addon-api nan bufferutil utf-8-validate pino-pretty",
		 .parts = "@types/ eslint babel webpack plugin preset -loader -cli /cli config "
			  "polyfill "
			  "@emotion/ @angular/ @nestjs/platform @swc/ react-native- expo"},
	.model_holders = "prisma",
	.table_calls = "knex",
};

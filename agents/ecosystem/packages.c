#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"
#include "agents/job/memo.h"
#include "agents/job/path_traits.h"

#define MAX_REQUIREMENTS 5000

static bool is_manifest(enum family family, const char *path)
{
	const struct ecosystem *ecosystem = ecosystem_of(family);
	return words_contain(ecosystem->manifests, path_name(path)) ||
	       (ecosystem->is_other_manifest && ecosystem->is_other_manifest(path));
}

const struct packages *view_packages(struct view *view, enum family family)
{
	const struct packages *known = view_memo(view, "packages", family, "", 0)->value;
	if (known)
		return known;
	struct index *index = view->index;
	struct packages *packages = arena_alloc(&index->arena, sizeof(*packages));
	for (struct source *source = view->sources; source < view->sources + view->count;
	     source++) {
		if (!is_manifest(family, source->path) || !file_is_text(source->file) ||
		    vendored_root(source->path))
			continue;
		struct package package = {.index = index,
					  .manifest = source,
					  .family = family,
					  .folder = source_folder(source)};
		ecosystem_of(family)->read_manifest(&package);
		index_adopt(index, &package.requirements);
		vec_push(packages, package);
	}
	index_adopt(index, packages);
	view_memo(view, "packages", family, "", 0)->value = packages;
	vec_each (package, packages) {
		struct map_entry *entry = view_memo(view, "package in", family, package->folder,
						    strlen(package->folder));
		const struct package *earlier = entry->value;
		entry->value = earlier && earlier->name ? entry->value : package;
	}
	return packages;
}

const struct package *view_package_of(struct view *view, enum family family, const char *path)
{
	if (!view_packages(view, family)->len)
		return NULL;
	for (size_t len = strlen(path);;) {
		const struct package *package =
			view_memo(view, "package in", family, path, len)->value;
		if (package || !len)
			return package;
		const char *slash = memrchr(path, '/', len);
		len = slash ? (size_t)(slash - path) : 0;
	}
}

const struct package *source_package(struct source *manifest)
{
	for (enum family family = 0; manifest && family < FAMILY_COUNT; family++) {
		if (!is_manifest(family, manifest->path))
			continue;
		const struct packages *packages = view_packages(manifest->view, family);
		vec_each (package, packages)
			if (package->manifest == manifest)
				return package;
	}
	return NULL;
}

bool package_names_match(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "-_.");
		b += strspn(b, "-_.");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

const struct requirement *package_requirement(const struct package *package, const char *name)
{
	if (!package)
		return NULL;
	vec_each (requirement, &package->requirements)
		if (package_names_match(requirement->name, name))
			return requirement;
	return NULL;
}

const char *package_keep(struct package *package, const char *text)
{
	return text ? arena_copy(&package->index->arena, text, strlen(text)) : NULL;
}

void package_give_up(struct package *package, bool blocking, const char *reason)
{
	struct index *index = package->index;
	const struct source *manifest = package->manifest;
	package->unreadable = true;
	if (manifest->view == &index->head && changeset_change(index->job->set, manifest->path))
		job_skip(index->job, manifest->path, blocking, reason);
}

static bool has_room(struct package *package)
{
	if (package->requirements.len < MAX_REQUIREMENTS)
		return true;
	package_give_up(package, true, "more dependencies than the 5,000 that are read");
	return false;
}

void package_require_on(struct package *package, const char *name, uint32_t line,
			enum requirement_kind kind)
{
	if (name && *name && has_room(package))
		vec_push(&package->requirements,
			 (struct requirement){package_keep(package, name), kind, line, NULL});
}

void package_require(struct package *package, const char *name, size_t len,
		     enum requirement_kind kind)
{
	auto_free char *copy = xmemdup(name, len);
	if (has_room(package))
		package_require_on(package, copy, line_of(source_text(package->manifest), name),
				   kind);
}

void package_require_keys(struct package *package, const char *section, enum requirement_kind kind)
{
	const char *text = source_text(package->manifest), *key = NULL;
	auto_free char *heading = xformat("\"%s\"", section);
	const char *start = strstr(text, heading);
	json_t *version = NULL;
	package->unreadable |= !source_json(package->manifest);
	json_object_foreach (json_at(source_json(package->manifest), section), key, version) {
		if (!has_room(package))
			break;
		auto_free char *quoted = xformat("\"%s\"", key);
		const char *place = start ? strstr(start, quoted) : NULL;
		package_require_on(package, key, line_of(text, place ? place : text), kind);
	}
}

const struct yaml_value *package_read_toml(struct package *package, struct arena *arena)
{
	auto_error struct error err = {0};
	const struct yaml_value *root = NULL;
	if (toml_tree_parse(&root, arena, source_text(package->manifest),
			    source_size(package->manifest), &err) < 0)
		package_give_up(package, false, err.message);
	return root;
}

const char *source_path_in_package(const struct source *source, enum family family)
{
	const char *path = source->path;
	for (const char *slash = strrchr(path, '/'); slash;
	     slash = memrchr(path, '/', (size_t)(slash - path))) {
		struct map_entry *known = view_memo(source->view, "manifest in", family, path,
						    (size_t)(slash - path));
		const char *manifests = known->value ? NULL : ecosystem_of(family)->manifests,
			   *name = NULL;
		known->value = known->value ? known->value : "";
		for (size_t len; (len = words_next(&manifests, &name));)
			if (view_findf(source->view, "%.*s/%.*s", (int)(slash - path), path,
				       (int)len, name))
				known->value = "package";
		if (*(const char *)known->value)
			return slash + 1;
	}
	return path;
}

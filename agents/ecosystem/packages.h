/* The packages of a repository, read from their manifests: package.json, go.mod and the like. */
#pragma once
#include "agents/lang/source.h"
#include "agents/syntax/document.h"

enum requirement_kind {
	REQUIREMENT_RUNTIME,
	REQUIREMENT_DEVELOPMENT,
	/* Peer, optional, indirect or loaded by a framework: its code need never name it. */
	REQUIREMENT_IMPLICIT,
};

struct requirement {
	const char *name;
	enum requirement_kind kind;
	uint32_t line;
	const char *real_name; /* when the manifest gives the package another */
};

struct package {
	struct index *index;
	struct source *manifest;
	enum family family;
	const char *folder;
	const char *name; /* or NULL */
	bool is_library;  /* others may use what it makes public */
	bool unreadable;  /* so its requirements are not known */
	VEC(struct requirement) requirements;
};

struct packages {
	struct package *items;
	size_t len, capacity;
};

/* Every manifest of a family, outside vendored folders. */
const struct packages *view_packages(struct view *view, enum family family);
/* The package nearest above a path, or NULL. Of two manifests in a folder, one with a name wins. */
const struct package *view_package_of(struct view *view, enum family family, const char *path);
/* The package that a manifest describes; NULL for any other file. Accepts NULL. */
const struct package *source_package(struct source *manifest);
const struct requirement *package_requirement(const struct package *package, const char *name);

/* Whether two names of packages are the same but for case and separators. */
bool package_names_match(const char *a, const char *b);
/* Whether the requirement is, or is likely to be, what an import of `imported` loads. */
bool requirement_supplies(enum family family, const char *requirement, const char *imported);

/* For the readers of manifests. `name` points into the manifest's text. */
void package_require(struct package *package, const char *name, size_t len,
		     enum requirement_kind kind);
/* The same for a name that is anywhere, written on `line`. */
void package_require_on(struct package *package, const char *name, uint32_t line,
			enum requirement_kind kind);
/* Adds the keys of one object of a JSON manifest. */
void package_require_keys(struct package *package, const char *section, enum requirement_kind kind);

/* Marks the requirements as not known, and lists the manifest if the change touches it. */
void package_give_up(struct package *package, bool blocking, const char *reason);
/* The manifest as a tree that `arena` owns, or NULL after package_give_up. */
const struct yaml_value *package_read_toml(struct package *package, struct arena *arena);
/* A copy that the index owns. Accepts NULL. */
const char *package_keep(struct package *package, const char *text);

/* The end of its path, below the nearest folder with a manifest of the family, or else all of it.
 */
const char *source_path_in_package(const struct source *source, enum family family);

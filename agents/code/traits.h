/* What a file looks like, by its path, its attributes and its content. See role.h for what it is.
 */
#pragma once
#include "agents/code/index.h"

enum trait {
	TRAIT_TEST = 1 << 0,
	TRAIT_FIXTURE = 1 << 1,   /* a test's input, which may be broken on purpose */
	TRAIT_AUXILIARY = 1 << 2, /* examples, benchmarks, scripts, documentation, configuration */
	TRAIT_VENDORED = 1 << 3,
	TRAIT_BUILD_OUTPUT = 1 << 4,
	TRAIT_GENERATED = 1 << 5,
	TRAIT_MINIFIED = 1 << 6,
	/* Its header says that it is generated, but only the change says so. */
	TRAIT_CLAIMS_GENERATED = 1 << 7,
	TRAIT_IGNORED = 1 << 8,
	TRAIT_PROSE = 1 << 9,
	TRAIT_LOCKFILE = 1 << 10,
	/* The target's attributes or the build's own rule say whether it is a test. */
	TRAIT_SETTLED = 1 << 11,
	TRAIT_SHIPPED_TEST = 1 << 12, /* it looked like a test, but production code imports it */
};

/* Files that neither agent reviews. */
#define TRAITS_FOREIGN                                                                            \
	(TRAIT_FIXTURE | TRAIT_VENDORED | TRAIT_BUILD_OUTPUT | TRAIT_GENERATED | TRAIT_MINIFIED | \
	 TRAIT_IGNORED)

/* By the path, the settings and the target branch's .gitattributes, without reading the file. */
unsigned source_path_traits(struct source *source);
/* By its content too. `text` is the file's, or NULL to have it read. */
unsigned source_traits(struct source *source, const char *text);
/* Without reading any file, so fit for a scan of the tree. It trusts a test's name, unless
 * source_role has shown otherwise. */
bool source_is_production(struct source *source);
/* By the name alone, for a path that is in neither tree. */
unsigned path_traits(const char *path);
/* The length of the path's leading part that is a vendored or built folder, or 0. */
size_t vendored_root(const char *path);
size_t build_output_root(struct source *source);

/* Whether a .gitignore of the head covers the path, which a build may then make. */
bool path_is_gitignored(struct index *index, const char *path);

/* Appends the changed source files of the head that the agents review, and lists the others in the
 * report as not covered. */
void index_list_reviewed(struct index *index, sources *out);

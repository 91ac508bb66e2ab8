/* What a file's path alone says about it. This is the one list of what tests are called. */
#pragma once
#include "agents/job/tree.h"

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

/* Those that a name shows, but for vendored and built folders. */
unsigned path_traits(const char *path);
/* The length of the path's leading part that is a vendored or built folder, or 0. */
size_t vendored_root(const char *path);
size_t build_output_root(struct source *source);

#include "agents/ecosystem/tooling.h"

#include "agents/job/words.h"

#define ECOSYSTEM(name, NAME) extern const struct tooling name##_tooling;
#include "ecosystems.inc"
#undef ECOSYSTEM
#define ECOSYSTEM(name, NAME) [FAMILY_##NAME] = &name##_tooling,
const struct tooling *const toolings[FAMILY_COUNT] = {
#include "ecosystems.inc"
};

bool path_is_build_script(const char *path)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (words_match_path(toolings[family]->build_scripts, path))
			return true;
	return words_match_path(
		"Makefile BUILD *.mk *.in *.bzl *.bazel *.proto *.thrift *.avsc *.g4 "
		"*.sh *.toml *.cfg",
		path);
}

bool path_is_build_product(const char *path)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (words_match_path(toolings[family]->products, path))
			return true;
	return words_match_path("*.gz *.zip", path);
}

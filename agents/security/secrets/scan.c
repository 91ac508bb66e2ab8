#include "agents/security/secrets/scan.h"

#include "agents/code/traits.h"

static bool matches_any(const char *path, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (path_matches(*patterns, path))
			return true;
	return false;
}

static bool path_is_illustration(const char *path)
{
	/* clang-format off */
	static const char *const illustrations[] = {
		"specs", "mocks", "example", "examples", "samples", "doc", "docs", "fuzz*", "locales",
		"i18n", "*.md", "*.mdx", "*.rst", "*.adoc", "*.example", "*.example.*", "*.sample",
		"*.template", "*.dist", "*.snap", "*.svg", "*.map", "*.min.js", NULL};
	/* clang-format on */
	return matches_any(path, illustrations);
}

bool path_is_sample(const char *path)
{
	return path_traits(path) & (TRAIT_TEST | TRAIT_FIXTURE) || path_is_illustration(path);
}

struct secret_context secret_context_of(const char *path)
{
	/* clang-format off */
	static const char *const settings[] = {
		".env*", "*.env", "*.yml", "*.yaml", "*.properties", "*.ini", "*.cfg", "*.conf", "*.cnf",
		"*.sh", "*.bash", ".*rc", "credentials", "Dockerfile*", "Makefile", "*.service", NULL};
	/* clang-format on */
	return (struct secret_context){.is_sample = path_is_sample(path),
				       .is_settings = matches_any(path_name(path), settings)};
}

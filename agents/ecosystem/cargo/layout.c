#include "agents/ecosystem/layout.h"

static enum placement place(const char *path)
{
	return text_starts_with(path, "tests/") ? PLACED_OUT_OF_REACH : PLACED_ANYWHERE;
}

const struct layout cargo_layout = {
	.place = place,
	.index_stem = "mod",
	.root_stem = "lib",
	.test_marks = "#[test] ::test] #[cfg(test)]",
	.route_marks = "#[get( #[post( HttpRequest axum:: actix_web:: rocket:: warp::",
	.loads = LOADS_PACKAGES,
	.refuses_cycles = true,
	.inline_manifest = "```cargo",
	.declared_in = DECLARED_IN_OWN_MANIFEST,
	.code_names_requirements = true,
	.unimported = {.names = "openssl getrandom", .parts = "-sys -src"},
};

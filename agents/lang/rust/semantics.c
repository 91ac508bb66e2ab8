#include "agents/syntax/semantics.h"

const struct semantics rust_semantics = {
	.needs_imports = false,
	.has_qualified_names = true,
	.copies_structs = true,
	.copies_collections = true,
	.division_truncates = true,
	.paths_name_modules = true,
	.writes_methods_apart = true,
};

#include "agents/syntax/semantics.h"

const struct semantics java_semantics = {
	.return_ends_line = true,
	.decodes_escapes_first = true,
	.needs_imports = false,
	.package_roots = "java javax jakarta org com net io edu gov",
	.has_qualified_names = true,
	.has_implicit_this = true,
	.has_overloads = true,
	.keeps_methods_apart = true,
	.enforces_declared_types = true,
	.variables_keep_their_type = true,
	.iterates_over_pairs = true,
	.break_leaves_switch = true,
	.division_truncates = true,
};

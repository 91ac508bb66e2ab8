#include "agents/syntax/semantics.h"

const struct semantics c_semantics = {
	.return_ends_line = true,
	.needs_imports = false,
	.has_qualified_names = true,
	.has_implicit_this = true,
	.has_overloads = true,
	.copies_structs = true,
	.break_leaves_switch = true,
	.text_is_pointer = true,
	.failed_search_is_false = true,
	.division_truncates = true,
	.slash_joins_paths = true,
	.shift_appends = true,
	.paths_name_modules = true,
	.writes_methods_apart = true,
};

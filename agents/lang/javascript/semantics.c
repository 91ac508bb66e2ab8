#include "agents/syntax/semantics.h"

const struct semantics javascript_semantics = {
	.return_ends_line = true,
	.needs_imports = true,
	.symbol_maker = "Symbol",
	.module_loaders = "require",
	.has_default_exports = true,
	.has_dynamic_this = true,
	.break_leaves_switch = true,
};

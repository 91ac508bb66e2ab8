#include "agents/syntax/semantics.h"

const struct semantics python_semantics = {
	.declares_encoding = DECLARED_ON_EITHER_LINE,
	.return_ends_line = true,
	.needs_imports = true,
	.constructor = "__init__",
	.call_method = "__call__",
	.structural_base = "Protocol",
	.module_loaders = "import_module",
	.suppressors = "suppress",
	.annotating_type = "Annotated",
	.assignment_declares = true,
	.iterates_over_keys = true,
	.star_repeats = true,
	.adds_in_place = true,
	.getter_decorators = "property cached_property",
	.percent_formats = true,
	.slash_joins_paths = true,
};

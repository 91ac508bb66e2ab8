#include "agents/syntax/semantics.h"

const struct semantics go_semantics = {
	.needs_imports = false,
	.recovery_call = "recover",
	.enforces_declared_types = true,
	.copies_structs = true,
	.has_struct_literals = true,
	.returns_status_last = true,
	.break_leaves_switch = true,
	.ranges_over_functions = true,
	.division_truncates = true,
	.writes_methods_apart = true,
	.implements_implicitly = true,
};

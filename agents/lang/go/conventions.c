#include "agents/lang/conventions.h"

const struct conventions go_conventions = {
	.defines = {.functions = "function_declaration method_declaration",
		    .types = "type_spec type_alias",
		    .values = "const_spec var_spec",
		    .transparent =
			    "type_declaration const_declaration var_declaration var_spec_list"},
	.statements = {.blocks = "statement_list block",
		       .reached_otherwise = "labeled_statement empty_statement"},
	.privacy = PACKAGE_UNLESS_CAPITAL,
	.sharing = SHARED_IN_FOLDER,
	.receiver = RECEIVER_BEFORE_NAME,
	.types_follow_names = true,
	.factory_prefix = "New",
	.linker_marks = {"//export ", "//go:linkname"},
	.hidden_uses = USES_IN_CODE_ONLY,
	.debuggers = {"runtime . Breakpoint ("},
	.wrappers = {{"package p\n", ""}, {"package p\nfunc f() {\n", "}\n"}},
};

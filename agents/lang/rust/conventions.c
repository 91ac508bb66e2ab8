#include "agents/lang/conventions.h"

const struct conventions rust_conventions = {
	.defines = {.functions = "function_item function_signature_item",
		    .types = "struct_item enum_item trait_item type_item union_item",
		    .values = "const_item static_item",
		    .namespaces = "impl_item",
		    .transparent = "declaration_list"},
	.statements =
		{.blocks = "block",
		 .reached_otherwise =
			 "function_item struct_item enum_item impl_item const_item static_item "
			 "use_declaration macro_definition attribute_item empty_statement"},
	.inert_marks = "#[inline #[must_use #[cold #[derive #[track_caller #[allow(dead_code "
		       "#[allow(unused",
	.privacy = PRIVATE_UNLESS_PUB,
	.receiver = RECEIVER_SELF_PARAMETER,
	.has_traits = true,
	.lacks_reflection = true,
	.has_lint_attributes = true,
	.declares_modules = true,
	.debugs_inline = true,
	.debuggers = {"dbg ! ("},
	.inline_tests = {"# [ cfg ( test", "# [ cfg ( all ( test", "# [ test ]",
			 "# [ tokio :: test"},
	.wrappers = {{"fn f() {\n", "}"}},
};

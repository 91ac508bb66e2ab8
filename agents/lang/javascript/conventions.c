#include "agents/lang/conventions.h"

const struct conventions javascript_conventions = {
	.defines =
		{.functions =
			 "function_declaration generator_function_declaration function_expression "
			 "arrow_function method_definition function_signature",
		 .types = "class_declaration abstract_class_declaration interface_declaration "
			  "type_alias_declaration enum_declaration",
		 .values = "variable_declarator",
		 .transparent = "export_statement lexical_declaration variable_declaration "
				"variable_declarator "
				"expression_statement assignment_expression class_body "
				"public_field_definition "
				"field_definition",
		 .bases = "class_heritage"},
	.statements =
		{.blocks = "statement_block switch_case switch_default",
		 .reached_otherwise =
			 "function_declaration generator_function_declaration variable_declaration "
			 "empty_statement break_statement type_alias_declaration "
			 "interface_declaration"},
	.privacy = PRIVATE_UNLESS_EXPORTED,
	.platform_names = "AbortController Blob Buffer FormData Headers Map Promise Request "
			  "Response Set TextDecoder "
			  "TextEncoder URL URLSearchParams WebSocket atob btoa fetch "
			  "queueMicrotask setImmediate "
			  "structuredClone",
	.has_jsx = true,
	.imported_for_effect = "should",
	.interface_suffix = ".d.ts",
	.debuggers = {"debugger"},
	.inline_tests = {"if ( import . meta . vitest", "Deno . test ("},
	.wrappers = {{"", ""}, {"class A {\n", "}"}},
};

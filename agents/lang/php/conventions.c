#include "agents/lang/conventions.h"

const struct conventions php_conventions = {
	.defines = {.functions = "function_definition method_declaration",
		    .types = "class_declaration interface_declaration trait_declaration "
			     "enum_declaration",
		    .transparent = "declaration_list enum_declaration_list namespace_definition "
				   "compound_statement",
		    .bases = "base_clause class_interface_clause"},
	.statements = {.blocks = "compound_statement case_statement",
		       .reached_otherwise =
			       "function_definition class_declaration named_label_statement "
			       "break_statement empty_statement text_interpolation"},
	.sharing = SHARED_IN_NAMESPACE,
	.classes_name_files = true,
	.dot_joins_text = true,
	.debuggers_print = true,
	.debuggers = {"xdebug_break (", "var_dump (", "dd ("},
	.refuses_unknown_keywords = true,
	.wrappers = {{"<?php\n", ""}, {"<?php class A {\n", "}"}},
};

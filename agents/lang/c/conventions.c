#include "agents/lang/conventions.h"

const struct conventions c_conventions = {
	.defines =
		{.functions = "function_definition function_declarator",
		 .types = "class_specifier struct_specifier",
		 .values = "preproc_def preproc_function_def",
		 .namespaces = "namespace_definition",
		 .transparent =
			 "preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification "
			 "declaration_list template_declaration field_declaration_list declaration "
			 "field_declaration pointer_declarator reference_declarator ERROR",
		 .bases = "base_class_clause"},
	.statements = {.blocks = "compound_statement case_statement",
		       .reached_otherwise =
			       "labeled_statement case_statement break_statement declaration "
			       "function_definition"},
	.privacy = PRIVATE_BY_STATIC,
	.sharing = SHARED_WITH_ALL,
	.has_preprocessor = true,
	.imports_bind_nothing = true,
	.wrappers = {{"", ""}, {"void f(void) {\n", "}"}},
};

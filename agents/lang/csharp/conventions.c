#include "agents/lang/conventions.h"

const struct conventions csharp_conventions = {
	.defines = {.functions = "method_declaration constructor_declaration",
		    .types = "class_declaration struct_declaration interface_declaration "
			     "enum_declaration record_declaration",
		    .transparent = "declaration_list namespace_declaration preproc_if preproc_elif "
				   "preproc_else",
		    .primary = "parameter_list",
		    .bases = "base_list"},
	.statements = {.blocks = "block",
		       .reached_otherwise =
			       "local_function_statement labeled_statement "
			       "empty_statement preproc_if preproc_pragma preproc_region "
			       "preproc_endregion preproc_nullable preproc_line"},
	.marks_discards = true,
	.privacy = PRIVATE_UNLESS_OPENED,
	.sharing = SHARED_IN_NAMESPACE,
	.sees_outer_namespaces = true,
	.callbacks =
		"Main Awake Start Update FixedUpdate LateUpdate Reset On* Page_* Application_* "
		"Session_* ShouldSerialize* Deconstruct GetEnumerator GetAwaiter PrintMembers "
		"Configure* Invoke InvokeAsync",
	.debuggers = {"Debugger . Break (", "Debugger . Launch (",
		      "System . Diagnostics . Debugger . Break (",
		      "System . Diagnostics . Debugger . Launch ("},
	.inline_tests = {"[ Fact", "[ Theory", "[ Test ]", "[ TestMethod"},
	.wrappers = {{"", ""}, {"class A {\n", "}"}},
};

#include "agents/lang/conventions.h"

const struct conventions java_conventions = {
	.defines = {.functions = "method_declaration constructor_declaration",
		    .types = "class_declaration interface_declaration enum_declaration "
			     "record_declaration",
		    .transparent = "class_body interface_body enum_body enum_body_declarations",
		    .primary = "formal_parameters",
		    .bases = "superclass super_interfaces extends_interfaces"},
	.statements = {.blocks = "block"},
	.inert_marks = "@SuppressWarnings @SafeVarargs @Nullable @NonNull @Nonnull "
		       "@CanIgnoreReturnValue @Deprecated",
	.privacy = PACKAGE_UNLESS_PUBLIC,
	.sharing = SHARED_IN_PACKAGE,
	.annotations_are_modifiers = true,
	.classes_name_files = true,
	.inline_tests = {"@ Test"},
	.wrappers = {{"", ""}, {"class A {\n", "}"}},
};

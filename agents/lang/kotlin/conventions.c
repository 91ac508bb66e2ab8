#include "agents/lang/conventions.h"

const struct conventions kotlin_conventions = {
	.defines = {.functions = "function_declaration",
		    .types = "class_declaration object_declaration",
		    .transparent = "class_body enum_class_body",
		    .namespaces = "companion_object",
		    .body = "function_body",
		    .parameters = "function_value_parameters",
		    .parameter = "parameter",
		    .primary = "primary_constructor",
		    .bases = "delegation_specifiers"},
	.statements = {.blocks = "block lambda_literal",
		       .reached_otherwise = "function_declaration class_declaration"},
	.inert_marks =
		"@Deprecated @Jvm @OptIn @SuppressWarnings public private protected internal "
		"inline suspend tailrec infix data sealed enum inner value const",
	.privacy = PRIVATE_BY_KEYWORD,
	.sharing = SHARED_IN_PACKAGE,
	.annotations_are_modifiers = true,
	.keyword_sign = "=",
	.facade_suffix = "Kt",
	.star_spreads = true,
	/* Operators, which are imported by these names and used by their signs. */
	.imported_for_effect =
		"assign compareTo component1 component2 component3 component4 component5 contains "
		"dec "
		"div divAssign get getValue hasNext inc invoke iterator minus minusAssign next not "
		"plus plusAssign provideDelegate rangeTo rangeUntil rem remAssign set setValue "
		"times "
		"timesAssign unaryMinus unaryPlus",
	.inline_tests = {"@ Test"},
	.wrappers = {{"", ""}},
};

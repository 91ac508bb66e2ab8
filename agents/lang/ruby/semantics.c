#include "agents/syntax/semantics.h"

const struct semantics ruby_semantics = {
	.declares_encoding = DECLARED_ON_FIRST_LINE,
	.needs_imports = false,
	.anchors_match_lines = true,
	.constructor = "initialize",
	.method_macros = "scope",
	.member_blocks = "class_methods included ClassMethods",
	.has_qualified_names = true,
	.has_implicit_this = true,
	.calls_without_parentheses = true,
	.constructs_by_method = true,
	.assignment_declares = true,
	.blocks_share_variables = true,
	.gathers_keywords = true,
	.iterates_over_pairs = true,
	.zero_is_true = true,
	.division_truncates = true,
	.star_repeats = true,
	.percent_formats = true,
	.shift_appends = true,
};

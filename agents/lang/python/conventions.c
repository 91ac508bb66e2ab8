#include "agents/lang/conventions.h"

const struct conventions python_conventions = {
	.defines = {.functions = "function_definition",
		    .types = "class_definition",
		    .values = "assignment",
		    .transparent =
			    "block decorated_definition expression_statement if_statement "
			    "elif_clause else_clause try_statement except_clause with_statement",
		    .bases = "argument_list"},
	.statements = {.blocks = "block", .reached_otherwise = "pass_statement"},
	.inert_marks = "@staticmethod @classmethod @cache @lru_cache @functools.cache "
		       "@functools.lru_cache @contextmanager @contextlib.",
	.privacy = PRIVATE_BY_UNDERSCORE,
	.receiver = RECEIVER_FIRST_PARAMETER,
	.is_terse = true,
	.keyword_sign = "=",
	.star_spreads = true,
	.imports_are_members = true,
	.hidden_uses = USES_IN_TYPE_HINTS,
	.imported_for_effect = "readline signals receivers",
	.forwarding_files = "__init__ conftest compat _compat",
	.interface_suffix = ".pyi",
	.colon_opens_block = true,
	.debuggers = {"breakpoint ( )", "pdb . set_trace (", "ipdb . set_trace (",
		      "pudb . set_trace (", "pytest . set_trace ("},
	.test_prefix = "test_",
	.refuses_unknown_keywords = true,
	.refuses_extra_arguments = true,
	.wrappers = {{"def f():\n", ""}},
};

#include "agents/lang/conventions.h"

const struct conventions ruby_conventions = {
	.defines = {.functions = "method singleton_method",
		    .types = "class module",
		    .namespaces = "singleton_class",
		    .transparent = "body_statement",
		    .bases = "superclass"},
	.statements = {.blocks = "body_statement then else block_body do",
		       .reached_otherwise = "rescue ensure else heredoc_body"},
	.privacy = PRIVATE_BY_SECTION,
	.sharing = SHARED_WITH_ALL,
	.bodies_are_optional = true,
	.has_symbols = true,
	.reopens_classes = true,
	.is_terse = true,
	.star_spreads = true,
	.imports_bind_nothing = true,
	.debuggers = {"binding . pry", "binding . irb", "binding . break", "byebug", "debugger"},
	.test_prefix = "test_",
	.refuses_unknown_keywords = true,
	.refuses_extra_arguments = true,
	.wrappers = {{"", ""}},
};

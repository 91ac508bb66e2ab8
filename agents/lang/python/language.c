#include "agents/lang/descriptor.h"

DECLARE_LANGUAGE_PARTS(python);

const struct lexicon python_lexicon = {
	.keywords = "and as assert async await break class continue def del elif "
		    "else except finally for from global if import in is lambda "
		    "nonlocal not or pass raise return try while with yield",
	.string_prefixes = "r b f u t rb br rf fr R B F U Rb bR Rf fR RB BR RF FR",
	.hash_comments = true,
	.triple_quotes = true,
	.interpolating_prefixes = "fFt",
	.slices_with_colons = true,
};

const struct language language_python = {
	.id = LANGUAGE_PYTHON,
	.name = "python",
	.family = FAMILY_PYTHON,
	.extensions = "py pyi pyw wsgi",
	.interpreters = "python pypy uv pipx",
	.grammar = tree_sitter_python,
	.scopes = "function_definition class_definition",
	.lexicon = &python_lexicon,
	.lowering = &python_grammar,
	.scoping = &python_scoping,
	.does = &python_semantics,
	.runtime = &python_runtime,
	.pitfalls = &python_pitfalls,
	.conventions = &python_conventions,
};

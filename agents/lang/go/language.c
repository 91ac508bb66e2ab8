#include "agents/lang/descriptor.h"

DECLARE_LANGUAGE_PARTS(go);

const struct lexicon go_lexicon = {
	.keywords = "break case chan const continue default defer else fallthrough "
		    "for func go goto if import interface map package range return "
		    "select struct switch type var",
	.slash_comments = true,
	.raw_backticks = true,
	.receiver_precedes_name = true,
};

const struct language language_go = {
	.id = LANGUAGE_GO,
	.name = "go",
	.family = FAMILY_GO,
	.extensions = "go",
	.grammar = tree_sitter_go,
	.scopes = "function_declaration method_declaration type_spec",
	.lexicon = &go_lexicon,
	.lowering = &go_grammar,
	.scoping = &go_scoping,
	.does = &go_semantics,
	.runtime = &go_runtime,
	.pitfalls = &go_pitfalls,
	.conventions = &go_conventions,
};

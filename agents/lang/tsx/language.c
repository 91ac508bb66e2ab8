#include "agents/lang/javascript/javascript.h"

const struct TSLanguage *tree_sitter_tsx(void);

const struct language language_tsx = {
	.id = LANGUAGE_TSX,
	.name = "tsx",
	.family = FAMILY_JAVASCRIPT,
	.extensions = "tsx",
	.grammar = tree_sitter_tsx,
	.scopes = JAVASCRIPT_SCOPES,
	.lexicon = &javascript_lexicon,
	.lowering = &javascript_grammar,
	.scoping = &javascript_scoping,
	.does = &javascript_semantics,
	.runtime = &javascript_runtime,
	.pitfalls = &javascript_pitfalls,
	.conventions = &javascript_conventions,
	.erases_unused_imports = true,
};

#include "agents/lang/javascript/javascript.h"

const struct TSLanguage *tree_sitter_tsx(void);

const struct language language_tsx = {
	.id = LANGUAGE_TSX,
	.name = "tsx",
	.extensions = "tsx",
	.grammar = tree_sitter_tsx,
	JAVASCRIPT_DIALECT,
	.erases_unused_imports = true,
};

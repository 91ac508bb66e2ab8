#include "agents/lang/javascript/javascript.h"

const struct TSLanguage *tree_sitter_typescript(void);

/* Qt keeps translations, which are XML, in ".ts" files. */
static const struct language *refine(const char *path, const char *text, size_t len)
{
	return len > 5 && memcmp(text, "<?xml", 5) == 0 ? NULL : &language_typescript;
}

const struct language language_typescript = {
	.id = LANGUAGE_TYPESCRIPT,
	.name = "typescript",
	.family = FAMILY_JAVASCRIPT,
	.extensions = "ts mts cts",
	.interpreters = "ts-node tsx deno bun",
	.refine = refine,
	.grammar = tree_sitter_typescript,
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

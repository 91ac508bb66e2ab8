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
	.extensions = "ts mts cts",
	.interpreters = "ts-node tsx deno bun",
	.refine = refine,
	.grammar = tree_sitter_typescript,
	JAVASCRIPT_DIALECT,
	.erases_unused_imports = true,
};

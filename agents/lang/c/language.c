#include "agents/lang/c/c.h"
#include "base/text.h"

#define SNIFF_BYTES (32 * KIB)

/* C++ keeps its headers in ".h" files too. */
static const struct language *refine(const char *path, const char *text, size_t len)
{
	static const char *const marks[] = {"\nnamespace ", "\ntemplate <", "\ntemplate<",
					    "\nclass ",     "public:\n",    "std::"};
	for (size_t i = 0; text_ends_with(path, ".h") && i < COUNT_OF(marks); i++)
		if (memmem(text, MIN_OF(len, SNIFF_BYTES), marks[i], strlen(marks[i])))
			return &language_cpp;
	return &language_c;
}

const struct lexicon c_lexicon = {
	.keywords = "break case catch class const continue default do else enum "
		    "extern for goto if inline namespace return sizeof static "
		    "struct switch template throw try typedef union using while",
	.string_prefixes = "L u U u8 R LR uR UR u8R",
	.slash_comments = true,
	.keywordless_functions = FUNCTIONS_AT_MARGIN,
	.digit_separators = true,
	.raw_strings = RAW_STRINGS_TAGGED,
	.function_body_follows = "{ const noexcept override",
};

const struct language language_c = {
	.id = LANGUAGE_C,
	.name = "c",
	.family = FAMILY_C,
	.extensions = "c h",
	.refine = refine,
	.grammar = tree_sitter_c,
	.scopes = "function_definition",
	.unparsed_bytes = C_MACRO_BYTES,
	.lexicon = &c_lexicon,
	.lowering = &c_grammar,
	.does = &c_semantics,
	.conventions = &c_conventions,
};

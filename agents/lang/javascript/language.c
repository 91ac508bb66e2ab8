#include <ctype.h>
#include <string.h>

#include "agents/lang/javascript/javascript.h"

const struct lexicon javascript_lexicon = {
	.keywords = "async await break case catch class const continue debugger "
		    "default delete do else export extends finally for function if "
		    "import in instanceof let new return switch throw try typeof "
		    "var void while yield",
	.interpolation = "${",
	.interpolating_quotes = "`",
	.multiline_quotes = "`",
	.slash_comments = true,
	.regex_literals = true,
	.dollar_in_names = true,
	.keywordless_functions = FUNCTIONS_OPEN_BLOCK,
	.safe_navigation = '?',
	.apostrophes_in_markup = true,
	.function_body_follows = "{ throws",
};

#define MAX_HEADER_BYTES 2048

/* Flow's annotations are close to TypeScript's, whose grammar reads them too. */
static const struct language *refine(const char *path, const char *text, size_t len)
{
	size_t header = len < MAX_HEADER_BYTES ? len : MAX_HEADER_BYTES;
	for (const char *at = text;
	     (at = memmem(at, header - (size_t)(at - text), " @flow", strlen(" @flow"))); at++)
		if (at > text && (at[-1] == '/' || at[-1] == '*') &&
		    at + strlen(" @flow") < text + len &&
		    isspace((unsigned char)at[strlen(" @flow")]))
			return &language_tsx;
	return &language_javascript;
}

const struct language language_javascript = {
	.id = LANGUAGE_JAVASCRIPT,
	.name = "javascript",
	.extensions = "js mjs cjs jsx es6 jsm",
	.interpreters = "node nodejs",
	.refine = refine,
	.grammar = tree_sitter_javascript,
	JAVASCRIPT_DIALECT,
	.arguments_are_optional = true,
};

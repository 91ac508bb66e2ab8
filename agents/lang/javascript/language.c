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

const struct language language_javascript = {
	.id = LANGUAGE_JAVASCRIPT,
	.name = "javascript",
	.extensions = "js mjs cjs jsx es6 jsm",
	.interpreters = "node nodejs",
	.grammar = tree_sitter_javascript,
	JAVASCRIPT_DIALECT,
	.arguments_are_optional = true,
};

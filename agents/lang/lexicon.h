/* What the lexer knows about each family of languages. */
#pragma once
#include "agents/lang/lexer.h"

struct lexicon {
	const char *keywords;
	const char *string_prefixes; /* words that may touch an opening quote */
	const char *interpolation;   /* what opens code inside a string, up to its closing brace */
	const char *interpolating_quotes;
	const char *multiline_quotes;
	bool hash_comments, slash_comments, nested_comments;
	bool triple_quotes;
	bool raw_backticks;
	bool regex_literals;
	bool dollar_in_names;
};

extern const struct lexicon lexicons[FAMILY_COUNT];

struct scanner {
	enum family family;
	const struct lexicon *lexicon;
	const char *start, *end;
	const struct token *previous;
};

/* Each takes the first byte of a literal or comment and gives the byte after it, or NULL when none
 * starts there. */
const char *scan_comment(const struct scanner *scanner, const char *at);
const char *scan_quoted(const struct scanner *scanner, const char *at);
/* A prefix such as Python's `f` or Rust's `r#` runs from `word` to `at`. */
const char *scan_prefixed(const struct scanner *scanner, const char *word, const char *at);
const char *scan_regex(const struct scanner *scanner, const char *at);
const char *scan_percent_literal(const struct scanner *scanner, const char *at);
/* Gives the end of the opener, as in `<<~TEXT`, and sets *body_end to the end of the closing tag.
 * Seeking that tag uses up *allowance, in bytes, so that many unclosed openers stay cheap. */
const char *scan_heredoc(const struct scanner *scanner, const char *at, const char **body_end,
			 size_t *allowance);

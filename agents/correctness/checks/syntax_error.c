/* A file that no longer parses. The grammar may be older than the language, so its verdict is not
 * enough: there must be a slip that explains it, such as a bracket or a comma that is missing. */
#include <ctype.h>

#include "agents/code/edits.h"
#include "agents/code/role.h"
#include "agents/correctness/check.h"

#define RULE "correctness/syntax-error"
#define MAX_TRIES 400
#define MAX_TRIED_BYTES (40 * MIB)
#define NEAR_LINES 30
#define MAX_PAIRED 8

struct attempt {
	uint32_t line, start, end;
	const char *text;
};

struct repair {
	struct inspection *in;
	const struct syntax *syntax;
	size_t tries;
	uint32_t first_line, last_line;    /* of the first error */
	struct attempt failed[MAX_PAIRED]; /* the first edits that were not enough */
	size_t failures;
};

static struct finding *report(struct inspection *in, uint32_t line, const char *fault)
{
	struct finding *found = bug(in, RULE, &(struct form){.line = line}, "syntax",
				    "%s, so this file no longer parses.", fault);
	bug_has_one_cause(found);
	return found;
}

static bool is_changed(const struct inspection *in, uint32_t first, uint32_t last)
{
	return edits_touch(source_change(in->source), first, last);
}

static bool find_conflict(struct inspection *in)
{
	const char *text = source_text(in->source), *marker = strstr(text, "\n<<<<<<< ");
	marker = text_starts_with(text, "<<<<<<< ") ? text : marker ? marker + 1 : NULL;
	uint32_t line = marker ? line_of(text, marker) : 0;
	if (marker && is_changed(in, line, line))
		return report(in, line, "A merge conflict was left here");
	return false;
}

static bool may_try(struct repair *repair)
{
	return ++repair->tries <= MAX_TRIES &&
	       repair->tries * repair->syntax->len <= MAX_TRIED_BYTES;
}

/* It must leave no error: a wrong edit can also merge several into one. */
static bool mends(struct repair *repair, const struct token *at, size_t skipped, size_t removed,
		  const char *text)
{
	if (!may_try(repair))
		return false;
	struct inspection *in = repair->in;
	uint32_t start = (uint32_t)(at->text + skipped - source_text(in->source)),
		 end = start + (uint32_t)removed;
	if (syntax_errors_after_edit(repair->syntax, start, end, text) > 0) {
		if (repair->failures < MAX_PAIRED)
			repair->failed[repair->failures++] =
				(struct attempt){at->line, start, end, text};
		return false;
	}
	const char *word = text + strspn(text, " ");
	struct finding *found =
		report(in, at->line,
		       !removed ? arena_format(in->arena, "A `%s` is missing", word)
		       : *text  ? arena_format(in->arena, "A `%.*s` stands in place of `%s`",
					       (int)removed, at->text, word)
				: arena_format(in->arena, "There is one `%.*s` too many",
					       (int)removed, at->text));
	bug_suggest(in, found, start, end, text);
	return true;
}

static bool mends_by_adding(struct repair *repair, const struct token *token, const char *words)
{
	const char *cursor = words ? words : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (mends(repair, token, token->len, 0,
			  arena_format(repair->in->arena, "%s%.*s",
				       isalpha((unsigned char)*word) || *word == '{' ? " " : "",
				       (int)len, word)))
			return true;
	return false;
}

static bool is_literal(const struct token *token)
{
	return token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER;
}

static uint32_t indent_of(const struct token *token)
{
	while (!token->starts_line && token[-1].kind != TOKEN_END)
		token--;
	uint32_t indent = 0;
	while (token[-1].kind != TOKEN_END && strchr(" \t", *(token->text - indent - 1)))
		indent++;
	return indent;
}

/* New syntax mostly joins words in new ways, so no repair stands between two of them. */
static bool mends_at(struct repair *repair, const struct token *token)
{
	const struct runtime *runtime = repair->in->runtime;
	const struct token *next = token + 1;
	bool ends_line = next->starts_line || next->kind == TOKEN_END;
	bool ends_value = token->kind != TOKEN_PUNCTUATION || token_nesting(token) < 0;
	uint32_t end = (uint32_t)(token->text + token->len - source_text(repair->in->source));
	/* Where a line's end stands for a semicolon, only the grammar can need one. */
	if (ends_line && ends_value && !words_contain(runtime->line_enders, ";") &&
	    may_try(repair) && syntax_errors_after_edit(repair->syntax, end, end, ";") == 0)
		repair->tries = MAX_TRIES;
	if (ends_line && ends_value && mends_by_adding(repair, token, runtime->line_enders))
		return true;
	if (!ends_line && (is_literal(token) || token_nesting(token) < 0) &&
	    (is_literal(next) || next->kind == TOKEN_NAME) &&
	    (is_literal(token) || is_literal(next)) && mends_by_adding(repair, token, ","))
		return true;
	if (token_is(token, ",") && token[-1].kind == TOKEN_STRING && token[-1].starts_line &&
	    (mends(repair, token, 0, 1, " =>") || mends(repair, token, 0, 1, ":")))
		return true;
	/* A type between angle brackets, where the grammar expects none, may pass for a value. */
	if (token_is(token, ";") && ends_line && !text_starts_with(next->text, "}>") &&
	    mends(repair, token, 0, 1, ","))
		return true;
	/* A colon that opens no block. */
	if (token_is(token, ":") && ends_line && token_nesting(token - 1) < 0 &&
	    (next->kind == TOKEN_END || indent_of(next) <= indent_of(token)) &&
	    mends(repair, token, 0, 1, ""))
		return true;
	bool is_doubled = token_is_any(token, ", . ; =") && tokens_equal(token, token - 1);
	return (is_doubled || token_is_any(token, runtime->block_ender) ||
		(token_is_any(token, ", . + && || and or") &&
		 (token_nesting(next) < 0 || token_is_any(next, ": ;")) &&
		 !token_is(token, ","))) &&
	       mends(repair, token, 0, token->len, "");
}

static bool find_repair(struct repair *repair, uint32_t reach)
{
	tokens_each (token, source_tokens(repair->in->source))
		if (token->line + reach >= repair->first_line &&
		    token->line <= repair->last_line + reach &&
		    is_changed(repair->in, token->line, token->line) && mends_at(repair, token))
			return true;
	return false;
}

/* Two slips on one line or on neighbours, as when an entry is added to the end of a list. */
static bool find_two_repairs(struct repair *repair)
{
	struct inspection *in = repair->in;
	const struct attempt *end = repair->failed + repair->failures;
	for (const struct attempt *a = repair->failed; a < end; a++)
		for (const struct attempt *b = a + 1; b < end; b++)
			if (a->end < b->start && b->line <= a->line + 1 && may_try(repair) &&
			    syntax_errors_after_edit(repair->syntax, a->start, b->end,
						     arena_format(in->arena, "%s%.*s%s", a->text,
								  (int)(b->start - a->end),
								  source_text(in->source) + a->end,
								  b->text)) == 0)
				return report(in, a->line,
					      "The punctuation is wrong in two places here");
	return false;
}

/* The bracket that has no partner, or NULL. Indentation tells which of several it is. */
static const struct token *unpaired_bracket(struct source *source)
{
	auto_vec VEC(const struct token *) open = {0};
	const struct token *suspect = NULL;
	tokens_each (token, source_tokens(source)) {
		if (token_nesting(token) > 0)
			vec_push(&open, token);
		if (token_nesting(token) >= 0)
			continue;
		const struct token *opener = open.len ? open.items[--open.len] : NULL;
		if (!opener)
			return suspect ? suspect : token;
		if (*token->text != (*opener->text == '(' ? ')' : *opener->text + 2))
			return token->line == opener->line && *token->text == ')' ? token : opener;
		if (!suspect && token->starts_line && *token->text == '}' &&
		    indent_of(token) != indent_of(opener) && source->view->tree == TREE_HEAD &&
		    edits_touch(source_change(source), opener->line, token->line))
			suspect = indent_of(token) < indent_of(opener) ? opener : token;
	}
	return !open.len ? NULL : suspect ? suspect : open.items[open.len - 1];
}

/* Where the line's own closing bracket was left out, or there is one too many. */
static bool mends_bracket(struct repair *repair, const struct token *bracket)
{
	if (token_nesting(bracket) < 0)
		return mends(repair, bracket, 0, 1, "");
	const struct token *last = bracket;
	while (last[1].kind != TOKEN_END && !last[1].starts_line)
		last++;
	for (const char *closer = *bracket->text == '(' ? ")" : "]";
	     last > bracket && *bracket->text != '{'; last--)
		if (mends(repair, last, last->len, 0, closer))
			return true;
	return false;
}

static bool has_here_document(const struct token *token, const struct token *end)
{
	while (token < end && !(token->kind == TOKEN_STRING && text_starts_with(token->text, "<<")))
		token++;
	return token < end;
}

static bool find_bracket(struct repair *repair, struct source *old)
{
	struct inspection *in = repair->in;
	const struct token *bracket = unpaired_bracket(in->source);
	if (!bracket || (old && unpaired_bracket(old)))
		return false;
	if (repair->syntax && mends_bracket(repair, bracket))
		return true;
	/* One here-document inside another misleads the lexer and the parser alike. */
	return !has_here_document(source_tokens(in->source)->first, bracket) &&
	       report(in, bracket->line,
		      arena_format(in->arena, "This `%c` has no partner", *bracket->text));
}

static bool find_open_block(struct repair *repair)
{
	struct inspection *in = repair->in;
	const char *ender = in->runtime->block_ender;
	uint32_t end = (uint32_t)repair->syntax->len;
	if (!ender || syntax_errors_after_edit(repair->syntax, end, end,
					       arena_format(in->arena, "\n%s\n", ender)) > 0)
		return false;
	const struct change *change = source_change(in->source);
	return report(in, change->edit_count ? change->edits[0].new_start : 1,
		      arena_format(in->arena, "A block lacks its `%s`", ender));
}

static bool find_first_error(TSNode node, void *context)
{
	struct repair *repair = context;
	if (!repair->first_line && (ts_node_is_error(node) || ts_node_is_missing(node)) &&
	    is_changed(repair->in, node_line(node) - (node_line(node) > 1),
		       node_end_line(node) + 1)) {
		repair->first_line = node_line(node);
		repair->last_line = node_end_line(node);
	}
	return !repair->first_line && ts_node_has_error(node);
}

static void finish(struct inspection *in)
{
	const struct syntax *syntax = source_syntax(in->source);
	struct source *old = source_counterpart(in->source);
	if (in->source->view->tree == TREE_BASE || (syntax && !ts_node_has_error(syntax->root)) ||
	    source_size(in->source) > SYNTAX_MAX_BYTES)
		return;
	/* A test's input may be broken on purpose. */
	if (name_has_word(source_folder(in->source), "data testdata fixtures") &&
	    source_is_test(in->source))
		return;
	const struct syntax *old_syntax = old ? source_syntax(old) : NULL;
	size_t old_errors = old_syntax ? syntax_count_errors(old_syntax->root) : 0;
	struct repair repair = {.in = in, .syntax = syntax};
	if (old)
		source_drop_syntax(old);
	if ((old && !old_syntax) || find_conflict(in) ||
	    (syntax && syntax_count_errors(syntax->root) <= old_errors) ||
	    find_bracket(&repair, old) || !syntax)
		return;
	node_walk(syntax->root, find_first_error, &repair);
	if (!repair.first_line)
		repair.last_line = UINT32_MAX - NEAR_LINES;
	if (!find_repair(&repair, 1) && !find_open_block(&repair) && !find_two_repairs(&repair))
		find_repair(&repair, NEAR_LINES);
}

const struct check check_syntax_error = {.finish = finish};

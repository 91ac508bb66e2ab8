/* The grammar loses the rest of a file at a here-document inside another's `#{ }`. An inner one
 * that holds no code is spelled as an empty string. */
#include "agents/lang/ruby/respell.h"

#include "agents/lang/lexer.h"
#include "base/alloc.h"
#include "base/text.h"

#define MAX_LEXED_BYTES (8 * KIB)
#define MAX_ATTEMPTS 32

extern const struct language language_ruby;

static bool is_body(const struct token *token)
{
	return token->kind == TOKEN_STRING && *token->text == '\n';
}

/* Only as an argument is `<<~` sure to be no operator, whose operand would be code. */
static bool opens_argument(const struct token *token)
{
	return token->kind == TOKEN_STRING && text_starts_with(token->text, "<<") &&
	       token_is_any(token - 1, "( ,");
}

static void blank(char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		text[i] = text[i] == '\n' ? '\n' : ' ';
}

/* `start` is just inside a `#{`. */
static void respell_interpolation(const char *text, size_t len, size_t start,
				  struct respelling *out)
{
	auto_free char *code = xmemdup(text + start, MIN_OF(len - start, MAX_LEXED_BYTES));
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, &language_ruby, code, strlen(code));
	const struct token *opener = tokens.first;
	for (int depth = 0; opener < tokens.end && !opens_argument(opener); opener++)
		if ((depth += token_nesting(opener)) < 0)
			return;
	const struct token *body = opener;
	while (body < tokens.end && !is_body(body))
		body++;
	if (body + 1 >= tokens.end || token_holds(body, "#{") || token_holds(opener, "`"))
		return;
	if (!out->text)
		*out = (struct respelling){.text = xmemdup(text, len), .len = len};
	char *place = out->text + start + (opener->text - code);
	blank(place, opener->len);
	place[0] = place[1] = '"';
	blank(out->text + start + (body->text - code), body->len);
}

void ruby_respell(const char *text, size_t len, struct respelling *out)
{
	const char *first = memmem(text, len, "<<", 2);
	if (!first || !memmem(first, len - (size_t)(first - text), "#{", 2))
		return;
	auto_free char *in = xmemdup(text, len);
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, &language_ruby, in, strlen(in));
	unsigned attempts = 0;
	tokens_each (token, &tokens) {
		const char *open = NULL;
		for (const char *at = token->text; is_body(token) && at < token->text + token->len;
		     at++) {
			if (text_starts_with(at, "#{") && at[-1] != '\\')
				open = at + 2;
			if (open && text_starts_with(at, "<<") && attempts++ < MAX_ATTEMPTS)
				respell_interpolation(in, len, (size_t)(STEAL(open) - in), out);
		}
	}
}

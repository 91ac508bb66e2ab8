#include <string.h>

#include "agents/lang/lexicon.h"

/* Keeps a file of unclosed brackets from costing quadratic time. */
#define MAX_BRACKETED_TOKENS 20000
#define MAX_RECEIVER_TOKENS 32

const bool word_bytes[256] = {
	['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
	['_'] = true,         [128 ... 255] = true,
};

void tokens_shrink(struct tokens *tokens)
{
	size_t len = tokens->storage.capacity = tokens->storage.len;
	tokens->storage.items = xreallocarray(tokens->storage.items, len, sizeof(struct token));
	tokens->first = tokens->storage.items + TOKEN_MARGIN;
	tokens->end = tokens->storage.items + len - TOKEN_MARGIN;
}

void tokens_release(struct tokens *tokens)
{
	vec_release(&tokens->storage);
	vec_release(&tokens->comments);
	tokens->first = tokens->end = NULL;
}

bool tokens_equal(const struct token *a, const struct token *b)
{
	return a->len == b->len && memcmp(a->text, b->text, a->len) == 0;
}

bool token_is_member(const struct token *token)
{
	return token[-1].kind == TOKEN_PUNCTUATION && token_is_any(token - 1, ". -> :: ?. &.");
}

const struct token *token_closer(const struct token *open)
{
	static const struct token nowhere[2 * TOKEN_MARGIN + 1] = {
		[0 ... 2 * TOKEN_MARGIN] = {.text = ""}};
	int depth = 0;
	for (const struct token *token = open; token < open + MAX_BRACKETED_TOKENS; token++) {
		depth += token_nesting(token);
		if (depth <= 0 || token->kind == TOKEN_END)
			return token;
	}
	return &nowhere[TOKEN_MARGIN];
}

const struct token *token_opener(const struct token *close)
{
	const size_t max_distance = 200;
	int depth = 0;
	for (size_t i = 0; i < max_distance && (close - i)->kind != TOKEN_END; i++)
		if ((depth += token_nesting(close - i)) >= 0)
			return close - i;
	return NULL;
}

size_t token_unquote(const struct token *token, const char **content)
{
	const char *start = token->text, *end = start + token->len;
	while (start < end && is_word_byte(*start))
		start++;
	size_t quotes = end - start >= 6 && start[0] == start[1] && start[0] == start[2] ? 3 : 1;
	*content = start;
	if ((size_t)(end - start) < 2 * quotes)
		return 0;
	*content = start + quotes;
	return (size_t)(end - start) - 2 * quotes;
}

const struct token *tokens_at(const struct tokens *tokens, const char *place)
{
	const struct token *low = tokens->first, *high = tokens->end;
	while (low < high) {
		const struct token *middle = low + (high - low) / 2;
		if (middle->text < place)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const char *find_word(const char *text, size_t len, const char *word)
{
	size_t size = strlen(word);
	const char *end = text + len;
	for (const char *at = text; size && (at = memmem(at, (size_t)(end - at), word, size)); at++)
		if ((at == text || !is_word_byte(at[-1])) &&
		    (at + size == end || !is_word_byte(at[size])))
			return at;
	return NULL;
}

uint32_t line_of(const char *text, const char *place)
{
	uint32_t line = 1;
	for (; (text = memchr(text, '\n', (size_t)(place - text))); text++)
		line++;
	return line;
}

/* As in `fun <T> List<T>.name(`. */
static bool follows_receiver(const struct token *name, const char *keywords)
{
	const struct token *token = name - 1;
	for (int angles = 0; token > name - MAX_RECEIVER_TOKENS && !token[1].starts_line &&
			     !token_is_any(token, keywords);
	     token--) {
		angles += token_is(token, ">") - token_is(token, "<");
		if (!angles && !token_is_any(token, ". ?. <") &&
		    !(token->kind == TOKEN_NAME && token_is_any(token + 1, ". ?. <")))
			return false;
	}
	return token_is_any(token, keywords) && !token_is_any(name + 1, ". ?. <");
}

bool token_defines(const struct language *language, const struct token *token)
{
	if (token_is_any(token - 1, "def function fn func class interface enum struct type module "
				    "trait define const let var record"))
		return true;
	if (language->lexicon->defining_keywords &&
	    follows_receiver(token, language->lexicon->defining_keywords))
		return true;
	if (language->lexicon->calls_without_brackets && token_is(token - 3, "def") &&
	    token_is(token - 1, "."))
		return true;
	if (!token_is(token + 1, "("))
		return false;
	const struct lexicon *lexicon = language->lexicon;
	if (lexicon->receiver_precedes_name)
		return token_is(token - 1, ")") && !token->starts_line;
	return lexicon->function_body_follows &&
	       token_is_any(token_closer(token + 1) + 1, lexicon->function_body_follows);
}

bool token_is_prototype(const struct token *token)
{
	const struct token *before = token - 1;
	while (token_is(before, "*"))
		before--;
	return (before->kind == TOKEN_NAME || (token_is(before, ")") && before[-3].starts_line &&
					       before[-3].kind == TOKEN_NAME)) &&
	       token_is(token + 1, "(");
}

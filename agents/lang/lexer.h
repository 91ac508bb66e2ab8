/* A lexer for all languages, many times faster than the parser. It never fails: what it does not
 * understand becomes punctuation. */
#pragma once
#include <stdint.h>

#include "agents/job/words.h"
#include "agents/lang/language.h"
#include "base/vec.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	TOKEN_KEYWORD,
	TOKEN_NUMBER,
	TOKEN_STRING, /* with its quotes; also a character, a regular expression or a here-document
		       */
	TOKEN_PUNCTUATION,
	TOKEN_COMMENT,
};

struct token {
	const char *text; /* points into the source */
	uint32_t len;
	uint32_t line;
	uint32_t hash; /* of a word or punctuation */
	uint8_t kind;
	bool starts_line;
	bool interpolates; /* a string that may hold code */
};

/* This many TOKEN_ENDs lie before the first token and after the last, so looking around is safe. */
#define TOKEN_MARGIN 8

struct tokens {
	const struct token *first, *end;
	VEC(struct token) comments;
	VEC(struct token) storage;
};

/* Replaces the content of `out`, reusing its memory. `text` ends with a NUL and holds no other. */
void lex(struct tokens *out, const struct language *language, const char *text, size_t len);
/* Gives back spare memory, which moves the tokens. */
void tokens_shrink(struct tokens *tokens);
void tokens_release(struct tokens *tokens);
#define auto_tokens __attribute__((cleanup(tokens_release)))

#define tokens_each(item, tokens) \
	for (const struct token *item = (tokens)->first; item < (tokens)->end; item++)

extern const bool word_bytes[256];

static inline bool is_word_byte(char byte)
{
	return word_bytes[(unsigned char)byte];
}

static inline bool token_is(const struct token *token, const char *text)
{
	return token->len == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

static inline bool token_is_any(const struct token *token, const char *words)
{
	return token->len && words_contain_n(words, token->text, token->len);
}

static inline bool token_holds(const struct token *token, const char *text)
{
	return memmem(token->text, token->len, text, strlen(text));
}

static inline bool token_is_word(const struct token *token)
{
	return token->kind == TOKEN_NAME || token->kind == TOKEN_KEYWORD;
}

/* 1 for an opening bracket of any shape, -1 for a closing one, else 0. */
static inline int token_nesting(const struct token *token)
{
	if (token->kind != TOKEN_PUNCTUATION)
		return 0;
	char c = *token->text;
	return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

bool tokens_equal(const struct token *a, const struct token *b);
/* Whether a dot, an arrow or `::` comes before it. */
bool token_is_member(const struct token *token);
/* Whether a name looks as if it is being defined there. */
bool token_defines(const struct language *language, const struct token *token);
/* C's `int name(void);`. */
bool token_is_prototype(const struct token *token);
/* The bracket that closes `open`, or a TOKEN_END, also when it is very far away. */
const struct token *token_closer(const struct token *open);
/* The bracket that `close` closes; NULL if that is not near. */
const struct token *token_opener(const struct token *close);
/* A string's content, without quotes or prefix. */
size_t token_unquote(const struct token *token, const char **content);
/* The first token at or after a place in the source. */
const struct token *tokens_at(const struct tokens *tokens, const char *place);

/* The first whole-word occurrence, or NULL. */
const char *find_word(const char *text, size_t len, const char *word);
/* The line, from 1, that holds `place`. */
uint32_t line_of(const char *text, const char *place);

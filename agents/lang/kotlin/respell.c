/* The grammar predates Kotlin 2.1, and misreads some older code. This spells what it would trip
 * over in a way that it reads. The lowering sees the original text. */
#include "agents/lang/kotlin/respell.h"

#include "agents/lang/kotlin/strings.h"
#include "agents/lang/lexer.h"
#include "base/alloc.h"

#define MAX_NESTED_TEMPLATES 16
#define MAX_LOOKAHEAD_TOKENS 200
/* Each costs an edit of the tree, which is slow where the parser lost its way. */
#define MAX_INSERTIONS 4096

#define MODIFIERS                                                                                \
	"public private protected internal abstract final open override lateinit vararg "        \
	"noinline crossinline external suspend inline sealed infix tailrec operator data value " \
	"annotation enum inner const expect actual"

enum enclosure {
	IN_MEMBERS, /* of a class or of the file */
	IN_STATEMENTS,
	IN_WHEN,
	IN_BRACKETS,
};

struct level {
	enum enclosure kind;
	const struct token *open;
	bool in_class_header, past_arrow;
};

struct speller {
	const char *in;
	struct respelling *out;
	size_t offset; /* of `in` within the file */
	unsigned nesting;
	const struct token *annotations_end;
	VEC(struct level) levels;
	const struct token *last_opener; /* of the bracket that was closed last */
};

static void respell_code(const char *text, size_t len, struct speller r);

static char *place_of(const struct speller *r, const char *at)
{
	return r->out->text + r->offset + (at - r->in);
}

/* Line ends stay, since the parser counts them. */
static void fill(const struct speller *r, const char *from, const char *to, char filler)
{
	for (; from < to; from++)
		if (*from != '\n')
			*place_of(r, from) = filler;
}

static void blank(const struct speller *r, const struct token *first, const struct token *last)
{
	fill(r, first->text, last->text + last->len, ' ');
}

/* `text` is no longer than the token. */
static void spell(const struct speller *r, const struct token *token, const char *text)
{
	blank(r, token, token);
	for (char *at = place_of(r, token->text); *text;)
		*at++ = *text++;
}

static void insert_at(const struct speller *r, const char *place, const char *text)
{
	if (r->out->insertions.len < MAX_INSERTIONS)
		vec_push(&r->out->insertions,
			 (struct insertion){.at = r->offset + (size_t)(place - r->in),
					    .text = text});
}

static void insert_before(const struct speller *r, const struct token *token, const char *text)
{
	insert_at(r, token->text, text);
}

static void respell_template(const char *open, const char *close, void *context)
{
	const struct speller *r = context;
	*place_of(r, open - 1) = '$';
	memcpy(place_of(r, open), open, (size_t)(close + 1 - open));
	if (r->nesting < MAX_NESTED_TEMPLATES)
		respell_code(open + 1, (size_t)(close - open - 1),
			     (struct speller){.out = r->out,
					      .offset = r->offset + (size_t)(open + 1 - r->in),
					      .nesting = r->nesting + 1});
}

/* Only the quotes and the code in a string are left for the parser. */
static void respell_string(struct speller *r, const struct token *token)
{
	struct kotlin_quotes opening = kotlin_quotes_at(token->text);
	const char *end = token->text + token->len - opening.quotes;
	if (!opening.quotes || end < opening.content || *end != '"')
		return;
	fill(r, token->text, opening.content - opening.quotes, ' ');
	fill(r, opening.content, end, 'x');
	kotlin_scan_string(token->text, respell_template, r);
}

static bool ends_value(const struct token *token)
{
	return token->kind == TOKEN_NAME || token->kind == TOKEN_STRING ||
	       token->kind == TOKEN_NUMBER || token_nesting(token) < 0;
}

/* The next `->` on the line and outside brackets, or NULL. */
static const struct token *arrow_after(const struct token *token)
{
	int depth = 0;
	for (const struct token *next = token + 1;
	     next->kind != TOKEN_END && next < token + MAX_LOOKAHEAD_TOKENS; next++) {
		if (depth < 0 || (!depth && next->starts_line))
			break;
		if (!depth && token_is(next, "->"))
			return next;
		depth += token_nesting(next);
	}
	return NULL;
}

/* `is A if b ->` becomes two conditions. */
static void respell_guard(const struct speller *r, const struct token *token)
{
	const struct token *before = token - 1;
	if (token_is(before, "->") ||
	    !(arrow_after(token) || (before->kind == TOKEN_NAME && !token->starts_line)))
		return;
	spell(r, token, ",");
	if (token_is(before, "else"))
		spell(r, before, "true");
}

/* Context parameters go. They hold only names and types, so no call is lost with them. */
static void respell_context(const struct speller *r, const struct token *token)
{
	const struct token *close = token + 2;
	for (int depth = 1; (depth += token_nesting(close)) > 0; close++)
		if (close > token + MAX_LOOKAHEAD_TOKENS ||
		    (close->kind == TOKEN_NAME ? token_is(close + 1, "(")
					       : !token_is_any(close, ": , . < > ? * -> ( ) in")))
			return;
	if (close->kind != TOKEN_END &&
	    (token_is_any(close + 1, "fun val var class @ " MODIFIERS) ||
	     (!close[1].starts_line && token_is_any(token - 1, ": suspend") && arrow_after(close))))
		blank(r, token, close);
}

/* In `class A : B by b {`, the body would be taken for a lambda. So `b` becomes a supertype. */
static void respell_delegation(const struct speller *r, const struct token *by)
{
	const struct token *token = by + 1;
	while (token->kind == TOKEN_NAME && token_is(token + 1, "."))
		token += 2;
	if (token->kind != TOKEN_NAME)
		return;
	token = token_is(token + 1, "(") ? token_closer(token + 1) : token;
	if (token_is(token + 1, "{"))
		spell(r, by, ",");
}

/* Whether a soft keyword stands as an ordinary name. */
static bool is_plain_name(const struct level *level, const struct token *token)
{
	const struct token *next = token + 1;
	if (token_is(token - 1, "@"))
		return false;
	if (token_is_any(token, "get set"))
		return level->kind != IN_MEMBERS;
	if (token_is_any(token, "by where dynamic constructor init companion import out reified"))
		return token_is_any(next, "= . ?. , ) :") || token_is_any(token - 1, ". ?. fun");
	return token_is_any(token, MODIFIERS) && !token_is(next, "@") &&
	       (!token_is_word(next) || token_is_any(next, "in is as else") ||
		token_is_any(token - 1, ". ?. val var")) &&
	       !(token_is(token, "suspend") && token_is(next, "("));
}

static void respell_word(struct speller *r, struct level *level, const struct token *token)
{
	if (token_is_any(token, "class interface object") && !token_is(token - 1, "::"))
		level->in_class_header = true;
	else if (token_is_any(token, "fun val var init typealias"))
		level->in_class_header = false;
	else if (token_is(token, "if") && level->kind == IN_WHEN && !level->past_arrow)
		respell_guard(r, token);
	else if (token_is(token, "context") && token_is(token + 1, "(") &&
		 !token_is_any(token - 1, ". ?. fun"))
		respell_context(r, token);
	else if (token_is(token, "by") && level->in_class_header)
		respell_delegation(r, token);
	else if (token_is(token, "suspend") && token_is(token + 1, "(") && token_is(token + 2, "("))
		blank(r, token, token);
	else if (token_is(token, "field") && level->kind == IN_MEMBERS && token->starts_line &&
		 token_is_any(token + 1, "= :"))
		spell(r, token, "val f"); /* an explicit backing field */

	/* The line's end would end the `try`. */
	if (token_is_any(token, "catch finally") && token->starts_line &&
	    token_is(token - 1, "}")) {
		blank(r, token - 1, token - 1);
		insert_before(r, token, "}");
	}

	if (is_plain_name(level, token))
		*place_of(r, token->text) = 'z';
	else if (token_is_any(token, "actual expect") &&
		 token_is_any(token + 1, "constructor get set"))
		blank(r, token, token);
}

static void respell_square_bracket(const struct speller *r, const struct token *open)
{
	if (token_is(open + 1, "]") && !open[1].starts_line) {
		fill(r, open->text, open[1].text + 1, '_');
		return;
	}
	/* Destructuring by position. */
	if (!token_is_any(open - 1, "val var {") && !token_is(open - 2, "for"))
		return;
	const struct token *close = token_closer(open);
	if (token_is(close, "]") && token_is_any(close + 1, "= in ->")) {
		spell(r, open, "(");
		spell(r, close, ")");
	}
}

static enum enclosure enclosure_of(const struct speller *r, const struct level *outer,
				   const struct token *open)
{
	if (*open->text != '{')
		return IN_BRACKETS;
	if (outer->in_class_header)
		return IN_MEMBERS;
	const struct token *head =
		token_is(open - 1, ")") && r->last_opener ? r->last_opener : open;
	return token_is(head - 1, "when") ? IN_WHEN : IN_STATEMENTS;
}

static void close_level(struct speller *r, const struct token *close)
{
	struct level closed = r->levels.items[--r->levels.len];
	r->last_opener = closed.open;
	/* The last member needs an end of its own. */
	if (closed.kind == IN_MEMBERS && !close->starts_line && !token_is_any(close - 1, "{ ;"))
		insert_before(r, close, ";");
	/* `{ (a, b): Pair -> }` loses its type. */
	const struct token *arrow = token_is(closed.open - 1, "{") && token_is(close + 1, ":")
					    ? arrow_after(close)
					    : NULL;
	if (arrow)
		blank(r, close + 1, arrow - 1);
}

/* The token after the annotations that start at `token`. */
static const struct token *past_annotations(const struct token *token)
{
	while (token_is(token, "@") && token_is_word(token + 1)) {
		for (token += 2; token_is_any(token, ". :") && token_is_word(token + 1);)
			token += 2;
		if (token_is(token, "(") && token->text == token[-1].text + token[-1].len)
			token = token_is(token_closer(token), ")") ? token_closer(token) + 1
								   : token;
	}
	return token;
}

/* Outside a class, the grammar may take an annotated declaration for an expression, unless a
 * modifier comes first. The annotations of a real expression say nothing about what it does. */
static void respell_annotations(struct speller *r, const struct token *first)
{
	if ((r->annotations_end && first < r->annotations_end) || token_is(first + 1, "file"))
		return;
	const struct token *next = r->annotations_end = past_annotations(first);
	if (token_is_any(next, "class interface object fun val var typealias context " MODIFIERS) &&
	    !token_is_any(next + 1, ". ?. = ["))
		insert_before(r, first, "open ");
	else if (next > first && !token_is(next, "constructor"))
		blank(r, first, next - 1);
}

/* An annotation would end the property before its accessor. */
static void respell_accessor(struct speller *r, const struct token *first)
{
	if (r->annotations_end && first < r->annotations_end)
		return;
	const struct token *next = r->annotations_end = past_annotations(first);
	const struct token *word = next + token_is_any(next, "private protected internal");
	if (next > first && token_is_any(word, "get set"))
		blank(r, first, token_is(word + 1, "(") ? next - 1 : word);
}

/* So would one on a line of its own end a class before its constructor. The bracket moves up. */
static bool respell_constructor(struct speller *r, const struct token *first)
{
	if (r->annotations_end && first < r->annotations_end)
		return false;
	const struct token *word = past_annotations(first);
	word += token_is_any(word, "public private protected internal");
	if (!token_is(word, "constructor") || !token_is(word + 1, "("))
		return false;
	r->annotations_end = word;
	blank(r, first, word + 1);
	insert_at(r, first[-1].text + first[-1].len, "(");
	return true;
}

/* The grammar may take `f<T>(x)` for two comparisons. The lowering finds the type in the text. */
static void respell_type_arguments(const struct speller *r, const struct token *open)
{
	const struct token *token = open;
	for (int depth = 0; (depth += token_is(token, "<") - token_is(token, ">")) > 0; token++)
		if (token > open + MAX_LOOKAHEAD_TOKENS ||
		    (token->kind == TOKEN_NAME
			     ? token_is(token + 1, "(") && !token_is(token, "suspend")
			     : !token_is_any(token, "< > , . ? * -> ( ) in")))
			return;
	/* Blank lines would part the name from its arguments. */
	if (token_is_any(token + 1, "( {") && token[1].line == open->line)
		blank(r, open, token);
}

static void respell_punctuation(struct speller *r, struct level *level, const struct token *token)
{
	if (token_is(token, "["))
		respell_square_bracket(r, token);
	if (token_is(token, "@") && token->starts_line && level->in_class_header &&
	    (token[-1].kind == TOKEN_NAME || token_is(token - 1, ">")) &&
	    respell_constructor(r, token))
		return;
	/* `{ (f)(x) }` would be a lambda whose parameter is taken apart. */
	if (token_is(token, "(") && token_is(token - 1, "{") && token[1].kind == TOKEN_NAME &&
	    token_is(token + 2, ")") && token_is(token + 3, "(")) {
		blank(r, token, token);
		blank(r, token + 2, token + 2);
	}
	if (token_nesting(token) > 0) {
		struct level inner = {.kind = enclosure_of(r, level, token), .open = token};
		level->in_class_header &= *token->text != '{';
		vec_push(&r->levels, inner);
	} else if (token_nesting(token) < 0 && r->levels.len > 1) {
		close_level(r, token);
	} else if (token_is(token, "<") && token[-1].kind == TOKEN_NAME &&
		   token->text == token[-1].text + token[-1].len) {
		respell_type_arguments(r, token);
	} else if (token_is(token, "@") && (token->starts_line || token_is_any(token - 1, "{ ;")) &&
		   (level->kind == IN_STATEMENTS || r->levels.len == 1)) {
		respell_annotations(r, token);
	} else if (token_is(token, "@") && token->starts_line && level->kind == IN_MEMBERS) {
		respell_accessor(r, token);
	} else if (token_is(token, "->")) {
		level->past_arrow = true;
	} else if (token_is(token, ",") && token_is_any(token + 1, "> ]")) {
		blank(r, token, token);
	} else if (token_is_any(token, "+ -") && token->starts_line &&
		   level->kind == IN_STATEMENTS && ends_value(token - 1) &&
		   !(token_is(token - 1, ")") && r->last_opener &&
		     token_is_any(r->last_opener - 1, "if for while"))) {
		insert_before(r, token, ";");
	}
}

static void respell_code(const char *text, size_t len, struct speller r)
{
	auto_free char *in = xmemdup(text, len);
	auto_tokens struct tokens tokens = {0};
	r.in = in;
	lex(&tokens, &language_kotlin, in, strlen(in));
	vec_push(&r.levels, (struct level){.kind = r.nesting ? IN_BRACKETS : IN_MEMBERS});
	vec_each (comment, &tokens.comments)
		blank(&r, comment, comment);
	tokens_each (token, &tokens) {
		struct level *level = &r.levels.items[r.levels.len - 1];
		level->past_arrow &= !token->starts_line || token_nesting(token) < 0;
		/* What was blanked, such as an annotation's arguments, stays so. */
		if (token->kind != TOKEN_PUNCTUATION && *place_of(&r, token->text) == ' ')
			continue;
		if (token->kind == TOKEN_STRING)
			respell_string(&r, token);
		else if (token_is_word(token))
			respell_word(&r, level, token);
		else
			respell_punctuation(&r, level, token);
	}
	vec_release(&r.levels);
}

void kotlin_respell(const char *text, size_t len, struct respelling *out)
{
	*out = (struct respelling){.text = xmemdup(text, len), .len = len};
	respell_code(text, len, (struct speller){.out = out});
	/* From an `@`, the grammar's scanner seeks the line's end, and never stops if there is
	 * none. */
	if (len && text[len - 1] != '\n')
		vec_push(&out->insertions, (struct insertion){.at = len, .text = "\n"});
}

#include "agents/code/bodies.h"

#include "agents/ecosystem/ecosystem.h"
#include "agents/lang/lexicon.h"

/* Each of these bounds how often a token is looked at. */
#define MAX_DEPTH 32
#define MAX_HEADING_TOKENS 512

/* What has come since a statement began, at one depth of brackets. */
struct heading {
	size_t indent;
	uint32_t line;
	bool has_keyword, has_parameters;
	bool is_assigned, is_something_else;
	bool in_call; /* so a function there has no name */
};

struct finder {
	const char *text;
	enum body_choice choice;
	bool has_arrows, needs_keyword, has_braces, has_preprocessor;
	size_t indent; /* of the current line */
	size_t depth;
	struct heading headings[MAX_DEPTH + 1];
};

static size_t indent_of(const char *text, const struct token *token)
{
	return reader_indent(&(struct import_reader){.text = text}, token);
}

/* Directives and labels keep to the margin. */
static bool is_dedented(const struct finder *finder, const struct token *token, size_t indent)
{
	bool is_label = finder->has_braces && token->kind == TOKEN_NAME && token_is(token + 1, ":");
	return token->kind == TOKEN_END ||
	       (token->starts_line && indent_of(finder->text, token) <= indent && !is_label &&
		!token_is(token, "#"));
}

/* Runs up to the next line that is indented no further, if its brackets are balanced. */
static struct body body_from(const struct finder *finder, const struct token *first, size_t indent)
{
	const struct token *token = first;
	int depth = 0;
	while (depth >= 0 &&
	       (!is_dedented(finder, token, indent) ||
		(token->kind == TOKEN_KEYWORD && token_is_any(token, "rescue ensure"))))
		depth += token_nesting(token++);
	return depth ? (struct body){0} : (struct body){first, token, false};
}

static bool is_closed_by(const struct finder *finder, struct body body, const char *closer,
			 size_t indent)
{
	return body.first && token_is(body.end, closer) &&
	       indent_of(finder->text, body.end) == indent;
}

static struct body body_of_def(const struct finder *finder, const struct token *def)
{
	const struct token *first = def + 1;
	for (int depth = 0; depth || !first->starts_line; depth += token_nesting(first++))
		if (first->kind == TOKEN_END || first - def > MAX_HEADING_TOKENS)
			return (struct body){0};
	struct body body = body_from(finder, first, finder->indent);
	body.is_indented = token_is(first - 1, ":");
	return body.is_indented || is_closed_by(finder, body, "end", finder->indent)
		       ? body
		       : (struct body){0};
}

static struct body body_in_braces(const struct finder *finder, const struct token *open)
{
	const struct heading *heading = &finder->headings[finder->depth];
	bool is_arrow = finder->has_arrows && token_is(open - 1, "=>");
	bool is_function =
		heading->has_keyword || (!finder->needs_keyword && !heading->is_something_else);
	bool ends_heading = token_is_word(open - 1) || token_is_any(open - 1, ") > ] ?");
	bool is_nameless = heading->in_call || (heading->is_assigned && !finder->has_arrows);
	if (!(is_arrow || (is_function && heading->has_parameters && ends_heading)) ||
	    (is_nameless && finder->choice == BODIES_NAMED))
		return (struct body){0};
	struct body body = body_from(finder, open + 1, heading->indent);
	return is_closed_by(finder, body, "}", heading->indent) ? body : (struct body){0};
}

static void begin_statement(struct finder *finder, const struct token *token)
{
	struct heading *heading = &finder->headings[MIN_OF(finder->depth, MAX_DEPTH)];
	*heading = (struct heading){finder->indent, token->line, .in_call = heading->in_call};
}

static void note_word(const struct finder *finder, struct heading *heading,
		      const struct token *word)
{
	if (word->kind == TOKEN_KEYWORD && token_is_any(word, "function func fun fn"))
		heading->has_keyword = true;
	heading->is_something_else |=
		token_is_any(word,
			     "if else for foreach while do switch case catch try finally with "
			     "new class record interface namespace import") ||
		(!finder->has_preprocessor && token_is_any(word, "struct enum")) ||
		(word->starts_line && token_is_any(word, "extends implements"));
}

static void note_token(struct finder *finder, const struct token *token)
{
	struct heading *heading = &finder->headings[MIN_OF(finder->depth, MAX_DEPTH)];
	int nesting = token_nesting(token);
	if (token_is_word(token)) {
		note_word(finder, heading, token);
	} else if (nesting > 0) {
		bool in_call = heading->in_call || *token->text == '(';
		heading->has_parameters |= *token->text == '(';
		finder->depth++;
		finder->headings[MIN_OF(finder->depth, MAX_DEPTH)].in_call = in_call;
		begin_statement(finder, token);
	} else if (nesting < 0) {
		finder->depth -= finder->depth > 0;
	}
	heading->is_assigned |= token_is(token, "=");
	if (token_is(token, ";") || token_is(token, "}"))
		begin_statement(finder, token);
}

static struct body body_at(struct finder *finder, const struct token *token)
{
	if (token->starts_line)
		finder->indent = indent_of(finder->text, token);
	if (token->starts_line && token_nesting(token) >= 0 &&
	    !token_is_any(token, "{ : throws where"))
		begin_statement(finder, token);
	if (finder->depth >= MAX_DEPTH)
		return (struct body){0};
	if (finder->has_braces)
		return token_is(token, "{") ? body_in_braces(finder, token) : (struct body){0};
	return token->kind == TOKEN_KEYWORD && token_is(token, "def") ? body_of_def(finder, token)
								      : (struct body){0};
}

void bodies_find(struct source *source, enum body_choice choice, bodies *out)
{
	const struct conventions *conventions = source_conventions(source);
	if (!source_language(source) || source_size(source) > SYNTAX_MAX_BYTES)
		return;
	struct finder finder = {
		.text = source_text(source),
		.choice = choice,
		.has_arrows = words_contain(conventions->defines.functions, "arrow_function"),
		.needs_keyword = !source_language(source)->lexicon->function_body_follows,
		.has_braces = !conventions->is_terse,
		.has_preprocessor = conventions->has_preprocessor,
	};
	const struct change *change = choice == BODIES_UNEDITED ? source_change(source) : NULL;
	tokens_each (token, source_tokens(source)) {
		struct body body = body_at(&finder, token);
		uint32_t line = finder.headings[MIN_OF(finder.depth, MAX_DEPTH)].line;
		note_token(&finder, token);
		if (body.first == body.end)
			continue;
		if (!change || !change_adds(change, line, body.end[-body.is_indented].line))
			vec_push(out, body);
		else if (finder.has_arrows)
			continue; /* elsewhere, what looks like a function in another may be a block
				   */
		/* The heading's brackets are balanced too. */
		token = body.end - 1;
	}
}

/* The bytes of a body, for which the parser gets the filling. */
struct gap {
	uint32_t start, end;
	const char *filling;
	uint32_t margin; /* the bytes at each end of it that are no white space */
};

static struct gap gap_of(const struct body *body, const char *text)
{
	uint32_t start = (uint32_t)(body->first->text - text);
	if (!body->is_indented)
		return (struct gap){start, (uint32_t)(body->end->text - text), " ", 0};
	return (struct gap){start, (uint32_t)(body->end[-1].text - text) + body->end[-1].len, "( )",
			    1};
}

struct place {
	uint32_t offset;
	TSPoint point;
};

static TSPoint advance(struct place *place, const char *text, uint32_t to)
{
	for (const char *end; (end = memchr(text + place->offset, '\n', to - place->offset));)
		*place = (struct place){(uint32_t)(end + 1 - text), {place->point.row + 1, 0}};
	place->point.column += to - place->offset;
	place->offset = to;
	return place->point;
}

struct syntax *bodies_parse_without(struct source *source, const bodies *omitted)
{
	const char *text = source_text(source);
	size_t size = source_size(source), copied = 0;
	auto_vec VEC(struct gap) gaps = {0};
	auto_buf struct buf abridged = BUF_INIT(size);
	vec_each (body, omitted) {
		struct gap gap = gap_of(body, text);
		if (gap.end - gap.start < strlen(gap.filling))
			continue;
		buf_add(&abridged, text + copied, gap.start - copied);
		buf_add_text(&abridged, gap.filling);
		copied = gap.end;
		vec_push(&gaps, gap);
	}
	const struct language *language = language_detect(source->path, text, size);
	if (!language || copied - abridged.len <= size / 4)
		return NULL;
	buf_add(&abridged, text + copied, size - copied);
	auto_error struct error unparsed = {0}; /* parsing it whole will tell */
	struct syntax *syntax = NULL;
	if (syntax_parse(&syntax, language, abridged.data, abridged.len, &unparsed) < 0)
		return NULL;
	/* Each gap goes back in as white space, so that the tree counts in the file's own text. */
	struct place place = {0};
	vec_each (gap, &gaps) {
		uint32_t start = gap->start + gap->margin, end = gap->end - gap->margin;
		TSPoint from = advance(&place, text, start), to = advance(&place, text, end);
		ts_tree_edit(syntax->tree,
			     &(TSInputEdit){
				     start, start + 1, end, from, {from.row, from.column + 1}, to});
	}
	syntax->text = text;
	syntax->len = size;
	syntax->root = ts_tree_root_node(syntax->tree);
	return syntax;
}

struct skeleton {
	struct source *source;
	bodies bodies;
	size_t next;
	const struct token *token;
};

static void skeleton_release(struct skeleton *skeleton)
{
	vec_release(&skeleton->bodies);
}

static const struct token *skeleton_next(struct skeleton *skeleton)
{
	for (;;) {
		const struct token *token = skeleton->token;
		if (skeleton->next < skeleton->bodies.len &&
		    token >= skeleton->bodies.items[skeleton->next].first) {
			skeleton->token = skeleton->bodies.items[skeleton->next++].end;
			continue;
		}
		if (!token_is(token, "import") || !source_token_is_import(skeleton->source, token))
			return skeleton->token++;
		do
			skeleton->token++;
		while (skeleton->token->kind != TOKEN_END && !token_is(skeleton->token, "export") &&
		       source_token_is_import(skeleton->source, skeleton->token));
	}
}

bool bodies_hold_all_differences(struct source *a, struct source *b)
{
	if (!source_language(a) || source_language(a) != source_language(b))
		return false;
	__attribute__((cleanup(
		skeleton_release))) struct skeleton left = {a, .token = source_tokens(a)->first},
						    right = {b, .token = source_tokens(b)->first};
	bodies_find(a, BODIES_ALL, &left.bodies);
	bodies_find(b, BODIES_ALL, &right.bodies);
	for (;;) {
		const struct token *x = skeleton_next(&left), *y = skeleton_next(&right);
		if (!tokens_equal(x, y) || x->starts_line != y->starts_line)
			return false;
		if (x->kind == TOKEN_END)
			return true;
		if (x->starts_line && indent_of(source_text(a), x) != indent_of(source_text(b), y))
			return false;
	}
}

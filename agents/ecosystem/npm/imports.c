#include "agents/ecosystem/npm/npm.h"

#define MAX_PATTERN_TOKENS 400

/* Reads `{a, b as c}` or `{a, b: c}`. */
static void read_names(struct import_reader *reader, struct import import, const struct token *open)
{
	unsigned flags = import.flags;
	const struct token *token = open + 1;
	while (token_is_word(token)) {
		bool type_only = token_is(token, "type") && token_is_word(token + 1) &&
				 !token_is(token + 1, "as");
		token += type_only;
		const struct token *local = token_is_any(token + 1, "as :") ? token + 2 : token;
		import.flags = flags | (type_only ? IMPORT_TYPE_ONLY : 0);
		import.name = token_copy(reader->index, token);
		import.local = token_is_word(local) ? token_copy(reader->index, local) : NULL;
		reader_add(reader, import, token);
		token = token_is(local + 1, ",") ? local + 2 : local + 1;
	}
	import.name = import.local = NULL;
	if (token == open + 1 || !token_is(token, "}"))
		reader_add(reader, import, open);
}

/* Reads `import ... from "x"` or `export ... from "x"`, and gives its last token, or NULL. */
static const struct token *read_declaration(struct import_reader *reader,
					    const struct token *keyword)
{
	struct import import = {.flags = token_is(keyword, "export") ? IMPORT_REEXPORT : 0};
	const struct token *first = keyword + 1, *end = first;
	if (first->kind == TOKEN_STRING && !import.flags) {
		import.module = reader_string(reader, first);
		reader_add(reader, import, first);
		return first;
	}
	while (end->kind == TOKEN_NAME || token_is_any(end, "* , { } default delete"))
		end++;
	if (!token_is(end - 1, "from") || !(import.module = reader_string(reader, end)))
		return NULL;
	if (token_is(first, "type") && first + 2 < end && !token_is(first + 1, ",")) {
		import.flags |= IMPORT_TYPE_ONLY;
		first++;
	}
	if (first->kind == TOKEN_NAME) {
		reader_add(reader,
			   (struct import){import.module, "default",
					   token_copy(reader->index, first), .flags = import.flags},
			   first);
		first += 1 + token_is(first + 1, ",");
	}
	if (token_is(first, "{")) {
		read_names(reader, import, first);
	} else if (token_is(first, "*")) {
		import.local =
			token_is(first + 1, "as") ? token_copy(reader->index, first + 2) : NULL;
		import.flags |= import.local ? 0 : IMPORT_WILDCARD;
		reader_add(reader, import, first);
	}
	return end;
}

/* The start of `const x =` or `const {x, y} =` before a value, or NULL. */
static const struct token *binding_before(const struct token *value)
{
	if (!token_is(value - 1, "="))
		return NULL;
	const struct token *pattern = value - 2;
	if (token_is(pattern, "}"))
		while (!token_is(pattern, "{") && pattern->kind != TOKEN_END &&
		       value - pattern < MAX_PATTERN_TOKENS)
			pattern--;
	bool declared = token_is_any(pattern - 1, "const let var import ,");
	return declared && (pattern->kind == TOKEN_NAME || token_is(pattern, "{")) ? pattern : NULL;
}

/* Reads `require("x")` or `import("x")`, and gives the first token of what it binds. */
static const struct token *read_call(struct import_reader *reader, const struct token *callee,
				     unsigned flags)
{
	struct import import = {.module = reader_string(reader, callee + 2), .flags = flags};
	const struct token *pattern = binding_before(callee), *after = callee + 4;
	if (token_is(after, ".") && token_is_word(after + 1)) {
		import.name = token_copy(reader->index, after + 1);
		after += 2;
	}
	if (token_is(callee - 1, "...") ||
	    (token_is(callee - 1, "=") && token_is(callee - 2, "exports")))
		import.flags |= IMPORT_REEXPORT | IMPORT_WILDCARD;
	if (pattern && !token_is_any(after, ". ( [ ?") &&
	    !(import.name && token_is(pattern, "{"))) {
		if (token_is(pattern, "{")) {
			read_names(reader, import, pattern);
			return pattern;
		}
		import.local = token_copy(reader->index, pattern);
	}
	reader_add(reader, import, callee);
	return import.local ? pattern : callee;
}

static unsigned call_flags(const struct token *callee, unsigned block)
{
	if (token_is(callee, "import"))
		return IMPORT_DEFERRED | block;
	if (token_is(callee - 1, "=>"))
		block |= IMPORT_DEFERRED;
	if (token_is_any(callee - 1, "? && || ??"))
		block |= IMPORT_OPTIONAL;
	return block | IMPORT_COMMONJS;
}

/* An object literal changes nothing; any other block may run later, or not at all. */
static unsigned block_flags(const struct token *brace)
{
	if (token_is_any(brace - 1, "= ( , : ["))
		return 0;
	return token_is_any(brace - 1, "try else") ? IMPORT_OPTIONAL | IMPORT_DEFERRED
						   : IMPORT_DEFERRED;
}

void javascript_read_imports(struct import_reader *reader)
{
	auto_vec VEC(unsigned) blocks = {0};
	vec_push(&blocks, 0);
	tokens_each (token, reader->tokens) {
		unsigned block = blocks.items[blocks.len - 1];
		size_t from = reader->found.len;
		if (token_is(token, "{"))
			vec_push(&blocks, block | block_flags(token));
		else if (token_is(token, "}") && blocks.len > 1)
			blocks.len--;
		if (!(token_is(token, "import") || token_is(token, "export") ||
		      token_is(token, "require")) ||
		    token_is_member(token))
			continue;
		if (token_is(token + 1, "(") && token_is(token + 3, ")")) {
			reader_end_statement(reader, from,
					     read_call(reader, token, call_flags(token, block)),
					     token + 3);
			continue;
		}
		const struct token *last =
			token->kind == TOKEN_KEYWORD ? read_declaration(reader, token) : NULL;
		if (last) {
			reader_end_statement(reader, from, token, last);
			token = last;
		}
	}
}

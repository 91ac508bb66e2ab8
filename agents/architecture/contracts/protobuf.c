/* A field is known by its number, as on the wire. A new package is a new major version. */
#include "agents/architecture/contracts/contracts.h"

#define MAX_DEPTH 32
#define MAX_RESERVED 256

struct reader {
	struct source *file;
	struct arena *arena;
	struct map *elements;
};

/* A statement's words from `first` up to `end`, without the packages that qualify them. */
static const char *spell(const struct reader *reader, const struct token *first,
			 const struct token *end)
{
	auto_buf struct buf text = BUF_INIT(KIB);
	for (const struct token *token = first; token < end; token++)
		if (token_is_word(token) && !token_is(token + 1, ".") &&
		    !token_is_any(token, "optional required"))
			buf_printf(&text, "%s%.*s", text.len ? " " : "", (int)token->len,
				   token->text);
	return arena_copy(reader->arena, buf_text(&text), text.len);
}

static struct element *add(const struct reader *reader, const char *parent, const char *own_key,
			   const struct token *name, const char *type)
{
	const char *owner = strrchr(parent, ' ');
	struct element element = {.file = reader->file,
				  .parent = parent,
				  .type = type,
				  .line = name->line,
				  .is_input = true,
				  .title = arena_format(reader->arena, "%s%s%.*s",
							owner ? owner + 1 : "", owner ? "." : "",
							(int)name->len, name->text)};
	return element_add(reader->elements, arena_format(reader->arena, "%s %s", parent, own_key),
			   element);
}

static void read_reserved(const struct reader *reader, const char *parent,
			  const struct token *token, const struct token *end)
{
	for (; token < end; token++) {
		if (token->kind != TOKEN_NUMBER)
			continue;
		unsigned long first = strtoul(token->text, NULL, 10),
			      last = token_is(token + 1, "to") ? strtoul(token[2].text, NULL, 10)
							       : first;
		for (unsigned long i = 0; i < MAX_RESERVED && first + i <= last; i++)
			add(reader, parent, arena_format(reader->arena, "%lu", first + i), token,
			    "")
				->reserved = true;
	}
}

static void read_statement(const struct reader *reader, const char *parent,
			   const struct token *first, const struct token *end)
{
	struct index *index = reader->file->view->index;
	const struct token *sign = first;
	while (sign < end && !token_is(sign, "="))
		sign++;
	struct element *added = NULL;
	if (token_is(first, "rpc"))
		added = add(reader, parent, token_copy(index, first + 1), first + 1,
			    spell(reader, first + 2, end));
	else if (token_is(first, "reserved"))
		read_reserved(reader, parent, first, end);
	else if (sign < end && sign > first && sign[1].kind == TOKEN_NUMBER &&
		 !token_is(first, "option"))
		added = add(reader, parent, token_copy(index, sign + 1), sign - 1,
			    spell(reader, first, sign - 1));
	if (added)
		added->required = token_is(first, "required");
}

void protobuf_read(struct source *file, struct map *elements)
{
	struct reader reader = {file, &file->view->index->arena, elements};
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, LEXING_OF_PROTOBUF, source_text(file), strlen(source_text(file)));
	/* What holds a statement at each depth; NULL within options. */
	const char *scopes[MAX_DEPTH] = {""};
	size_t depth = 0;
	element_add(elements, "", (struct element){.file = file});
	const struct token *first = tokens.first;
	tokens_each (token, &tokens) {
		if (!token_is_any(token, "; { }"))
			continue;
		const char *scope = depth < MAX_DEPTH ? scopes[depth] : NULL, *inner = NULL;
		if (!depth && token_is(first, "package") && token > first + 1) {
			scopes[0] = arena_copy(
				reader.arena, first[1].text,
				(size_t)(token[-1].text + token[-1].len - first[1].text));
			element_add(elements, scopes[0], (struct element){.file = file});
		} else if (scope && token_is(token, "{") &&
			   token_is_any(first, "message enum service")) {
			const char *name = token_copy(file->view->index, first + 1);
			add(&reader, scope, name, first + 1, "");
			inner = arena_format(reader.arena, "%s %s", scope, name);
		} else if (token_is(token, "{") && token_is(first, "oneof")) {
			inner = scope;
		} else if (scope && depth) {
			read_statement(&reader, scope, first, token);
		}
		if (token_is(token, "{") && ++depth < MAX_DEPTH)
			scopes[depth] = inner;
		depth -= depth && token_is(token, "}");
		first = token + 1;
	}
}

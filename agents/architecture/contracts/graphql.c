/* The schema language. Files that hold only queries have no elements. */
#include "agents/architecture/contracts/contracts.h"

struct reader {
	struct source *file;
	struct index *index;
	struct map *elements;
	const struct token *at, *end;
};

static void skip_brackets(struct reader *reader)
{
	int depth = 0;
	do
		depth += token_nesting(reader->at++);
	while (depth > 0 && reader->at < reader->end);
}

/* Such as `[Item!]!`. The last mark is kept apart, since it may go one way. */
static void read_type(struct reader *reader, struct element *element)
{
	const struct token *first = ++reader->at;
	skip_brackets(reader);
	auto_buf struct buf text = BUF_INIT(KIB);
	for (const struct token *token = first; token < reader->at; token++)
		if (!token_is(token, "!"))
			buf_add(&text, token->text, token->len);
	element->type = arena_copy(&reader->index->arena, buf_text(&text), text.len);
	element->required = token_is(reader->at, "!");
	reader->at += element->required;
	if (token_is_any(reader->at, "= !=") && reader->at + 1 < reader->end) {
		element->required = false;
		reader->at += 1 + token_is(reader->at + 1, "-");
		skip_brackets(reader);
	}
}

static void read_directives(struct reader *reader, struct element *element)
{
	while (reader->at < reader->end && *reader->at->text == '@') {
		reader->at += token_is(reader->at, "@");
		element->deprecated |= token_holds(reader->at++, "deprecated");
		if (token_is(reader->at, "("))
			skip_brackets(reader);
	}
}

static struct element *add(struct reader *reader, const char *parent, bool is_input)
{
	const char *title =
		arena_format(&reader->index->arena, "%s%s%.*s", parent, *parent ? "." : "",
			     (int)reader->at->len, reader->at->text);
	struct element element = {.file = reader->file,
				  .parent = parent,
				  .title = title,
				  .type = "",
				  .line = reader->at->line,
				  .is_input = is_input};
	reader->at++;
	return element_add(reader->elements, title, element);
}

/* Fields, values or arguments, from their opening bracket. */
static void read_members(struct reader *reader, const char *parent, bool are_inputs)
{
	for (reader->at++; reader->at < reader->end && token_nesting(reader->at) >= 0;) {
		if (!token_is_word(reader->at)) {
			reader->at++;
			continue;
		}
		struct element *member = add(reader, parent, are_inputs);
		if (!are_inputs && token_is(reader->at, "("))
			read_members(reader, member->title, true);
		if (token_is(reader->at, ":") && reader->at + 1 < reader->end)
			read_type(reader, member);
		read_directives(reader, member);
	}
	reader->at += reader->at < reader->end;
}

void graphql_read(struct source *file, struct map *elements)
{
	static const char kinds[] = "type interface input enum union";
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, LEXING_OF_GRAPHQL, source_text(file), strlen(source_text(file)));
	struct reader reader = {file, file->view->index, elements, tokens.first, tokens.end};
	element_add(elements, "", (struct element){.file = file});
	while (reader.at < reader.end) {
		const struct token *kind = reader.at;
		skip_brackets(&reader);
		if (!token_is_any(kind, kinds) || !token_is_word(reader.at))
			continue;
		struct element *type = add(&reader, "", false);
		/* Clients meet a type through fields, whose loss is what gets reported. */
		type->deprecated = true;
		while (reader.at < reader.end && !token_is_any(reader.at, "{ =") &&
		       !token_is_any(reader.at, kinds))
			skip_brackets(&reader);
		while (token_is_any(reader.at, "= |"))
			if (token_is_word(++reader.at))
				add(&reader, type->title, false);
		if (token_is(reader.at, "{"))
			read_members(&reader, type->title, token_is(kind, "input"));
	}
}

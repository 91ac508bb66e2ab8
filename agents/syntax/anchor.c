#include <ctype.h>
#include <inttypes.h>

#include "agents/job/hash.h"
#include "agents/syntax/syntax.h"

#define MAX_SYMBOL_BYTES 400
#define MAX_PLAIN_TOKEN_BYTES 400

static TSNode declared_name(TSNode declarator)
{
	for (;;) {
		TSNode inner = node_field(declarator, "declarator");
		if (node_is_any(declarator, "reference_declarator parenthesized_declarator"))
			inner = ts_node_named_child(declarator, 0);
		if (ts_node_is_null(inner))
			return declarator;
		declarator = inner;
	}
}

static TSNode assigned_name(TSNode parent)
{
	if (node_is_any(parent, "variable_declarator public_field_definition"))
		return node_field(parent, "name");
	if (node_is(parent, "field_definition"))
		return node_field(parent, "property");
	if (node_is(parent, "pair"))
		return node_field(parent, "key");
	if (node_is(parent, "assignment_expression"))
		return node_field(parent, "left");
	return (TSNode){0};
}

TSNode syntax_name_of(TSNode definition)
{
	TSNode name = node_field(definition, "name");
	if (!ts_node_is_null(name))
		return name;
	if (node_is(definition, "impl_item"))
		return node_field(definition, "type");
	if (node_is_any(definition, "function_expression arrow_function generator_function"))
		return assigned_name(ts_node_parent(definition));
	return declared_name(node_field(definition, "declarator"));
}

char *syntax_symbol(const struct syntax *syntax, TSNode node)
{
	auto_buf struct buf symbol = BUF_INIT(MAX_SYMBOL_BYTES);
	TSNode scope = ts_node_is_null(node) ? node : syntax->root;
	while (!ts_node_is_null(scope) && !ts_node_eq(scope, node)) {
		if (node_is_any(scope, syntax->language->scopes)) {
			TSNode name = syntax_name_of(scope);
			if (symbol.len && node_len(name))
				buf_add_char(&symbol, '.');
			buf_add(&symbol, node_start(syntax, name), node_len(name));
		}
		scope = ts_node_child_with_descendant(scope, node);
	}
	return buf_detach(&symbol);
}

struct token_list {
	const struct syntax *syntax;
	struct buf plain;
	uint64_t hash;
	bool cut;
};

static void add_byte(struct token_list *list, char byte)
{
	list->hash = hash_add(list->hash, &byte, 1);
	if (list->plain.len < MAX_PLAIN_TOKEN_BYTES)
		buf_add_char(&list->plain, byte);
	else
		list->cut = true;
}

static bool add_token(TSNode node, void *context)
{
	struct token_list *list = context;
	if (node_is_comment(node))
		return false;
	/* A string's content may have children that cover only its escapes. */
	if (ts_node_child_count(node) > 0 && !node_is(node, "string_content"))
		return true;
	if (!ts_node_is_named(node) && node_is_any(node, "; ,"))
		return false;

	const char *text = node_start(list->syntax, node);
	bool gap = list->plain.len > 0;
	for (size_t i = 0, len = node_len(node); i < len; i++) {
		if (isspace((unsigned char)text[i]) || !text[i]) {
			gap = list->plain.len > 0;
			continue;
		}
		if (gap)
			add_byte(list, ' ');
		gap = false;
		add_byte(list, (char)(text[i] == '\'' ? '"' : text[i]));
	}
	return false;
}

char *syntax_tokens(const struct syntax *syntax, TSNode node)
{
	struct token_list list = {.syntax = syntax, .plain = BUF_INIT(KIB), .hash = HASH_START};
	node_walk(node, add_token, &list);
	if (list.cut)
		buf_printf(&list.plain, " #%016" PRIx64, list.hash);
	return buf_detach(&list.plain);
}

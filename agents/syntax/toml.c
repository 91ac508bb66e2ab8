/* From the syntax tree of a TOML file to its values. */
#include <string.h>

#include "agents/syntax/document.h"
#include "agents/syntax/syntax.h"
#include "base/json.h"
#include "base/map.h"

const struct TSLanguage *tree_sitter_toml(void);

/* A value to which later lines may still add. */
struct draft {
	struct yaml_value value;
	struct draft *last_item, *previous;
};

struct builder {
	const struct syntax *syntax;
	struct arena *arena;
	struct map members; /* by a table's address and a key; its arena holds the drafts */
};

static struct draft *append(struct builder *builder, struct draft *parent, TSNode at)
{
	struct draft *item = arena_alloc(&builder->members.keys, sizeof(*item));
	item->value = (struct yaml_value){
		.kind = YAML_KIND_MAP, .line = node_line(at), .end_line = node_end_line(at)};
	item->previous = parent->last_item;
	parent->last_item = item;
	parent->value.count++;
	return item;
}

/* TOML's escapes are JSON's, but for \U and a line's end. Gives the length of the one at `at`. */
static size_t add_escape(struct buf *text, const char *at)
{
	if (strchr("\r\n", at[1]))
		return 1 + strspn(at + 1, " \t\r\n");
	size_t len = at[1] == 'u' ? 6 : at[1] == 'U' ? 10 : 2;
	auto_free char *quoted = at[1] == 'U' && strncmp(at + 2, "0000", 4) == 0
					 ? xformat("\"\\u%.4s\"", at + 6)
					 : xformat("\"%.*s\"", (int)len, at);
	auto_json json_t *character = json_loads(quoted, JSON_DECODE_ANY, NULL);
	buf_add_text(text, character ? json_string_value(character) : "\ufffd");
	return len;
}

/* A string's or a key's content, or any other scalar as written. */
static const char *text_of(struct builder *builder, TSNode node)
{
	const char *start = node_start(builder->syntax, node);
	size_t len = node_len(node);
	if (!node_is_any(node, "string quoted_key"))
		return arena_copy(builder->arena, start, len);
	size_t quotes = len >= 6 && start[1] == *start && start[2] == *start ? 3 : 1;
	auto_free char *content = xmemdup(start + quotes, len - 2 * quotes);
	const char *at = content + (*content == '\r');
	at += *at == '\n';
	auto_buf struct buf text = BUF_INIT(len);
	while (*at) {
		size_t plain = *start == '"' ? strcspn(at, "\\") : strlen(at);
		buf_add(&text, at, plain);
		at += plain;
		at += *at ? strnlen(at, add_escape(&text, at)) : 0;
	}
	return arena_copy(builder->arena, buf_text(&text), text.len);
}

/* A key that names an array of tables stands for the last of them. */
static struct draft *as_table(struct draft *draft)
{
	return draft->value.kind == YAML_KIND_LIST && draft->last_item ? draft->last_item : draft;
}

/* Finds or adds what a key, which may be dotted, names. */
static struct draft *member(struct builder *builder, struct draft *table, TSNode key)
{
	if (node_is(key, "dotted_key")) {
		node_each (part, key)
			table = member(builder, table, part.node);
		return table;
	}
	table = as_table(table);
	const char *name = text_of(builder, key);
	auto_free char *place = xformat("%p %s", (void *)table, name);
	struct map_entry *entry = map_insert(&builder->members, place, strlen(place));
	if (!entry->value) {
		struct draft *added = entry->value = append(builder, table, key);
		added->value.key = name;
		added->value.key_line = node_line(key);
	}
	return entry->value;
}

static void read_pairs(struct builder *builder, struct draft *table, TSNode parent);

static void read_value(struct builder *builder, struct draft *draft, TSNode node)
{
	draft->value.end_line = node_end_line(node);
	if (node_is(node, "inline_table")) {
		read_pairs(builder, draft, node);
	} else if (node_is(node, "array")) {
		draft->value.kind = YAML_KIND_LIST;
		node_each (element, node)
			read_value(builder, append(builder, draft, element.node), element.node);
	} else {
		draft->value.kind = YAML_KIND_SCALAR;
		draft->value.quoted = node_is(node, "string");
		draft->value.text = text_of(builder, node);
	}
}

static void read_pairs(struct builder *builder, struct draft *table, TSNode parent)
{
	node_each (child, parent) {
		TSNode node = child.node;
		if (!node_is_any(node, "pair table table_array_element"))
			continue;
		struct draft *named = member(builder, table, ts_node_named_child(node, 0));
		if (node_is(node, "table_array_element")) {
			named->value.kind = YAML_KIND_LIST;
			named = append(builder, named, node);
		}
		if (node_is(node, "pair"))
			read_value(builder, named, ts_node_named_child(node, 1));
		else
			read_pairs(builder, named, node);
	}
}

static void finish(struct arena *arena, struct yaml_value *out, const struct draft *draft)
{
	*out = draft->value;
	if (!out->count)
		return;
	out->items = arena_alloc(arena, out->count * sizeof(*out));
	size_t index = out->count;
	for (const struct draft *item = draft->last_item; item; item = item->previous) {
		finish(arena, &out->items[--index], item);
		/* Only in a file that defines a key twice, which no package manager accepts. */
		if (!out->items[index].key && out->kind == YAML_KIND_MAP)
			out->items[index].key = "";
	}
}

int toml_tree_parse(const struct yaml_value **out, struct arena *arena, const char *text,
		    size_t len, struct error *err)
{
	static const struct language toml = {.name = "TOML", .grammar = tree_sitter_toml};
	auto_syntax struct syntax *syntax = NULL;
	if (syntax_parse(&syntax, &toml, text, len, err) < 0)
		return -1;
	if (ts_node_has_error(syntax->root))
		return error_set(err, ERR_INPUT, "does not parse as TOML 1.0");
	struct builder builder = {syntax, .arena = arena};
	struct draft root = {.value = {.kind = YAML_KIND_MAP, .line = 1}};
	read_pairs(&builder, &root, syntax->root);
	struct yaml_value *tree = arena_alloc(arena, sizeof(*tree));
	finish(arena, tree, &root);
	map_release(&builder.members);
	*out = tree;
	return 0;
}

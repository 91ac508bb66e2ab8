#include <string.h>

#include "agents/job/words.h"
#include "agents/syntax/syntax.h"
#include "base/alloc.h"

const char *node_type(TSNode node)
{
	return ts_node_is_null(node) ? "" : ts_node_type(node);
}

bool node_is(TSNode node, const char *type)
{
	return strcmp(node_type(node), type) == 0;
}

bool node_is_any(TSNode node, const char *types)
{
	return words_contain(types, node_type(node));
}

bool node_is_comment(TSNode node)
{
	return !ts_node_is_null(node) && ts_node_is_extra(node) &&
	       strstr(ts_node_type(node), "comment");
}

TSNode node_field(TSNode node, const char *field)
{
	if (ts_node_is_null(node))
		return node;
	return ts_node_child_by_field_name(node, field, (uint32_t)strlen(field));
}

TSNode node_child_of_type(TSNode node, const char *types)
{
	if (ts_node_is_null(node))
		return node;
	TSNode found = {0};
	TSTreeCursor cursor = ts_tree_cursor_new(node);
	for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
	     more = ts_tree_cursor_goto_next_sibling(&cursor)) {
		TSNode child = ts_tree_cursor_current_node(&cursor);
		if (node_is_any(child, types)) {
			found = child;
			break;
		}
	}
	ts_tree_cursor_delete(&cursor);
	return found;
}

uint32_t node_line(TSNode node)
{
	return ts_node_is_null(node) ? 0 : ts_node_start_point(node).row + 1;
}

uint32_t node_end_line(TSNode node)
{
	if (ts_node_is_null(node))
		return 0;
	/* Some nodes take in the newline that ends them. */
	TSPoint end = ts_node_end_point(node);
	return MAX_OF(node_line(node), end.row + (end.column > 0));
}

size_t node_len(TSNode node)
{
	return ts_node_is_null(node) ? 0 : ts_node_end_byte(node) - ts_node_start_byte(node);
}

const char *node_start(const struct syntax *syntax, TSNode node)
{
	return ts_node_is_null(node) ? "" : syntax->text + ts_node_start_byte(node);
}

bool node_text_is(const struct syntax *syntax, TSNode node, const char *text)
{
	size_t len = node_len(node);
	return len == strlen(text) && memcmp(node_start(syntax, node), text, len) == 0;
}

struct node_children node_children_start(TSNode parent)
{
	if (ts_node_is_null(parent) || ts_node_named_child_count(parent) == 0)
		return (struct node_children){0};
	return (struct node_children){.cursor = ts_tree_cursor_new(parent), .open = true};
}

bool node_children_next(struct node_children *children)
{
	while (children->open) {
		bool moved = children->started ? ts_tree_cursor_goto_next_sibling(&children->cursor)
					       : ts_tree_cursor_goto_first_child(&children->cursor);
		children->started = true;
		if (!moved)
			return false;
		children->node = ts_tree_cursor_current_node(&children->cursor);
		if (ts_node_is_named(children->node) && !node_is_comment(children->node))
			return true;
	}
	return false;
}

void node_children_release(struct node_children *children)
{
	if (children->open)
		ts_tree_cursor_delete(&children->cursor);
	children->open = false;
}

static bool leave_subtree(TSTreeCursor *cursor)
{
	while (!ts_tree_cursor_goto_next_sibling(cursor))
		if (!ts_tree_cursor_goto_parent(cursor))
			return false;
	return true;
}

void node_walk(TSNode root, bool (*visit)(TSNode node, void *context), void *context)
{
	if (ts_node_is_null(root))
		return;
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (bool more = true; more;) {
		bool enter = visit(ts_tree_cursor_current_node(&cursor), context);
		more = (enter && ts_tree_cursor_goto_first_child(&cursor)) ||
		       leave_subtree(&cursor);
	}
	ts_tree_cursor_delete(&cursor);
}

/* Bounded parsing with tree-sitter, and conveniences over its nodes. */
#pragma once
#include <stdint.h>
#include <tree_sitter/api.h>

#include "agents/syntax/language.h"
#include "base/buf.h"

#define SYNTAX_MAX_BYTES (4 * MIB)
/* No tree is deeper in named nodes, so code may recurse over one with 2 KiB of stack a level. */
#define SYNTAX_MAX_DEPTH 2000

struct syntax {
	const struct language *language;
	const char *text; /* borrowed, and not NUL-terminated */
	size_t len;
	TSTree *tree;
	TSNode root;
};

/* A tree may hold ERROR nodes where the grammar lost its way locally; their children are still
 * parsed. Fails with ERR_LIMIT for a file that is too large, too deep or too slow to parse, and
 * with ERR_INPUT when most of it makes no sense. The message suits a skipped file's reason. */
MUST_CHECK int syntax_parse(struct syntax **out, const struct language *language, const char *text,
			    size_t len, struct error *err);
/* As syntax_parse, for the text that `newer` was before these edits of its lines. What they leave
 * alone is not parsed again. */
struct line_span;
MUST_CHECK int syntax_parse_older(struct syntax **out, const struct syntax *newer,
				  const struct line_span *edits, size_t edit_count,
				  const char *text, size_t len, struct error *err);
void syntax_free(struct syntax *syntax);
DEFINE_CLEANUP(struct syntax *, syntax_free)
#define auto_syntax CLEANUP(syntax_free)

/* How many places the grammar made no sense of. */
size_t syntax_count_errors(TSNode node);
/* The same if the bytes from `start` to `end` were `text`, or SIZE_MAX. Parses little again. */
size_t syntax_errors_after_edit(const struct syntax *syntax, uint32_t start, uint32_t end,
				const char *text);

/* What this process has given to the parser so far. */
struct syntax_totals {
	uint64_t files, bytes;
};
struct syntax_totals syntax_totals(void);

/* The node helpers accept a null node, and then give a null node, "", 0 or false. */
const char *node_type(TSNode node);
bool node_is(TSNode node, const char *type);
/* `types` are separated by spaces. */
bool node_is_any(TSNode node, const char *types);
bool node_is_comment(TSNode node);
TSNode node_field(TSNode node, const char *field);
/* The first direct child of one of `types`, named or not. */
TSNode node_child_of_type(TSNode node, const char *types);
/* Lines count from 1. */
uint32_t node_line(TSNode node);
uint32_t node_end_line(TSNode node);
size_t node_len(TSNode node);
/* Points into the source. */
const char *node_start(const struct syntax *syntax, TSNode node);
bool node_text_is(const struct syntax *syntax, TSNode node, const char *text);

/* Visits the named children that are not comments, in linear time:
 *
 *	node_each (child, parent)
 *		use(child.node);
 */
struct node_children {
	TSTreeCursor cursor;
	TSNode node;
	bool open, started;
};
struct node_children node_children_start(TSNode parent);
bool node_children_next(struct node_children *children);
void node_children_release(struct node_children *children);
#define node_each(child, parent)                                                          \
	for (__attribute__((cleanup(node_children_release))) struct node_children child = \
		     node_children_start(parent);                                         \
	     node_children_next(&(child));)

/* Visits `root` and every node below it in source order, without recursion. Returning false skips
 * the node's children. */
void node_walk(TSNode root, bool (*visit)(TSNode node, void *context), void *context);

/* The node that names a function, class or the like, also through C's declarators and from the
 * variable or key that a function expression is assigned to. */
TSNode syntax_name_of(TSNode definition);

/* The two halves of a finding's anchor, which the caller frees. The symbol is the enclosing names
 * joined by dots ("" at the top level). The tokens leave out comments, layout, the style of quotes,
 * semicolons and commas; a long tail is hashed. */
char *syntax_symbol(const struct syntax *syntax, TSNode node);
char *syntax_tokens(const struct syntax *syntax, TSNode node);

#include "agents/bloat/checks.h"

/* Node types. What is `reached_otherwise` is hoisted, jumped to, or not a statement at all. */
static const struct {
	const char *blocks, *exits, *reached_otherwise;
} flows[FAMILY_COUNT] = {
	[FAMILY_PYTHON] = {"block",
			   "return_statement raise_statement break_statement continue_statement",
			   "pass_statement"},
	[FAMILY_JAVASCRIPT] =
		{"statement_block switch_case switch_default",
		 "return_statement throw_statement break_statement continue_statement",
		 "function_declaration generator_function_declaration variable_declaration "
		 "empty_statement break_statement type_alias_declaration interface_declaration"},
	[FAMILY_GO] = {"statement_list block",
		       "return_statement break_statement continue_statement goto_statement",
		       "labeled_statement empty_statement"},
	[FAMILY_JAVA] = {"block",
			 "return_statement throw_statement break_statement continue_statement",
			 NULL},
	[FAMILY_C] = {"compound_statement case_statement",
		      "return_statement throw_statement break_statement continue_statement "
		      "goto_statement",
		      "labeled_statement case_statement break_statement declaration "
		      "function_definition"},
	[FAMILY_RUST] = {"block", "return_expression break_expression continue_expression",
			 "function_item struct_item enum_item impl_item const_item static_item "
			 "use_declaration macro_definition attribute_item empty_statement"},
	[FAMILY_RUBY] = {"body_statement then else block_body do", "return next break",
			 "rescue ensure else heredoc_body"},
	[FAMILY_PHP] = {"compound_statement case_statement",
			"return_statement throw_expression break_statement continue_statement",
			"function_definition class_declaration named_label_statement "
			"break_statement empty_statement text_interpolation"},
};

struct stranded {
	uint32_t line, end_line, exit_line;
	char *anchor;
};

struct walk {
	const struct syntax *syntax;
	const struct change *change; /* NULL to look everywhere */
	VEC(struct stranded) found;
};

static bool is_exit(const struct syntax *syntax, TSNode statement)
{
	enum family family = syntax->language->family;
	if (node_is(statement, "expression_statement") && ts_node_named_child_count(statement))
		statement = ts_node_named_child(statement, 0);
	if (family == FAMILY_RUBY && node_is(statement, "call"))
		return !node_len(node_field(statement, "receiver")) &&
		       node_text_is(syntax, node_field(statement, "method"), "raise");
	return node_is_any(statement, flows[family].exits);
}

static bool may_be_reached(const struct syntax *syntax, TSNode statement)
{
	const char *text = node_start(syntax, statement);
	size_t len = node_len(statement);
	/* A `yield` makes a generator even where it never runs, and C's macros can hide labels. */
	if (node_is_any(statement, flows[syntax->language->family].reached_otherwise) ||
	    text_starts_with(text, "yield") || *text == '#' || len < 2)
		return true;
	return syntax->language->family == FAMILY_C &&
	       ((text[0] >= 'A' && text[0] <= 'Z' && text[1] <= '_') ||
		find_word(text, len, "case") || memmem(text, len, ":\n", 2));
}

static void check_block(struct walk *walk, TSNode block)
{
	TSNode exit = {0}, previous = {0};
	node_each (child, block) {
		if (node_len(exit) && !may_be_reached(walk->syntax, child.node)) {
			auto_free char *symbol = syntax_symbol(walk->syntax, child.node);
			auto_free char *tokens = syntax_tokens(walk->syntax, child.node);
			vec_push(&walk->found,
				 (struct stranded){node_line(child.node), node_end_line(child.node),
						   node_line(exit),
						   xformat("%s: %s", symbol, tokens)});
			return;
		}
		exit = is_exit(walk->syntax, child.node) && !node_is(previous, "attribute_item")
			       ? child.node
			       : (TSNode){0};
		previous = child.node;
	}
}

static bool visit(TSNode node, void *context)
{
	struct walk *walk = context;
	uint32_t first = node_line(node), last = node_end_line(node);
	if (first == last || (walk->change && !change_adds(walk->change, first, last)))
		return false;
	if (node_is_any(node, flows[walk->syntax->language->family].blocks) &&
	    !ts_node_has_error(node))
		check_block(walk, node);
	return true;
}

static void walk_release(struct walk *walk)
{
	vec_each (stranded, &walk->found)
		free(stranded->anchor);
	vec_release(&walk->found);
}

void check_unreachable(struct index *index, struct source *file)
{
	struct walk now = {.syntax = source_syntax(file), .change = source_change(file)},
		    before = {0};
	struct source *old = source_counterpart(file);
	if (now.syntax)
		node_walk(now.syntax->root, visit, &now);
	if (now.found.len && old && (before.syntax = source_syntax(old))) {
		node_walk(before.syntax->root, visit, &before);
		source_drop_syntax(old);
	}
	vec_each (stranded, &now.found) {
		bool known = !change_adds(now.change, stranded->exit_line, stranded->end_line);
		vec_each (earlier, &before.found)
			known |= text_equal(earlier->anchor, stranded->anchor);
		if (known)
			continue;
		struct finding finding =
			remark("bloat/dead-code", SEVERITY_MEDIUM, file, stranded->line,
			       stranded->end_line, stranded->anchor);
		finding.message =
			xformat("This statement is unreachable: control always leaves at line %u.",
				stranded->exit_line);
		finding.fix = xstrdup("Remove it, or move it before that line.");
		finding_add_evidence(&finding, file->path, stranded->exit_line,
				     "control leaves here");
		remark_send(index, &finding);
	}
	walk_release(&now);
	walk_release(&before);
}

#include "agents/bloat/checks.h"
#include "agents/code/bodies.h"
#include "agents/flow/cfg.h"

struct stranded {
	uint32_t line, end_line, exit_line;
	char *anchor;
};

struct walk {
	const struct syntax *syntax;
	const struct form *root;
	const struct change *change; /* NULL to look everywhere */
	struct map reached;          /* statements, by address */
	VEC(struct stranded) found;
};

static bool is_jump(const struct form *form)
{
	return form->kind == FORM_RETURN || form->kind == FORM_THROW || form->kind == FORM_BREAK ||
	       form->kind == FORM_CONTINUE || form->kind == FORM_GOTO || form->kind == FORM_CALL ||
	       form->kind == FORM_NAME;
}

/* After branches that all leave, a last return, throw or assertion is there to reassure a reader or
 * a compiler. */
static bool is_safeguard(const struct form *form)
{
	bool asserts = form->kind == FORM_IF && form->flags & FORM_IMPLIED;
	const struct form *callee = form->kind == FORM_CALL ? form_callee(form) : form;
	return asserts || form->kind == FORM_RETURN || form->kind == FORM_THROW ||
	       form->kind == FORM_BREAK ||
	       (callee->kind == FORM_NAME &&
		name_has_word(callee->name, "raise panic assert unreachable"));
}

static bool may_be_reached(const struct syntax *syntax, TSNode statement)
{
	const char *text = node_start(syntax, statement);
	size_t len = node_len(statement);
	/* A `yield` makes a generator even where it never runs, and C's macros can hide labels. */
	if (node_is_any(statement, syntax->language->conventions->statements.reached_otherwise) ||
	    text_starts_with(text, "yield") || *text == '#' || len < 2)
		return true;
	return syntax->language->conventions->has_preprocessor &&
	       ((text[0] >= 'A' && text[0] <= 'Z' && text[1] <= '_') ||
		find_word(text, len, "case") || memmem(text, len, ":\n", 2));
}

/* The statement of the syntax tree that a form was lowered from, or a null node. */
static TSNode statement_at(const struct syntax *syntax, const struct form *form)
{
	TSNode node = ts_node_named_descendant_for_byte_range(syntax->root, form->start, form->end);
	for (TSNode parent; !ts_node_is_null(parent = ts_node_parent(node)); node = parent)
		if (node_is_any(parent, syntax->language->conventions->statements.blocks))
			return ts_node_has_error(parent) ? (TSNode){0} : node;
	return (TSNode){0};
}

static void add_stranded(struct walk *walk, const struct form *exit, const struct form *form)
{
	/* Where macros can hide a jump, or leave one out, only one in plain sight counts. */
	if (!is_jump(exit) && (!walk->syntax->language->scoping || is_safeguard(form)))
		return;
	TSNode statement = statement_at(walk->syntax, form),
	       before = statement_at(walk->syntax, exit);
	if (!node_len(statement) || !node_len(before) ||
	    !ts_node_eq(ts_node_parent(statement), ts_node_parent(before)) ||
	    ts_node_eq(statement, before) ||
	    node_is(ts_node_prev_named_sibling(before), "attribute_item") ||
	    may_be_reached(walk->syntax, statement))
		return;
	auto_free char *symbol = syntax_symbol(walk->syntax, statement);
	auto_free char *tokens = syntax_tokens(walk->syntax, statement);
	vec_push(&walk->found,
		 (struct stranded){node_line(statement), node_end_line(statement),
				   node_line(before), xformat("%s: %s", symbol, tokens)});
}

static bool is_reached(const struct walk *walk, const struct form *statement)
{
	return map_find(&walk->reached, &statement, sizeof(void *));
}

static bool check_block(const struct form *form, void *context)
{
	struct walk *walk = context;
	const struct form *previous = NULL;
	if (form->kind != FORM_BLOCK)
		return form->kind != FORM_FUNCTION;
	form_each_item (statement, form) {
		if (statement->kind == FORM_NONE)
			continue;
		if (previous && is_reached(walk, previous) && !is_reached(walk, statement))
			add_stranded(walk, previous, statement);
		previous = statement;
	}
	return true;
}

static bool visit(const struct form *form, void *context)
{
	struct walk *walk = context;
	if (form->line == form->end_line ||
	    (walk->change && !change_adds(walk->change, form->line, form->end_line)))
		return false;
	auto_cfg struct cfg cfg = {0};
	if ((form->kind != FORM_FUNCTION && form != walk->root) ||
	    !cfg_build(&cfg, walk->syntax->language, form, 0))
		return true;
	vec_each (node, &cfg.nodes)
		if ((*node)->kind == CFG_STATEMENT && (*node)->is_reachable)
			map_insert(&walk->reached, &(*node)->form, sizeof(void *));
	form_walk(form == walk->root ? form : form_body(form), check_block, walk);
	return true;
}

static void walk_source(struct walk *walk, struct source *source)
{
	walk->syntax = source_syntax(source);
	walk->root = walk->syntax ? source_form(source) : NULL;
	if (walk->root)
		form_walk(walk->root, visit, walk);
}

static void walk_release(struct walk *walk)
{
	vec_each (stranded, &walk->found)
		free(stranded->anchor);
	vec_release(&walk->found);
	map_release(&walk->reached);
}

/* False if the edited functions, parsed without the others, have no such statement. */
static bool may_have_stranded(struct source *file)
{
	auto_vec bodies omitted = {0};
	bodies_find(file, BODIES_UNEDITED, &omitted);
	auto_syntax struct syntax *abridged = bodies_parse_without(file, &omitted);
	auto_arena struct arena forms = {0};
	bool cut = false;
	if (!abridged)
		return true;
	struct walk walk = {.syntax = abridged,
			    .root = form_lower(&forms, abridged, &cut),
			    .change = source_change(file)};
	form_walk(walk.root, visit, &walk);
	bool found = walk.found.len;
	walk_release(&walk);
	return found || cut;
}

void check_unreachable(struct index *index, struct source *file)
{
	if (!may_have_stranded(file))
		return;
	struct walk now = {.change = source_change(file)}, before = {0};
	struct source *old = source_counterpart(file);
	walk_source(&now, file);
	if (now.found.len && old) {
		walk_source(&before, old);
		source_drop_syntax(old);
	}
	vec_each (stranded, &now.found) {
		bool known = !change_adds(now.change, stranded->exit_line, stranded->end_line);
		vec_each (earlier, &before.found)
			known |= text_equal(earlier->anchor, stranded->anchor);
		if (known)
			continue;
		struct finding finding =
			remark("bloat/dead-code", SEVERITY_LOW, file, stranded->line,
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
	index_trim(index);
}

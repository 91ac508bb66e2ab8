#include "agents/syntax/lower/lower.h"
#include "agents/job/words.h"

#define MAX_HEREDOC_SEARCH 200

/* A heredoc's body is lowered where it begins, and must not become a block's value. */
static void add_statements(struct lowering *l, forms *list, struct cst *node)
{
	cst_each (child, node)
		if (!cst_is(child, "heredoc_body rescue ensure") &&
		    !cst_in_field(child, "parameters"))
			vec_push(list, lower(l, child));
}

static struct form *lower_body(struct lowering *l, struct cst *node)
{
	auto_vec forms statements = {0}, kids = {0};
	add_statements(l, &statements, node);
	vec_push(&kids, form_of_list(l, FORM_BLOCK, node, &statements));
	struct cst *ensure = cst_child(node, "ensure");
	vec_push(&kids, ensure ? lower_all(l, FORM_BLOCK, ensure, NULL) : form_none());
	cst_each (child, node)
		if (cst_is(child, "rescue"))
			vec_push(&kids, lower_field(l, child, "body"));
	return kids.len == 2 && !ensure ? kids.items[0] : form_of_list(l, FORM_TRY, node, &kids);
}

static struct form *lower_heredoc(struct lowering *l, struct cst *node)
{
	unsigned room = MAX_HEREDOC_SEARCH;
	for (struct cst *outer = node; outer; outer = outer->parent) {
		for (struct cst *at = outer->next; at && room; at = at->next, room--) {
			if (cst_is(at, "heredoc_body") && at != l->heredoc) {
				l->heredoc = at;
				return lower_string(l, at);
			}
		}
	}
	return form_none();
}

static struct form *lower_symbol(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, node);
	return form_leaf(l, FORM_TEXT, node, name_of(text + (*text == ':')));
}

static struct form *lower_regex(struct lowering *l, struct cst *node)
{
	if (cst_child(node, "interpolation"))
		return lower_all(l, FORM_MIX, node, NULL);
	struct cst *first = cst_nth(node, 0), *last = first;
	cst_each (part, node)
		last = part;
	return form_leaf(
		l, FORM_REGEX, node,
		first ? name_of_bytes(l->text + first->start, MIN_OF(last->end - first->start, KIB))
		      : NAME(""));
}

static struct form *lower_backticks(struct lowering *l, struct cst *node)
{
	return form_builtin(l, node, "backticks", lower_string(l, node));
}

static struct form *lower_instance_variable(struct lowering *l, struct cst *node)
{
	return form_field(l, node, lower_this(l, node), cst_text(l, node));
}

static struct form *lower_scope(struct lowering *l, struct cst *node)
{
	struct cst *scope = cst_field(node, "scope"), *name = cst_field(node, "name");
	return scope ? form_field(l, node, lower(l, scope), cst_text(l, name))
		     : lower_name(l, name);
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	cst_each (child, cst_field(node, "parameters")) {
		struct cst *name = cst_is(child, "identifier destructured_parameter")
					   ? child
					   : cst_field(child, "name");
		struct form *parameter = form_parameter(
			l, child, lower(l, name), lower_field(l, child, "value"), form_none());
		vec_push(&parameters,
			 form_flagged(parameter,
				      cst_is(child, "splat_parameter hash_splat_parameter")
					      ? FORM_REST
					      : 0));
	}
	struct cst *name = cst_field(node, "name"), *body = cst_field(node, "body");
	struct form *function =
		form_function(l, node, name ? cst_text(l, name) : NULL, &parameters,
			      cst_is(node, "lambda") ? cst_field(body, "body") : body);
	/* An empty method is no declaration without a body. */
	if (!body)
		function->kids[1] = form_from(l, FORM_NULL, node, NULL, 0);
	return form_flagged(function, FORM_YIELDS | (name ? FORM_PUBLIC : 0) |
					      (cst_is(node, "singleton_method") ? FORM_STATIC : 0));
}

/* Methods after a bare `private` are hidden, and those of `class << self` are the class's own. */
static void add_members(struct lowering *l, forms *members, struct cst *body)
{
	bool hidden = false;
	cst_each (child, body) {
		if (cst_is(child, "singleton_class") && !cst_is(body->parent, "singleton_class")) {
			add_members(l, members, cst_field(child, "body"));
			continue;
		}
		struct form *member = lower(l, child);
		if (member->kind == FORM_NAME &&
		    words_contain("private protected public", member->name))
			hidden = member->name != NAME("public");
		if (member->kind == FORM_FUNCTION && hidden)
			member->flags &= (uint16_t)~FORM_PUBLIC;
		vec_push(members, member);
	}
}

static struct form *lower_class(struct lowering *l, struct cst *node)
{
	auto_vec forms members = {0};
	add_members(l, &members, cst_field(node, "body"));
	struct form *class = form_new(l, FORM_CLASS, node,
				      lower_all(l, FORM_BLOCK, cst_field(node, "superclass"), NULL),
				      form_of_list(l, FORM_BLOCK, node, &members), form_none());
	return form_flagged(form_named(class, last_name(cst_text(l, cst_field(node, "name")))),
			    FORM_PUBLIC);
}

static bool is_assigned(const struct cst *node)
{
	return cst_in_field(node, "left") && cst_is(node->parent, "assignment operator_assignment");
}

static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *receiver = cst_field(node, "receiver"), *method = cst_field(node, "method");
	const char *name = method ? cst_text(l, method) : NAME("call");
	struct form *callee = receiver ? form_field(l, node, lower(l, receiver), name)
				       : form_leaf(l, FORM_NAME, node, name);
	if (is_assigned(node))
		return callee;
	auto_vec forms kids = {0};
	vec_push(&kids, callee);
	add_statements(l, &kids, cst_field(node, "arguments"));
	if (cst_field(node, "block"))
		vec_push(&kids, lower_field(l, node, "block"));
	/* `scope :recent, -> { ... }` and `define_method(:name) { ... }` define methods. */
	if (!receiver && (name == NAME("scope") || name == NAME("define_method")) &&
	    kids.len == 3 && kids.items[1]->kind == FORM_TEXT &&
	    kids.items[2]->kind == FORM_FUNCTION) {
		kids.items[2]->flags &= (uint16_t)~FORM_LAMBDA;
		return form_named(kids.items[2], kids.items[1]->name);
	}
	return form_flagged(form_of_list(l, FORM_CALL, node, &kids),
			    name == NAME("new") ? FORM_NEW : 0);
}

/* `&:strip` is a function that calls that method. */
static struct form *lower_block_argument(struct lowering *l, struct cst *node)
{
	struct cst *symbol = cst_child(node, "simple_symbol");
	if (!symbol)
		return lower_first(l, node);
	auto_vec forms parameters = {0};
	struct form *item = form_leaf(l, FORM_NAME, node, NAME("it"));
	vec_push(&parameters, form_parameter(l, node, item, form_none(), form_none()));
	struct form *function = form_function(l, node, NULL, &parameters, NULL);
	function->kids[1] = form_new(l, FORM_CALL, node,
				     form_field(l, node, item, lower_symbol(l, symbol)->name));
	return form_flagged(function, FORM_YIELDS);
}

static struct form *lower_pair(struct lowering *l, struct cst *node)
{
	struct cst *key = cst_field(node, "key"), *value = cst_field(node, "value");
	return form_new(l, FORM_PAIR, node, lower(l, key),
			value ? lower(l, value) : lower_name(l, key));
}

static struct form *lower_hash(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, form_none());
	add_statements(l, &kids, node);
	return form_of_list(l, FORM_MAP, node, &kids);
}

/* A sign before a string only thaws or freezes it. */
static struct form *lower_sign(struct lowering *l, struct cst *node)
{
	bool on_text = cst_child(node, "+ -") && cst_child(node, "string heredoc_beginning");
	return on_text ? lower_first(l, node) : lower_unary(l, node);
}

static struct form *lower_condition(struct lowering *l, struct cst *node)
{
	struct form *condition = lower_field(l, node, "condition");
	return cst_is(node, "unless unless_modifier until until_modifier")
		       ? form_new(l, FORM_NOT, node, condition)
		       : condition;
}

static struct form *lower_if(struct lowering *l, struct cst *node)
{
	struct form *condition = lower_condition(l, node);
	return form_new(l, FORM_IF, node, condition,
			lower_field(l, node, cst_field(node, "body") ? "body" : "consequence"),
			lower_field(l, node, "alternative"));
}

static struct form *lower_while(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_LOOP, node, lower_condition(l, node), lower_field(l, node, "body"),
			form_none());
}

static struct form *lower_case(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_field(l, node, "value"));
	cst_each (clause, node) {
		if (cst_is(clause, "when in_clause"))
			vec_push(&kids, form_new(l, FORM_CASE, clause,
						 lower_all(l, FORM_BLOCK, clause, "pattern"),
						 lower_field(l, clause, "body")));
		else if (cst_is(clause, "else"))
			vec_push(&kids,
				 form_new(l, FORM_CASE, clause, form_none(), lower(l, clause)));
	}
	return form_of_list(l, FORM_SWITCH, node, &kids);
}

static const struct lower_entry entries[] = {
	{"identifier constant global_variable class_variable", .handler = lower_name},
	{"self", .handler = lower_this},
	{"instance_variable", .handler = lower_instance_variable},
	{"scope_resolution", .handler = lower_scope},
	{"string delimited_symbol bare_string bare_symbol", .handler = lower_string},
	{"heredoc_beginning", .handler = lower_heredoc},
	{"chained_string", .kind = FORM_CONCAT, .fields = "*"},
	{"simple_symbol hash_key_symbol", .handler = lower_symbol},
	{"regex", .handler = lower_regex},
	{"subshell", .handler = lower_backticks},
	{"integer float", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"nil", .kind = FORM_NULL},
	{"element_reference", .kind = FORM_INDEX, .fields = "object #1"},
	{"call", .handler = lower_call},
	{"block_argument", .handler = lower_block_argument},
	{"splat_argument hash_splat_argument rest_assignment", .kind = FORM_SPREAD, .fields = "#0"},
	{"pair", .handler = lower_pair},
	{"hash", .handler = lower_hash},
	{"array string_array symbol_array left_assignment_list right_assignment_list "
	 "destructured_parameter",
	 .kind = FORM_LIST, .fields = "*"},
	{"binary", .handler = lower_binary},
	{"unary", .handler = lower_sign},
	{"assignment", .kind = FORM_ASSIGN, .fields = "left right -"},
	{"operator_assignment", .handler = lower_assign},
	{"method singleton_method block do_block lambda", .handler = lower_function},
	{"class module", .handler = lower_class},
	{"body_statement block_body begin then else do parenthesized_statements",
	 .handler = lower_body},
	{"if unless elsif conditional if_modifier unless_modifier", .handler = lower_if},
	{"while until while_modifier until_modifier", .handler = lower_while},
	{"for", .kind = FORM_EACH, .fields = "pattern value body"},
	{"case case_match", .handler = lower_case},
	{"rescue_modifier", .kind = FORM_TRY, .fields = "body - handler"},
	{"return", .kind = FORM_RETURN, .fields = "#0"},
	{"yield", .handler = lower_yield},
	{"break", .kind = FORM_BREAK},
	{"next", .kind = FORM_CONTINUE},
	{"heredoc_body alias undef", .handler = lower_nothing},
	{0},
};

const struct grammar ruby_grammar = {
	.entries = entries, .text_parts = "string_content escape_sequence heredoc_content"};

/* A reference, an Option and a Result stand for the value within. */
#include <ctype.h>

#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"

#define MAX_CAPTURES 16

static struct form *lower_scoped(struct lowering *l, struct cst *node)
{
	struct cst *path = cst_field(node, "path"), *name = cst_field(node, "name");
	return path ? form_field(l, node, lower(l, path), cst_text(l, name)) : lower_name(l, name);
}

static struct form *lower_identifier(struct lowering *l, struct cst *node)
{
	return cst_text(l, node) == NAME("Self") ? lower_this(l, node) : lower_name(l, node);
}

static struct form *import_of(struct lowering *l, struct cst *at, const char *full,
			      struct cst *alias)
{
	const struct path *path = path_parse(full);
	if (path->name == NAME("self") && path->parent)
		path = path->parent;
	auto_buf struct buf scope = BUF_INIT(KIB);
	buf_add_path(&scope, path->parent, UINT8_MAX);
	return form_import(l, at, alias ? cst_text(l, alias) : path->name,
			   name_of(buf_text(&scope)), path->name);
}

static void add_uses(struct lowering *l, forms *list, struct cst *node, const char *prefix,
		     unsigned room)
{
	struct cst *path = cst_is(node, "scoped_use_list use_as_clause") ? cst_field(node, "path")
			   : cst_is(node, "use_list")                    ? NULL
									 : node;
	const char *full = arena_format(l->arena, "%.500s::%s", prefix, cst_text(l, path));
	if (!cst_is(node, "scoped_use_list use_list use_wildcard"))
		vec_push(list, import_of(l, node, full, cst_field(node, "alias")));
	cst_each (child, cst_is(node, "use_list") ? node : cst_field(node, "list"))
		if (room)
			add_uses(l, list, child, full, room - 1);
}

static struct form *lower_use(struct lowering *l, struct cst *node)
{
	auto_vec forms imports = {0};
	add_uses(l, &imports, cst_field(node, "argument"), "", 8);
	return form_of_list(l, FORM_BLOCK, node, &imports);
}

/* A route's `Path<u32>` can hold nothing but the number. */
static struct form *lower_parameter_type(struct lowering *l, struct cst *type)
{
	struct cst *arguments = cst_field(type, "type_arguments"), *inner = cst_nth(arguments, 0);
	bool is_scalar = cst_is(inner, "primitive_type") || cst_text(l, inner) == NAME("Uuid");
	bool unwraps = is_scalar && !cst_nth(arguments, 1) &&
		       last_name(cst_text(l, cst_field(type, "type"))) == NAME("Path");
	return lower_type(l, unwraps ? inner : type);
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	cst_each (child, cst_field(node, "parameters")) {
		if (cst_is(child, "self_parameter"))
			vec_push(&parameters,
				 form_flagged(form_parameter(l, child, lower_this(l, child),
							     form_none(), form_none()),
					      FORM_SELF));
		else if (!cst_is(child, "attribute_item"))
			vec_push(&parameters,
				 form_parameter(l, child,
						cst_is(child, "parameter")
							? lower_field(l, child, "pattern")
							: lower(l, child),
						form_none(),
						lower_parameter_type(l, cst_field(child, "type"))));
	}
	struct cst *name = cst_field(node, "name"),
		   *block = node->parent ? node->parent->parent : NULL;
	struct form *function = form_function(l, node, name ? cst_text(l, name) : NULL, &parameters,
					      cst_field(node, "body"));
	if (name && cst_is(block, "impl_item"))
		form_set(function, owner, lower_type(l, cst_field(block, "type")));
	form_set(function, results, form_result(l, cst_field(node, "return_type")));
	form_flagged(function,
		     cst_child(cst_child(node, "function_modifiers"), "async") ? FORM_ASYNC : 0);
	return form_flagged(
		function,
		FORM_YIELDS | (cst_text(l, cst_child(node, "visibility_modifier")) == NAME("pub")
				       ? FORM_PUBLIC
				       : 0));
}

static struct form *lower_struct(struct lowering *l, struct cst *node)
{
	auto_vec forms fields = {0};
	cst_each (field, cst_field(node, "body"))
		if (cst_field(field, "name"))
			vec_push(&fields,
				 form_declare(l, field, lower_field(l, field, "name"), form_none(),
					      lower_type(l, cst_field(field, "type"))));
	struct form *class = form_new(l, FORM_CLASS, node, form_none(),
				      form_of_list(l, FORM_BLOCK, node, &fields), form_none());
	return form_flagged(form_named(class, cst_text(l, cst_field(node, "name"))), FORM_PUBLIC);
}

static struct form *lower_literal(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_type(l, cst_field(node, "name")));
	cst_each (field, cst_field(node, "body")) {
		struct cst *value = cst_nth(field, cst_nth(field, 1) ? 1 : 0);
		vec_push(&kids,
			 cst_is(field, "base_field_initializer")
				 ? lower(l, value)
				 : form_new(l, FORM_PAIR, field, lower_word(l, cst_nth(field, 0)),
					    lower(l, value)));
	}
	return form_of_list(l, FORM_MAP, node, &kids);
}

/* Each name in it gets the whole value. */
static struct form *lower_pattern(struct lowering *l, struct cst *node)
{
	auto_vec forms names = {0};
	cst_each (child, node)
		if (!cst_in_field(child, "type") && !cst_is(child, "mutable_specifier"))
			vec_push(&names, lower(l, child));
	return names.len == 1 ? names.items[0] : form_of_list(l, FORM_MIX, node, &names);
}

static struct form *lower_let(struct lowering *l, struct cst *node)
{
	struct form *target = lower_field(l, node, cst_field(node, "pattern") ? "pattern" : "name");
	struct form *declaration = form_declare(l, node, target, lower_field(l, node, "value"),
						lower_type(l, cst_field(node, "type")));
	if (cst_is(node, "let_condition"))
		return form_new(l, FORM_BLOCK, node, declaration, form_none());
	if (cst_field(node, "alternative"))
		return form_new(l, FORM_BLOCK, node, declaration,
				form_new(l, FORM_IF, node, form_none(), form_none(),
					 lower_field(l, node, "alternative")));
	return form_flagged(declaration, cst_is(node, "const_item") ? FORM_CONSTANT : 0);
}

static struct form *lower_match(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	struct form *subject = form_leaf(l, FORM_NAME, node, NAME("match"));
	vec_push(&kids, subject);
	cst_each (arm, cst_field(node, "body")) {
		struct cst *pattern = cst_nth(cst_field(arm, "pattern"), 0);
		struct form *value = lower_field(l, arm, "value"), *label = form_none();
		if (cst_is(pattern, "string_literal integer_literal"))
			label = lower(l, pattern);
		else if (pattern)
			value = form_new(
				l, FORM_BLOCK, arm,
				form_declare(l, arm, lower(l, pattern), subject, form_none()),
				value);
		bool any = !pattern || cst_is(pattern, "identifier");
		struct form *labels =
			cst_is(pattern, "or_pattern") && cst_child(pattern, "string_literal")
				? lower_all(l, FORM_BLOCK, pattern, NULL)
			: any ? form_none()
			      : form_new(l, FORM_BLOCK, arm, label);
		vec_push(&kids, form_new(l, FORM_CASE, arm, labels, value));
	}
	return form_new(l, FORM_BLOCK, node,
			form_declare(l, node, subject, lower_field(l, node, "value"), form_none()),
			form_of_list(l, FORM_SWITCH, node, &kids));
}

/* The names that a format string captures, as in "{name}", become keyword arguments. */
static void add_captures(struct lowering *l, forms *kids, struct cst *node, const char *text)
{
	for (unsigned count = 0; count < MAX_CAPTURES && (text = strchr(text, '{')); count++) {
		size_t len = strcspn(++text, ":}");
		const char *name = name_of_bytes(text, len);
		if (isalpha((unsigned char)*name) && !strchr(name, ' '))
			vec_push(kids,
				 form_new(l, FORM_PAIR, node, form_leaf(l, FORM_TEXT, node, name),
					  form_leaf(l, FORM_NAME, node, name)));
	}
}

/* A macro's arguments are only tokens. Each is read as far as it is a chain of fields and calls. */
static void add_token_arguments(struct lowering *l, forms *kids, struct cst *tree, unsigned room)
{
	struct form *chain = NULL;
	bool after_dot = false;
	for (struct cst *token = tree->first; token && room; token = token->next) {
		if (cst_is(token, ",") || !token->next) {
			if (chain)
				vec_push(kids, chain);
			chain = NULL;
		} else if (chain && after_dot && token->named) {
			chain = form_field(l, token, chain, cst_text(l, token));
			room--;
		} else if (chain && cst_is(token, "token_tree")) {
			auto_vec forms call = {0};
			vec_push(&call, chain);
			add_token_arguments(l, &call, token, room / 2);
			chain = form_of_list(l,
					     l->text[token->start] == '[' && call.len == 2
						     ? FORM_INDEX
						     : FORM_CALL,
					     token, &call);
			room--;
		} else if (token->named && !cst_is(token, "mutable_specifier token_tree")) {
			chain = lower(l, token);
		}
		after_dot = cst_is(token, ". ::");
	}
}

static struct form *lower_macro(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	const char *name = last_name(cst_text(l, cst_field(node, "macro")));
	struct cst *tree = cst_child(node, "token_tree");
	if (name != NAME("vec"))
		vec_push(&kids, form_leaf(l, FORM_NAME, node, name));
	if (tree)
		add_token_arguments(l, &kids, tree, 64);
	if (name == NAME("vec"))
		return form_of_list(l, FORM_LIST, node, &kids);
	if (kids.len > 1 && kids.items[1]->kind == FORM_TEXT)
		add_captures(l, &kids, node, kids.items[1]->name);
	return form_of_list(l, FORM_CALL, node, &kids);
}

/* parse::<u32>() gives what its type says. */
static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *function = cst_field(node, "function");
	struct form *call = lower_plain_call(l, node);
	if (!cst_is(function, "generic_function") || call->kids[0]->name != NAME("parse"))
		return call;
	return form_new(l, FORM_CAST, node, lower_type(l, cst_field(function, "type_arguments")),
			call);
}

static struct form *lower_character(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_TEXT, node,
			 node->end - node->start < 3 ? NAME("")
						     : name_of_bytes(l->text + node->end - 2, 1));
}

static struct form *lower_cast(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_CAST, node, lower_type(l, cst_field(node, "type")),
			lower_field(l, node, "value"));
}

static struct form *labelled(struct lowering *l, struct form *form, struct cst *node)
{
	struct cst *label = cst_child(node, "label");
	return form_named(form, label ? cst_text(l, label) : NULL);
}

static struct form *lower_loop(struct lowering *l, struct cst *node)
{
	struct form *body = lower_field(l, node, "body");
	return labelled(
		l,
		cst_is(node, "for_expression")
			? form_new(l, FORM_EACH, node, lower_field(l, node, "pattern"),
				   lower_field(l, node, "value"), body)
			: form_new(l, FORM_LOOP, node, lower_field(l, node, "condition"), body),
		node);
}

static struct form *lower_break(struct lowering *l, struct cst *node)
{
	struct form *value = lower(l, cst_nth(node, cst_child(node, "label") ? 1 : 0));
	return labelled(l,
			form_new(l, cst_is(node, "break_expression") ? FORM_BREAK : FORM_CONTINUE,
				 node, value),
			node);
}

static const struct lower_entry entries[] = {
	{"identifier field_identifier type_identifier shorthand_field_identifier crate super",
	 .handler = lower_identifier},
	{"self", .handler = lower_this},
	{"scoped_identifier scoped_type_identifier", .handler = lower_scoped},
	{"string_literal raw_string_literal", .handler = lower_string},
	{"char_literal", .handler = lower_character},
	{"integer_literal float_literal", .handler = lower_number},
	{"boolean_literal", .handler = lower_bool},
	{"field_expression", .kind = FORM_FIELD, .fields = "value field"},
	{"index_expression", .kind = FORM_INDEX, .fields = "#0 #1"},
	{"call_expression", .handler = lower_call},
	{"generic_function generic_type", .handler = lower_first},
	{"macro_invocation", .handler = lower_macro},
	{"reference_expression tuple_struct_pattern struct_pattern field_pattern mut_pattern "
	 "ref_pattern reference_pattern",
	 .handler = lower_pattern},
	{"type_cast_expression", .handler = lower_cast},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression", .handler = lower_unary},
	{"assignment_expression compound_assignment_expr", .handler = lower_assign},
	{"array_expression tuple_expression tuple_pattern slice_pattern", .kind = FORM_LIST,
	 .fields = "*"},
	{"struct_expression", .handler = lower_literal},
	{"let_declaration let_condition const_item static_item", .handler = lower_let},
	{"use_declaration", .handler = lower_use},
	{"function_item closure_expression", .handler = lower_function},
	{"struct_item", .handler = lower_struct},
	{"block declaration_list", .kind = FORM_BLOCK, .fields = "*"},
	{"impl_item mod_item trait_item", .kind = FORM_BLOCK, .fields = "body"},
	{"if_expression", .kind = FORM_IF, .fields = "condition consequence alternative"},
	{"while_expression loop_expression for_expression", .handler = lower_loop},
	{"match_expression", .handler = lower_match},
	{"return_expression", .kind = FORM_RETURN, .fields = "#0"},
	{"break_expression continue_expression", .handler = lower_break},
	{"attribute_item inner_attribute_item macro_definition enum_item type_item "
	 "function_signature_item foreign_mod_item extern_crate_declaration",
	 .handler = lower_nothing},
	{"await_expression", .handler = lower_await},
	{"expression_statement parenthesized_expression else_clause try_expression unsafe_block "
	 "async_block let_chain range_expression or_pattern captured_pattern",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar rust_grammar = {.entries = entries,
				     .text_parts = "string_content escape_sequence"};

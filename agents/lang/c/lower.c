/* C and C++. A pointer stands for what it points to. */
#include "agents/syntax/lower/lower.h"
#include "agents/job/words.h"

/* The name inside a declarator's pointers, arrays and parameter lists. */
static struct cst *innermost(struct cst *declarator)
{
	while (declarator && strstr(declarator->type, "declarator"))
		declarator = cst_field(declarator, "declarator")
				     ? cst_field(declarator, "declarator")
				     : cst_nth(declarator, 0);
	return declarator;
}

static struct cst *function_declarator(struct cst *declarator)
{
	while (declarator && !cst_is(declarator, "function_declarator") &&
	       strstr(declarator->type, "declarator"))
		declarator = cst_field(declarator, "declarator")
				     ? cst_field(declarator, "declarator")
				     : cst_nth(declarator, 0);
	return cst_is(declarator, "function_declarator") ? declarator : NULL;
}

/* A pointer to a number or a character is a buffer, and not that. */
static struct form *declared_type(struct lowering *l, struct cst *declaration,
				  struct cst *declarator)
{
	struct cst *type = cst_field(declaration, "type");
	bool scalar = cst_is(type, "primitive_type sized_type_specifier");
	if (cst_is(type, "placeholder_type_specifier") ||
	    (scalar && !cst_is(declarator, "identifier field_identifier")))
		return form_none();
	return scalar ? form_leaf(l, FORM_NAME, type, NAME("int")) : lower_type(l, type);
}

static struct form *lower_declarator(struct lowering *l, struct cst *declaration, struct cst *node)
{
	struct cst *declarator =
		cst_is(node, "init_declarator") ? cst_field(node, "declarator") : node;
	struct cst *given = cst_field(node, "value");
	struct form *type = declared_type(l, declaration, declarator);
	/* In a function, `std::ifstream file(name);` parses as a prototype. */
	if (cst_is(node, "function_declarator") &&
	    cst_is(declaration->parent, "compound_statement"))
		given = cst_field(node, "parameters");
	else if (function_declarator(declarator))
		return form_none();
	struct form *value = cst_is(given, "argument_list parameter_list")
				     ? form_flagged(form_call(l, node, type, given), FORM_NEW)
				     : lower(l, given);
	/* The rules tell a buffer of fixed size by this name. */
	if (cst_is(declarator, "array_declarator") && cst_field(declarator, "size") &&
	    cst_is(cst_field(declaration, "type"), "primitive_type sized_type_specifier"))
		value = form_builtin(l, node, "array", value);
	return form_declare(l, node, lower_name(l, innermost(declarator)), value, type);
}

static struct form *lower_declaration(struct lowering *l, struct cst *node)
{
	auto_vec forms declared = {0};
	cst_each (child, node)
		if (cst_in_field(child, "declarator"))
			vec_push(&declared, lower_declarator(l, node, child));
	if (declared.len == 1 && cst_field(node, "value"))
		return form_declare(l, node,
				    lower_name(l, innermost(cst_field(node, "declarator"))),
				    lower_field(l, node, "value"), form_none());
	return declared.len == 1 ? declared.items[0] : form_of_list(l, FORM_BLOCK, node, &declared);
}

static void add_parameters(struct lowering *l, forms *list, struct cst *declarator)
{
	cst_each (child, cst_field(declarator, "parameters")) {
		struct cst *inner = cst_field(child, "declarator");
		vec_push(list, form_parameter(l, child, lower_name(l, innermost(inner)),
					      lower_field(l, child, "default_value"),
					      declared_type(l, child, inner)));
	}
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	struct cst *declarator = function_declarator(cst_field(node, "declarator")),
		   *name = innermost(declarator), *owner = NULL;
	add_parameters(l, &parameters, declarator);
	for (; cst_is(name, "qualified_identifier"); name = cst_field(name, "name"))
		owner = cst_field(name, "scope");
	bool constructs = !cst_field(node, "type") && cst_is(name, "identifier") &&
			  (owner || cst_is(node->parent, "field_declaration_list"));
	struct form *function =
		form_function(l, node, constructs ? NAME("constructor") : cst_text(l, name),
			      &parameters, cst_field(node, "body"));
	form_set(function, owner, lower_type(l, owner));
	form_set(function, results, form_result(l, cst_field(node, "type")));
	if (function->name == NAME("main") && parameters.len > 1) {
		struct form *arguments = form_new(
			l, FORM_ASSIGN, declarator, parameters.items[1]->kids[0],
			form_builtin(l, declarator, "main_arguments", form_none()), form_none());
		function->kids[1] = form_new(l, FORM_BLOCK, node, arguments, function->kids[1]);
	}
	return form_flagged(function, cst_text(l, cst_child(node, "storage_class_specifier")) ==
						      NAME("static")
					      ? 0
					      : FORM_PUBLIC);
}

static struct form *lower_lambda(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	add_parameters(l, &parameters, cst_field(node, "declarator"));
	return form_function(l, node, NULL, &parameters, cst_field(node, "body"));
}

static struct form *lower_class(struct lowering *l, struct cst *node)
{
	if (!cst_field(node, "body") || !cst_field(node, "name"))
		return form_none();
	struct form *class =
		form_new(l, FORM_CLASS, node,
			 lower_all(l, FORM_BLOCK, cst_child(node, "base_class_clause"), NULL),
			 lower_field(l, node, "body"), form_none());
	return form_flagged(form_named(class, last_name(cst_text(l, cst_field(node, "name")))),
			    FORM_PUBLIC);
}

static struct form *lower_qualified(struct lowering *l, struct cst *node)
{
	return lower_type(l, node);
}

static struct form *lower_subscript(struct lowering *l, struct cst *node)
{
	struct form *owner = lower_first(l, node);
	return form_new(l, FORM_INDEX, node, owner, lower(l, cst_nth(node, 1)));
}

static struct form *lower_cast(struct lowering *l, struct cst *node)
{
	struct cst *type = cst_field(node, "type");
	struct form *value = lower_field(l, node, "value");
	bool numeric = !cst_field(type, "declarator") &&
		       cst_is(cst_field(type, "type"), "primitive_type sized_type_specifier");
	return numeric ? form_new(l, FORM_CAST, node, form_leaf(l, FORM_NAME, type, NAME("int")),
				  value)
		       : value;
}

static struct form *lower_character(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, cst_nth(node, 0));
	return text == NAME("\\0") ? form_from(l, FORM_NUMBER, node, NULL, 0)
				   : form_leaf(l, FORM_TEXT, node, name_of(text + (*text == '\\')));
}

/* Ending a string at some position changes nothing that is known about it. */
static struct form *lower_assignment(struct lowering *l, struct cst *node)
{
	struct cst *right = cst_field(node, "right");
	bool terminates =
		cst_is(cst_field(node, "left"), "subscript_expression pointer_expression") &&
		cst_is(right, "char_literal number_literal");
	return terminates ? form_none() : lower_assign(l, node);
}

static struct form *lower_size(struct lowering *l, struct cst *node)
{
	return form_flagged(form_from(l, FORM_NUMBER, node, NULL, 0), FORM_INEXACT);
}

static struct form *lower_new(struct lowering *l, struct cst *node)
{
	return form_flagged(form_call(l, node, lower_type(l, cst_field(node, "type")),
				      cst_field(node, "arguments")),
			    FORM_NEW);
}

static struct form *lower_switch(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_field(l, node, "condition"));
	cst_each (clause, cst_field(node, "body")) {
		/* What stands between cases, such as a preprocessor's block, may run too. */
		if (cst_is(clause, "case_statement"))
			vec_push(&kids, form_falling_case(l, clause));
		else
			vec_push(&kids, form_flagged(form_new(l, FORM_CASE, clause, form_none(),
							      lower(l, clause)),
						     FORM_FALLS));
	}
	return form_of_list(l, FORM_SWITCH, node, &kids);
}

static struct form *lower_range(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_EACH, node, lower_name(l, innermost(cst_field(node, "declarator"))),
			lower_field(l, node, "right"), lower_field(l, node, "body"));
}

/* Every configuration is read. At the top level they stand side by side. */
static struct form *lower_conditional(struct lowering *l, struct cst *node)
{
	auto_vec forms body = {0};
	cst_each (child, node)
		if (!child->field)
			vec_push(&body, lower(l, child));
	struct form *first = form_of_list(l, FORM_BLOCK, node, &body),
		    *second = lower_field(l, node, "alternative");
	if (cst_is(node, "preproc_else"))
		return first;
	if (cst_child(node, "function_definition"))
		return form_new(l, FORM_BLOCK, node, first, second);
	return form_new(l, FORM_IF, node, form_none(), first, second);
}

static const struct lower_entry entries[] = {
	{"identifier field_identifier type_identifier namespace_identifier", .handler = lower_name},
	{"this", .handler = lower_this},
	{"qualified_identifier template_function template_method", .handler = lower_qualified},
	{"string_literal raw_string_literal", .handler = lower_string},
	{"concatenated_string", .kind = FORM_CONCAT, .fields = "*"},
	{"char_literal", .handler = lower_character},
	{"number_literal", .handler = lower_number},
	{"sizeof_expression alignof_expression offsetof_expression", .handler = lower_size},
	{"true false", .handler = lower_bool},
	{"null nullptr", .kind = FORM_NULL},
	{"field_expression", .kind = FORM_FIELD, .fields = "argument field"},
	{"subscript_expression", .handler = lower_subscript},
	{"call_expression", .handler = lower_plain_call},
	{"new_expression", .handler = lower_new},
	{"cast_expression", .handler = lower_cast},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression pointer_expression", .handler = lower_unary},
	{"update_expression", .handler = lower_update},
	{"assignment_expression", .handler = lower_assignment},
	{"initializer_list", .kind = FORM_LIST, .fields = "*"},
	{"declaration field_declaration", .handler = lower_declaration},
	{"function_definition", .handler = lower_function},
	{"lambda_expression", .handler = lower_lambda},
	{"class_specifier struct_specifier", .handler = lower_class},
	{"compound_statement declaration_list field_declaration_list comma_expression "
	 "condition_clause template_declaration",
	 .kind = FORM_BLOCK, .fields = "*"},
	{"namespace_definition linkage_specification", .kind = FORM_BLOCK, .fields = "body"},
	{"labeled_statement", .handler = lower_label},
	{"preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else",
	 .handler = lower_conditional},
	{"if_statement conditional_expression", .kind = FORM_IF,
	 .fields = "condition consequence alternative"},
	{"while_statement", .kind = FORM_LOOP, .fields = "condition body -"},
	{"do_statement", .handler = lower_do},
	{"for_statement", .handler = lower_for},
	{"for_range_loop", .handler = lower_range},
	{"switch_statement", .handler = lower_switch},
	{"try_statement", .handler = lower_try},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"throw_statement", .kind = FORM_THROW, .fields = "#0"},
	{"break_statement", .kind = FORM_BREAK},
	{"continue_statement", .kind = FORM_CONTINUE},
	{"preproc_include preproc_def preproc_function_def preproc_call type_definition "
	 "enum_specifier union_specifier using_declaration alias_declaration "
	 "template_parameter_list",
	 .handler = lower_nothing},
	{"goto_statement", .handler = lower_goto},
	{"catch_clause", .kind = FORM_HANDLER, .fields = "- - body"},
	{"expression_statement parenthesized_expression else_clause subscript_argument_list "
	 "attributed_statement init_statement parameter_declaration access_specifier "
	 "compound_literal_expression initializer_pair",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar c_grammar = {
	.entries = entries,
	.text_parts = "string_content escape_sequence raw_string_content",
};

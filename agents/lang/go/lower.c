#include <ctype.h>

#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"

static unsigned visibility(const char *name)
{
	return name && isupper((unsigned char)*name) ? FORM_PUBLIC : 0;
}

/* A package goes by the last part of its path, without a version or a "go-". */
static const char *package_name(const char *path)
{
	const struct path *parsed = path_parse(path);
	if (parsed->parent && parsed->name[0] == 'v' && isdigit((unsigned char)parsed->name[1]))
		parsed = parsed->parent;
	return strncmp(parsed->name, "go-", 3) == 0 ? name_of(parsed->name + 3) : parsed->name;
}

static struct form *lower_import(struct lowering *l, struct cst *node)
{
	const char *path = cst_text(l, cst_nth(cst_field(node, "path"), 0));
	struct cst *alias = cst_field(node, "name");
	const char *local = cst_is(alias, "dot") ? NAME("*")
			    : alias              ? cst_text(l, alias)
						 : package_name(path);
	return form_import(l, node, local, path, NULL);
}

/* A slice or a map is not of its elements' type. */
static struct form *lower_named_type(struct lowering *l, struct cst *type)
{
	return cst_is(type, "slice_type array_type map_type channel_type function_type struct_type "
			    "interface_type")
		       ? form_none()
		       : lower_type(l, type);
}

static void add_parameters(struct lowering *l, forms *list, struct cst *declarations,
			   form_flags flags)
{
	cst_each (declaration, declarations) {
		struct form *type = lower_named_type(l, cst_field(declaration, "type"));
		struct cst *written = cst_field(declaration, "type");
		form_flags rest =
			cst_is(declaration, "variadic_parameter_declaration") ? FORM_REST : 0;
		if (!cst_field(declaration, "name"))
			vec_push(list,
				 form_flagged(
					 form_annotated(l,
							form_parameter(l, declaration, form_none(),
								       form_none(), type),
							written),
					 flags | rest));
		cst_each (name, declaration)
			if (cst_in_field(name, "name"))
				vec_push(list,
					 form_flagged(
						 form_annotated(l,
								form_parameter(l, name,
									       lower_name(l, name),
									       form_none(), type),
								written),
						 flags | rest));
	}
}

static struct form *lower_results(struct lowering *l, struct cst *result)
{
	auto_vec forms results = {0};
	if (!cst_is(result, "parameter_list"))
		return form_result(l, result);
	add_parameters(l, &results, result, 0);
	return form_of_list(l, FORM_BLOCK, result, &results);
}

/* A method has those that its receiver names. */
static struct form *lower_type_parameters(struct lowering *l, struct cst *node)
{
	auto_vec forms names = {0};
	struct cst *type = cst_field(cst_nth(cst_field(node, "receiver"), 0), "type");
	cst_each (argument, cst_field(cst_is(type, "pointer_type") ? cst_nth(type, 0) : type,
				      "type_arguments"))
		vec_push(&names, form_type_name(l, argument));
	cst_each (declaration, cst_field(node, "type_parameters"))
		cst_each (name, declaration)
			if (cst_in_field(name, "name"))
				vec_push(&names, form_type_name(l, name));
	return names.len ? form_of_list(l, FORM_BLOCK, node, &names) : form_none();
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	struct cst *receiver = cst_field(node, "receiver"), *name = cst_field(node, "name");
	add_parameters(l, &parameters, receiver, FORM_SELF);
	add_parameters(l, &parameters, cst_field(node, "parameters"), 0);
	struct form *function = form_function(l, node, name ? cst_text(l, name) : NULL, &parameters,
					      cst_field(node, "body"));
	form_set(function, owner, lower_type(l, cst_field(cst_nth(receiver, 0), "type")));
	form_set(function, results, lower_results(l, cst_field(node, "result")));
	form_set(function, type_parameters, lower_type_parameters(l, node));
	return form_flagged(function, visibility(function->name));
}

static struct form *lower_type_spec(struct lowering *l, struct cst *node)
{
	struct cst *type = cst_field(node, "type");
	if (!cst_is(type, "struct_type interface_type"))
		return form_ambient(l, node, form_type_name(l, cst_field(node, "name")));
	auto_vec forms bases = {0}, members = {0}, embedded = {0};
	cst_each (element, cst_is(type, "interface_type") ? type : NULL) {
		if (cst_is(element, "method_elem"))
			vec_push(&members, form_ambient(l, element, lower_function(l, element)));
		else
			vec_push(&embedded, lower_type(l, element));
	}
	cst_each (field, cst_child(type, "field_declaration_list")) {
		struct form *held = lower_named_type(l, cst_field(field, "type"));
		if (!cst_field(field, "name"))
			vec_push(&bases, held);
		cst_each (name, field)
			if (cst_in_field(name, "name"))
				vec_push(&members,
					 form_annotated(l,
							form_declare(l, name, lower_name(l, name),
								     form_none(), held),
							cst_field(field, "type")));
	}
	const char *name = cst_text(l, cst_field(node, "name"));
	struct form *class =
		form_new(l, FORM_CLASS, node, form_of_list(l, FORM_BLOCK, node, &bases),
			 form_of_list(l, FORM_BLOCK, node, &members), form_none(),
			 form_of_list(l, FORM_BLOCK, node, &embedded));
	return form_flagged(form_named(class, name),
			    visibility(name) | (cst_is(type, "interface_type") ? FORM_INEXACT : 0));
}

static struct form *lower_several(struct lowering *l, struct cst *node)
{
	return cst_nth(node, 1) ? lower_all(l, FORM_LIST, node, NULL) : lower_first(l, node);
}

static struct form *lower_short_declaration(struct lowering *l, struct cst *node)
{
	return form_declare(l, node, lower_field(l, node, "left"), lower_field(l, node, "right"),
			    form_none());
}

static struct form *lower_spec(struct lowering *l, struct cst *node)
{
	struct form *names = lower_all(l, FORM_LIST, node, "name");
	struct form *declaration = form_declare(l, node, names->count == 1 ? names->kids[0] : names,
						lower_field(l, node, "value"),
						lower_named_type(l, cst_field(node, "type")));
	return form_flagged(form_annotated(l, declaration, cst_field(node, "type")),
			    cst_is(node, "const_spec") ? FORM_CONSTANT : 0);
}

/* A struct's keys are field names, and a map's are expressions. */
static struct form *lower_elements(struct lowering *l, struct cst *body, struct cst *type)
{
	auto_vec forms kids = {0};
	if (!cst_child(body, "keyed_element") &&
	    (cst_nth(body, 0) || cst_is(type, "slice_type array_type")))
		return form_with_aside(l, body, lower_all(l, FORM_LIST, body, NULL),
				       lower_named_type(l, type));
	vec_push(&kids, lower_named_type(l, type));
	cst_each (element, body) {
		struct cst *key = cst_nth(cst_nth(element, 0), 0);
		bool is_field = cst_is(key, "identifier") && !cst_is(type, "map_type");
		vec_push(&kids, form_new(l, FORM_PAIR, element,
					 is_field ? lower_word(l, key) : lower(l, key),
					 lower(l, cst_nth(element, 1))));
	}
	return form_of_list(l, FORM_MAP, body, &kids);
}

static struct form *lower_composite(struct lowering *l, struct cst *node)
{
	return lower_elements(l, cst_is(node, "literal_value") ? node : cst_field(node, "body"),
			      cst_field(node, "type"));
}

static struct form *lower_assertion(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_CAST, node, lower_named_type(l, cst_field(node, "type")),
			lower_field(l, node, "operand"));
}

static struct form *after_initializer(struct lowering *l, struct cst *node, struct form *statement)
{
	struct cst *initializer = cst_field(node, "initializer");
	return initializer ? form_flagged(form_new(l, FORM_BLOCK, node, lower(l, initializer),
						   statement),
					  FORM_SCOPE)
			   : statement;
}

static struct form *lower_if(struct lowering *l, struct cst *node)
{
	return after_initializer(l, node,
				 form_new(l, FORM_IF, node, lower_field(l, node, "condition"),
					  lower_field(l, node, "consequence"),
					  lower_field(l, node, "alternative")));
}

static struct form *lower_range(struct lowering *l, struct cst *loop, struct cst *clause,
				struct form *body)
{
	struct cst *names = cst_field(clause, "left"), *element = cst_nth(names, 1);
	struct form *collection = lower_field(l, clause, "right"),
		    *keys = form_builtin(l, clause, "keys", collection);
	form_flags declares = cst_child(clause, ":=") ? FORM_DECLARES : 0;
	/* A lone name is an index, a key or what a channel gives. */
	if (!element)
		return form_flagged(form_new(l, FORM_EACH, loop, lower_first(l, names), keys, body),
				    declares);
	struct form *key = form_flagged(form_new(l, FORM_ASSIGN, clause, lower_first(l, names),
						 form_flagged(keys, FORM_COMPOUND)),
					declares);
	struct form *each = form_flagged(
		form_new(l, FORM_EACH, loop, lower(l, element), collection, body), declares);
	return form_flagged(form_new(l, FORM_BLOCK, loop, key, each), FORM_SCOPE);
}

static struct form *lower_loop(struct lowering *l, struct cst *node)
{
	struct cst *clause = cst_nth(node, 1) ? cst_nth(node, 0) : NULL;
	struct form *body = lower_field(l, node, "body");
	if (cst_is(clause, "range_clause"))
		return lower_range(l, node, clause, body);
	struct form *condition = cst_is(clause, "for_clause") ? lower_field(l, clause, "condition")
							      : lower(l, clause);
	return after_initializer(
		l, clause,
		form_new(l, FORM_LOOP, node, condition, body, lower_field(l, clause, "update")));
}

/* Which type or channel a case is for is not known, so each may run. */
static struct form *lower_switch(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	bool by_value = cst_is(node, "expression_switch_statement");
	vec_push(&kids, by_value ? lower_field(l, node, "value") : form_none());
	cst_each (clause, node) {
		if (!cst_is(clause, "expression_case type_case communication_case default_case"))
			continue;
		struct form *labels =
			cst_is(clause, "expression_case default_case")
				? lower_all(l, FORM_BLOCK, cst_field(clause, "value"), NULL)
				: form_new(l, FORM_BLOCK, clause,
					   form_new(l, FORM_MIX, clause,
						    lower_field(l, clause, "communication")));
		struct cst *body = cst_child(clause, "statement_list");
		vec_push(&kids, form_flagged(form_new(l, FORM_CASE, clause, labels, lower(l, body)),
					     FORM_SCOPE | (cst_child(body, "fallthrough_statement")
								   ? FORM_FALLS
								   : 0)));
	}
	struct form *statement = form_of_list(l, FORM_SWITCH, node, &kids);
	if (cst_is(node, "type_switch_statement"))
		statement = form_flagged(
			form_new(l, FORM_BLOCK, node,
				 form_declare(l, node, lower_field(l, node, "alias"),
					      lower_field(l, node, "value"), form_none()),
				 statement),
			FORM_SCOPE);
	return after_initializer(l, node, statement);
}

static struct form *lower_rune(struct lowering *l, struct cst *node)
{
	size_t len = node->end - node->start;
	return form_leaf(l, FORM_TEXT, node,
			 len < 3 ? NAME("") : name_of_bytes(l->text + node->end - 2, 1));
}

static struct form *lower_slice(struct lowering *l, struct cst *node)
{
	return form_with_aside(
		l, node, form_new(l, FORM_MIX, node, lower_field(l, node, "operand")),
		form_new(l, FORM_BLOCK, node, lower_field(l, node, "start"),
			 lower_field(l, node, "end"), lower_field(l, node, "capacity")));
}

static struct form *lower_receive(struct lowering *l, struct cst *node)
{
	return form_flagged(form_new(l, FORM_ASSIGN, node, lower_field(l, node, "left"),
				     lower_field(l, node, "right")),
			    cst_child(node, ":=") ? FORM_DECLARES : 0);
}

static struct form *lower_send(struct lowering *l, struct cst *node)
{
	return form_binary(l, node, "<-", lower_field(l, node, "channel"),
			   lower_field(l, node, "value"));
}

static struct form *lower_package(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_NAMESPACE, node, cst_text(l, cst_nth(node, 0)));
}

static const struct lower_entry entries[] = {
	{"identifier field_identifier package_identifier type_identifier", .handler = lower_name},
	{"interpreted_string_literal raw_string_literal", .handler = lower_string},
	{"rune_literal", .handler = lower_rune},
	{"int_literal float_literal", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"nil", .kind = FORM_NULL},
	{"selector_expression", .kind = FORM_FIELD, .fields = "operand field"},
	{"qualified_type", .kind = FORM_FIELD, .fields = "package name"},
	{"index_expression", .kind = FORM_INDEX, .fields = "operand index"},
	{"slice_expression", .handler = lower_slice},
	{"type_assertion_expression type_conversion_expression", .handler = lower_assertion},
	{"call_expression", .handler = lower_plain_call},
	{"variadic_argument", .kind = FORM_SPREAD, .fields = "#0"},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression", .handler = lower_unary},
	{"composite_literal literal_value", .handler = lower_composite},
	{"expression_list", .handler = lower_several},
	{"assignment_statement", .handler = lower_assign},
	{"short_var_declaration", .handler = lower_short_declaration},
	{"inc_statement dec_statement", .handler = lower_update},
	{"var_spec const_spec", .handler = lower_spec},
	{"import_spec", .handler = lower_import},
	{"function_declaration method_declaration func_literal", .handler = lower_function},
	{"type_spec type_alias", .handler = lower_type_spec},
	{"statement_list import_spec_list var_spec_list const_declaration", .kind = FORM_BLOCK,
	 .fields = "*"},
	{"labeled_statement", .handler = lower_label},
	{"if_statement", .handler = lower_if},
	{"for_statement", .handler = lower_loop},
	{"expression_switch_statement type_switch_statement select_statement",
	 .handler = lower_switch},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"break_statement continue_statement", .handler = lower_jump},
	{"fallthrough_statement empty_statement slice_type map_type array_type channel_type "
	 "function_type "
	 "interface_type struct_type type_arguments",
	 .handler = lower_nothing},
	{"block", .handler = lower_scope_block},
	{"package_clause", .handler = lower_package},
	{"goto_statement", .handler = lower_goto},
	{"defer_statement", .kind = FORM_DEFER, .fields = "#0"},
	{"go_statement", .kind = FORM_GO, .fields = "#0"},
	{"send_statement", .handler = lower_send},
	{"receive_statement", .handler = lower_receive},
	{"expression_statement parenthesized_expression literal_element import_declaration "
	 "var_declaration type_declaration pointer_type parenthesized_type",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar go_grammar = {
	.entries = entries,
	.text_parts =
		"interpreted_string_literal_content raw_string_literal_content escape_sequence",
};

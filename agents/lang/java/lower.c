#include "agents/syntax/lower/lower.h"

#define MAX_PATTERN_DEPTH 16

static form_flags flags_of(struct cst *node)
{
	struct cst *modifiers = cst_child(node, "modifiers");
	return (cst_child(modifiers, "public") ? FORM_PUBLIC : 0) |
	       (cst_child(modifiers, "private") ? FORM_PRIVATE : 0) |
	       (cst_child(modifiers, "static") ? FORM_STATIC : 0) |
	       (cst_child(modifiers, "final") ? FORM_CONSTANT : 0);
}

static struct form *lower_annotations(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	cst_each (annotation, cst_child(node, "modifiers"))
		vec_push(&list,
			 form_with_aside(l, annotation,
					 form_call(l, annotation,
						   lower_type(l, cst_field(annotation, "name")),
						   NULL),
					 lower_field(l, annotation, "arguments")));
	return form_of_list(l, FORM_BLOCK, node, &list);
}

static struct form *with_annotations(struct lowering *l, struct cst *node, struct form *field)
{
	return cst_child(cst_child(node, "modifiers"), "annotation")
		       ? form_with_aside(l, node, field, lower_annotations(l, node))
		       : field;
}

static struct form *lower_import(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_child(node, "scoped_identifier");
	if (!name || cst_child(node, "asterisk"))
		return form_ambient(
			l, node,
			form_import(l, node, NAME("*"), cst_text(l, cst_nth(node, 0)), NULL));
	const char *local = cst_text(l, cst_field(name, "name"));
	if (cst_child(node, "static"))
		return form_flagged(form_declare(l, node, lower_name(l, cst_field(name, "name")),
						 lower_type(l, name), form_none()),
				    FORM_CONSTANT);
	return form_import(l, node, local, cst_text(l, cst_field(name, "scope")), local);
}

static struct form *lower_parameter(struct lowering *l, struct cst *node)
{
	if (cst_is(node, "identifier"))
		return form_parameter(l, node, lower_name(l, node), form_none(), form_none());
	struct cst *rest = cst_child(node, "variable_declarator");
	struct form *parameter =
		form_parameter(l, node, lower_name(l, cst_field(rest ? rest : node, "name")),
			       form_none(), lower_type(l, cst_field(node, "type")));
	form_set(parameter, decorators, lower_annotations(l, node));
	form_annotated(l, parameter, cst_field(node, "type"));
	return form_flagged(parameter, rest ? FORM_REST : 0);
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	struct cst *list = cst_field(node, "parameters"), *body = cst_field(node, "body");
	if (cst_is(list, "identifier"))
		vec_push(&parameters, lower_parameter(l, list));
	cst_each (child, list)
		vec_push(&parameters, lower_parameter(l, child));
	if (cst_is(node, "lambda_expression"))
		return form_flagged(form_function(l, node, NULL, &parameters, body),
				    FORM_ARROW | (cst_is(body, "block") ? 0 : FORM_YIELDS));
	const char *name = cst_is(node, "method_declaration") ? cst_text(l, cst_field(node, "name"))
							      : NAME("constructor");
	struct form *function = form_function(l, node, name, &parameters, body);
	form_set(function, decorators, lower_annotations(l, node));
	form_set(function, results, form_result(l, cst_field(node, "type")));
	return form_flagged(function, flags_of(node));
}

/* A record's components and an enumeration's constants. */
static struct form *lower_implied_fields(struct lowering *l, struct cst *node)
{
	auto_vec forms fields = {0};
	cst_each (field, cst_field(node, cst_is(node, "enum_declaration") ? "body" : "parameters"))
		if (cst_field(field, "name"))
			vec_push(&fields,
				 with_annotations(
					 l, field,
					 form_declare(l, field,
						      lower_name(l, cst_field(field, "name")),
						      form_none(),
						      lower_type(l, cst_field(field, "type")))));
	return fields.len ? form_flagged(form_of_list(l, FORM_BLOCK, node, &fields), FORM_AMBIENT)
			  : form_none();
}

/* An anonymous class's methods are closures over the variables around them. */
static struct form *with_members(struct lowering *l, struct cst *node, struct form *call)
{
	struct cst *body = cst_child(node, "class_body");
	if (!body)
		return call;
	auto_vec forms parts = {0};
	cst_each (member, body)
		vec_push(&parts,
			 form_flagged(lower(l, member),
				      cst_is(member, "method_declaration") ? FORM_LAMBDA : 0));
	vec_push(&parts, call);
	return form_flagged(form_of_list(l, FORM_BLOCK, node, &parts), FORM_MEMBERS);
}

/* An enumeration's constants may have arguments and methods of their own. */
static struct form *lower_constant(struct lowering *l, struct cst *node)
{
	struct form *constant = with_members(
		l, node, lower_all(l, FORM_MIX, cst_child(node, "argument_list"), NULL));
	return constant->flags & FORM_MEMBERS
		       ? form_named(constant, cst_text(l, cst_field(node, "name")))
		       : constant;
}

static struct form *lower_members(struct lowering *l, struct cst *body)
{
	if (!cst_is(body, "enum_body"))
		return lower_all(l, FORM_BLOCK, body, NULL);
	auto_vec forms members = {0};
	cst_each (constant, body)
		if (cst_is(constant, "enum_constant") &&
		    cst_child(constant, "argument_list class_body"))
			vec_push(&members, lower_constant(l, constant));
	lower_into(l, &members, cst_child(body, "enum_body_declarations"), NULL);
	return form_of_list(l, FORM_BLOCK, body, &members);
}

static struct form *lower_class(struct lowering *l, struct cst *node)
{
	auto_vec forms bases = {0};
	if (cst_is(node, "enum_declaration"))
		vec_push(&bases,
			 form_flagged(form_leaf(l, FORM_NAME, node, NAME("Enum")), FORM_IMPLIED));
	if (cst_field(node, "superclass"))
		vec_push(&bases, lower_type(l, cst_nth(cst_field(node, "superclass"), 0)));
	cst_each (type, cst_nth(cst_child(node, "super_interfaces extends_interfaces"), 0))
		vec_push(&bases, lower_type(l, type));
	struct form *class =
		form_new(l, FORM_CLASS, node, form_of_list(l, FORM_BLOCK, node, &bases),
			 form_with_aside(l, node, lower_members(l, cst_field(node, "body")),
					 lower_implied_fields(l, node)),
			 lower_annotations(l, node));
	bool abstract = cst_is(node, "interface_declaration") ||
			cst_child(cst_child(node, "modifiers"), "abstract");
	return form_flagged(form_named(class, cst_text(l, cst_field(node, "name"))),
			    flags_of(node) | (abstract ? FORM_INEXACT : 0));
}

static struct form *lower_declaration(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	cst_each (child, node)
		if (cst_in_field(child, "declarator"))
			vec_push(&list,
				 form_flagged(
					 with_annotations(
						 l, node,
						 form_annotated(
							 l,
							 form_declare(
								 l, node,
								 lower_name(l, cst_field(child,
											 "name")),
								 lower_field(l, child, "value"),
								 lower_type(l, cst_field(node,
											 "type"))),
							 cst_field(node, "type"))),
					 flags_of(node) & (FORM_CONSTANT | FORM_STATIC)));
	return list.len == 1 ? list.items[0] : form_of_list(l, FORM_BLOCK, node, &list);
}

static struct form *lower_resource(struct lowering *l, struct cst *node)
{
	if (!cst_field(node, "name"))
		return lower_first(l, node);
	return form_declare(l, node, lower_name(l, cst_field(node, "name")),
			    lower_field(l, node, "value"), lower_type(l, cst_field(node, "type")));
}

static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *object = cst_field(node, "object"), *name = cst_field(node, "name");
	if (!object)
		return form_call(l, node, lower_name(l, name), cst_field(node, "arguments"));
	struct form *callee = form_field(l, node, lower(l, object), cst_text(l, name));
	callee->end = name ? name->end : callee->end;
	return form_call(l, node, callee, cst_field(node, "arguments"));
}

static struct form *lower_new(struct lowering *l, struct cst *node)
{
	struct form *call = form_flagged(form_call(l, node, lower_type(l, cst_field(node, "type")),
						   cst_field(node, "arguments")),
					 FORM_NEW);
	return with_members(l, node, call);
}

static struct form *lower_other_constructor(struct lowering *l, struct cst *node)
{
	return form_call(
		l, node,
		form_field(l, node, lower_field(l, node, "constructor"), NAME("constructor")),
		cst_field(node, "arguments"));
}

static struct form *lower_array(struct lowering *l, struct cst *node)
{
	struct cst *items = cst_field(node, "value");
	return items ? lower(l, items)
		     : form_with_aside(l, node, form_from(l, FORM_LIST, node, NULL, 0),
				       lower_all(l, FORM_BLOCK, node, "dimensions"));
}

static struct form *lower_cast(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_CAST, node, lower_type(l, cst_field(node, "type")),
			lower_field(l, node, "value"));
}

static struct form *lower_class_literal(struct lowering *l, struct cst *node)
{
	return form_with_aside(l, node, form_none(), lower_type(l, cst_nth(node, 0)));
}

static struct form *lower_character(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, node);
	size_t len = strlen(text), skip = len == 4 && strchr("\\'\"", text[2]) ? 2 : 1;
	return form_leaf(l, FORM_TEXT, node,
			 name_of_bytes(text + MIN_OF(skip, len), len > skip ? len - skip - 1 : 0));
}

static struct form *lower_each(struct lowering *l, struct cst *node)
{
	struct form *name = lower_name(l, cst_field(node, "name"));
	struct form *typed =
		form_declare(l, node, name, name, lower_type(l, cst_field(node, "type")));
	return form_flagged(
		form_new(l, FORM_EACH, node, name, lower_field(l, node, "value"),
			 form_new(l, FORM_BLOCK, node, form_flagged(typed, FORM_IMPLIED),
				  lower_field(l, node, "body"))),
		FORM_DECLARES);
}

/* Each component of a record gets the whole value, as its own type. */
static struct form *lower_pattern(struct lowering *l, struct cst *node, unsigned room)
{
	auto_vec forms parts = {0};
	node = cst_is(node, "pattern") ? cst_nth(node, 0) : node;
	cst_each (component, room ? cst_child(node, "record_pattern_body") : NULL)
		vec_push(&parts, lower_pattern(l, component, room - 1));
	if (cst_is(node, "record_pattern"))
		return form_with_aside(l, node, form_of_list(l, FORM_MIX, node, &parts),
				       lower_type(l, cst_nth(node, 0)));
	return form_new(l, FORM_CAST, node, lower_type(l, cst_nth(node, 0)),
			lower_name(l, cst_child(node, "identifier")));
}

static struct form *lower_instanceof(struct lowering *l, struct cst *node)
{
	struct form *pattern =
		cst_field(node, "pattern")
			? lower_pattern(l, cst_field(node, "pattern"), MAX_PATTERN_DEPTH)
			: form_new(l, FORM_CAST, node, lower_type(l, cst_field(node, "right")),
				   lower_name(l, cst_field(node, "name")));
	return form_new(l, FORM_MATCH, node, pattern, lower_field(l, node, "left"));
}

static void add_labels(struct lowering *l, forms *labels, struct form **guard, struct cst *node)
{
	cst_each (child, node) {
		if (cst_is(child, "pattern")) {
			vec_push(labels,
				 form_named(form_new(l, FORM_MATCH, child,
						     lower_pattern(l, child, MAX_PATTERN_DEPTH)),
					    form_spelling(l, child)));
		} else if (cst_is(child, "guard") && labels->len &&
			   labels->items[labels->len - 1]->kind == FORM_MATCH) {
			struct form *last = labels->items[labels->len - 1];
			*guard = lower_first(l, child);
			last->name = name_of(arena_format(l->arena, "%s, %s",
							  last->name ? last->name : "",
							  form_spelling(l, child)));
		} else {
			vec_push(labels, lower(l, child));
		}
	}
}

static struct form *lower_switch(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_field(l, node, "condition"));
	cst_each (group, cst_field(node, "body")) {
		auto_vec forms labels = {0}, body = {0};
		struct form *guard = form_none();
		cst_each (child, group) {
			if (cst_is(child, "switch_label"))
				add_labels(l, &labels, &guard, child);
			else
				vec_push(&body, lower(l, child));
		}
		struct form *clause =
			form_new(l, FORM_CASE, group, form_of_list(l, FORM_BLOCK, group, &labels),
				 form_of_list(l, FORM_BLOCK, group, &body), guard);
		vec_push(&kids, form_flagged(clause, cst_is(group, "switch_rule") ? FORM_SCOPE
										  : FORM_FALLS));
	}
	return form_flagged(form_of_list(l, FORM_SWITCH, node, &kids), FORM_SCOPE);
}

static struct form *lower_catch(struct lowering *l, struct cst *node)
{
	auto_vec forms types = {0};
	struct cst *parameter = cst_child(node, "catch_formal_parameter");
	cst_each (type, cst_child(parameter, "catch_type"))
		vec_push(&types, lower_type(l, type));
	return form_new(l, FORM_HANDLER, node, form_of_list(l, FORM_BLOCK, node, &types),
			lower_name(l, cst_field(parameter, "name")), lower_field(l, node, "body"));
}

static struct form *lower_element_value(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_PAIR, node, lower_word(l, cst_field(node, "key")),
			lower_field(l, node, "value"));
}

static struct form *lower_package(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_NAMESPACE, node,
			 cst_text(l, cst_child(node, "scoped_identifier identifier")));
}

static const struct lower_entry entries[] = {
	{"identifier this super", .handler = lower_name},
	{"string_literal", .handler = lower_string},
	{"character_literal", .handler = lower_character},
	{"decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal "
	 "decimal_floating_point_literal",
	 .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"null_literal", .kind = FORM_NULL},
	{"field_access", .kind = FORM_FIELD, .fields = "object field"},
	{"method_reference", .kind = FORM_FIELD, .fields = "#0 #1"},
	{"array_access", .kind = FORM_INDEX, .fields = "array index"},
	{"method_invocation", .handler = lower_call},
	{"object_creation_expression", .handler = lower_new},
	{"explicit_constructor_invocation", .handler = lower_other_constructor},
	{"array_creation_expression", .handler = lower_array},
	{"array_initializer element_value_array_initializer", .kind = FORM_LIST, .fields = "*"},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression", .handler = lower_unary},
	{"update_expression", .handler = lower_update},
	{"cast_expression", .handler = lower_cast},
	{"assignment_expression", .handler = lower_assign},
	{"local_variable_declaration field_declaration constant_declaration",
	 .handler = lower_declaration},
	{"resource", .handler = lower_resource},
	{"import_declaration", .handler = lower_import},
	{"method_declaration constructor_declaration lambda_expression", .handler = lower_function},
	{"class_declaration interface_declaration enum_declaration record_declaration",
	 .handler = lower_class},
	{"constructor_body resource_specification synchronized_statement annotation_argument_list",
	 .kind = FORM_BLOCK, .fields = "*"},
	{"if_statement ternary_expression", .kind = FORM_IF,
	 .fields = "condition consequence alternative"},
	{"while_statement", .kind = FORM_LOOP, .fields = "condition body -"},
	{"do_statement", .handler = lower_do},
	{"for_statement", .handler = lower_for},
	{"enhanced_for_statement", .handler = lower_each},
	{"switch_expression", .handler = lower_switch},
	{"try_statement try_with_resources_statement", .handler = lower_try},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"throw_statement", .kind = FORM_THROW, .fields = "#0"},
	{"break_statement continue_statement", .handler = lower_jump},
	{"module_declaration annotation_type_declaration", .handler = lower_nothing},
	{"class_literal", .handler = lower_class_literal},
	{"block", .handler = lower_scope_block},
	{"labeled_statement", .handler = lower_label},
	{"catch_clause", .handler = lower_catch},
	{"instanceof_expression", .handler = lower_instanceof},
	{"element_value_pair", .handler = lower_element_value},
	{"package_declaration", .handler = lower_package},
	{"expression_statement parenthesized_expression static_initializer dimensions_expr",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar java_grammar = {
	.entries = entries,
	.text_parts = "string_fragment multiline_string_fragment escape_sequence",
};

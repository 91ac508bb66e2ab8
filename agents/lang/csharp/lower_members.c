/* Namespaces, types and their members. */
#include "agents/job/words.h"
#include "agents/lang/csharp/lower.h"
#include "base/text.h"

static bool has_modifier(struct lowering *l, struct cst *node, const char *words)
{
	cst_each (child, node)
		if (cst_is(child, "modifier") && words_contain(words, cst_text(l, child)))
			return true;
	return false;
}

static form_flags flags_of(struct lowering *l, struct cst *node)
{
	return (has_modifier(l, node, "public") ? FORM_PUBLIC : 0) |
	       (has_modifier(l, node, "private") && !has_modifier(l, node, "protected")
			? FORM_PRIVATE
			: 0) |
	       (has_modifier(l, node, "static const") ? FORM_STATIC : 0) |
	       (has_modifier(l, node, "async") ? FORM_ASYNC : 0);
}

/* `[Authorize]` and `[AuthorizeAttribute]` are one. */
struct form *csharp_attribute(struct lowering *l, struct cst *node)
{
	struct form *name = csharp_type(l, cst_field(node, "name"));
	if (name->kind == FORM_NAME && text_ends_with(name->name, "Attribute"))
		name->name = name_of_bytes(name->name, strlen(name->name) - strlen("Attribute"));
	return form_with_aside(l, node, form_call(l, node, name, NULL),
			       lower(l, cst_child(node, "attribute_argument_list")));
}

static void add_attributes(struct lowering *l, forms *list, struct cst *node)
{
	if (cst_is(node, "attribute"))
		vec_push(list, lower(l, node));
	else if (cst_is(node, "attribute_list preproc_if_in_attribute_list") ||
		 (cst_is(node, "preproc_elif preproc_else") && cst_child(node, "attribute_list")))
		cst_each (child, node)
			add_attributes(l, list, child);
}

static struct form *lower_attributes(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	cst_each (child, node)
		add_attributes(l, &list, child);
	return list.len ? form_of_list(l, FORM_BLOCK, node, &list) : form_none();
}

static struct form *lower_parameter(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_field(node, "name"), *type = cst_field(node, "type");
	struct form *parameter = form_parameter(l, node, csharp_name(l, name),
						lower(l, name ? cst_next_named(name->next) : NULL),
						csharp_type(l, type));
	form_set(parameter, decorators, lower_attributes(l, node));
	bool extends = has_modifier(l, node, "this") || cst_is(node, "receiver_parameter");
	return form_flagged(form_annotated(l, parameter, type),
			    (has_modifier(l, node, "ref out") ? FORM_BY_REFERENCE : 0) |
				    (extends ? FORM_EXTENDS : 0));
}

static void add_parameters(struct lowering *l, forms *list, struct cst *holder)
{
	cst_each (child, holder) {
		bool is_rest = cst_in_field(child, "name") &&
			       cst_is(holder, "parameter_list bracketed_parameter_list");
		struct cst *type = is_rest ? cst_field(holder, "type") : NULL;
		if (cst_is(child, "parameter"))
			vec_push(list, lower_parameter(l, child));
		else if (is_rest || cst_is(child, "implicit_parameter"))
			vec_push(list,
				 form_flagged(form_parameter(l, child, csharp_name(l, child),
							     form_none(), csharp_type(l, type)),
					      is_rest ? FORM_REST : 0));
	}
}

/* A member of an `extension` block takes the block's receiver first. */
static void add_receiver(struct lowering *l, forms *list, struct cst *member)
{
	if (cst_is(member->parent, "extension_body") && !has_modifier(l, member, "static"))
		vec_push(list, lower_parameter(
				       l, cst_child(member->parent->parent, "receiver_parameter")));
}

static struct form *make_function(struct lowering *l, struct cst *node, const char *name,
				  const forms *parameters, struct cst *body)
{
	bool is_expression = body && !cst_is(body, "block preproc_if");
	struct form *function = form_function(l, node, name, parameters, body);
	form_set(function, decorators, lower_attributes(l, node));
	return form_flagged(function, flags_of(l, node) | (is_expression ? FORM_YIELDS : 0));
}

struct form *csharp_lambda(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	add_parameters(l, &parameters, cst_child(node, "parameter_list") ?: node);
	return form_flagged(make_function(l, node, NULL, &parameters,
					  cst_field(node, "body") ?: cst_child(node, "block")),
			    FORM_ARROW);
}

/* `base(...)` or `this(...)`, before a constructor's body. */
static struct form *call_constructor(struct lowering *l, struct cst *at, bool is_own,
				     struct cst *arguments)
{
	struct form *object = form_leaf(l, FORM_NAME, at, is_own ? NAME("this") : NAME("super"));
	return form_call(l, at, form_field(l, at, object, NAME("constructor")), arguments);
}

static const char *function_name(struct lowering *l, struct cst *node)
{
	if (cst_is(node, "constructor_declaration"))
		return has_modifier(l, node, "static") ? NAME("static constructor")
						       : NAME("constructor");
	if (cst_is(node, "destructor_declaration"))
		return NAME("Finalize");
	if (cst_field(node, "name"))
		return csharp_spelling(l, cst_field(node, "name"));
	return name_of(
		arena_format(l->arena, "operator %s",
			     cst_text(l, cst_field(node, "operator") ?: cst_field(node, "type"))));
}

struct form *csharp_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	add_receiver(l, &parameters, node);
	add_parameters(l, &parameters, cst_field(node, "parameters"));
	struct form *function =
		make_function(l, node, function_name(l, node), &parameters,
			      cst_field(node, "body") ?: cst_child(node, "preproc_if"));
	struct cst *first = cst_child(node, "constructor_initializer");
	struct cst *result = cst_field(node, "returns") ?: cst_field(node, "type");
	if (first)
		form_set(function, body,
			 form_new(l, FORM_BLOCK, node,
				  call_constructor(l, first, cst_child(first, "this"),
						   cst_child(first, "argument_list")),
				  (struct form *)form_body(function)));
	if (result) {
		struct form *typed =
			form_parameter(l, result, form_none(), form_none(), csharp_type(l, result));
		form_set(function, results,
			 form_new(l, FORM_BLOCK, result, form_annotated(l, typed, result)));
	}
	return function;
}

static struct form *lower_accessor(struct lowering *l, struct cst *property, struct cst *accessor)
{
	auto_vec forms parameters = {0};
	struct cst *type = cst_field(property, "type"), *name = cst_field(property, "name");
	const char *own = name ? csharp_spelling(l, name) : NAME("this[]");
	const char *verb = accessor ? cst_text(l, cst_field(accessor, "name")) : NAME("get");
	add_receiver(l, &parameters, property);
	add_parameters(l, &parameters, cst_field(property, "parameters"));
	if (verb != NAME("get")) {
		vec_push(&parameters,
			 form_parameter(l, accessor,
					form_leaf(l, FORM_NAME, accessor, NAME("value")),
					form_none(), csharp_type(l, type)));
		own = name_of(arena_format(l->arena, "%s_%s", verb, own));
	}
	struct form *function = make_function(l, accessor ?: property, own, &parameters,
					      accessor ? cst_field(accessor, "body")
						       : cst_field(property, "value"));
	if (verb == NAME("get"))
		form_set(function, results,
			 form_new(l, FORM_BLOCK, type,
				  form_parameter(l, type, form_none(), form_none(),
						 csharp_type(l, type))));
	return form_flagged(function, FORM_ACCESSOR | flags_of(l, property));
}

/* A getter with a body has the property's name. Any other property is a field. */
static void add_property(struct lowering *l, forms *list, struct cst *node)
{
	struct cst *value = cst_field(node, "value");
	if (cst_is(value, "arrow_expression_clause")) {
		vec_push(list, lower_accessor(l, node, NULL));
		return;
	}
	bool is_computed = false;
	cst_each (accessor, cst_field(node, "accessors")) {
		if (!cst_field(accessor, "body"))
			continue;
		vec_push(list, lower_accessor(l, node, accessor));
		is_computed |= cst_text(l, cst_field(accessor, "name")) == NAME("get");
	}
	if (is_computed || !cst_field(node, "name")) {
		if (value)
			vec_push(list, lower(l, value));
		return;
	}
	struct form *field =
		csharp_declare(l, node, cst_field(node, "name"), value, cst_field(node, "type"));
	vec_push(list,
		 form_with_aside(l, node, form_flagged(field, flags_of(l, node) & FORM_STATIC),
				 lower_attributes(l, node)));
}

struct form *csharp_property(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	add_property(l, &list, node);
	return form_of_list(l, FORM_BLOCK, node, &list);
}

/* Also local variables. One that is declared with `using` is disposed of however its block ends. */
struct form *csharp_field(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	struct cst *variables = cst_child(node, "variable_declaration") ?: node;
	form_flags flags = (flags_of(l, node) & FORM_STATIC) |
			   (has_modifier(l, node, "const readonly") ? FORM_CONSTANT : 0);
	cst_each (child, variables) {
		if (!cst_is(child, "variable_declarator"))
			continue;
		struct form *variable =
			csharp_declare(l, node, cst_first(child),
				       cst_child(child, "=") ? csharp_last(child) : NULL,
				       cst_field(variables, "type"));
		vec_push(&list,
			 form_with_aside(l, node, form_flagged(variable, flags),
					 list.len ? form_none() : lower_attributes(l, node)));
		if (!cst_child(node, "using"))
			continue;
		/* One that is null is left alone. */
		struct form *method =
			form_field(l, node, csharp_name(l, cst_first(child)), NAME("Dispose"));
		struct form *dispose =
			form_call(l, node, form_flagged(method, FORM_OPTIONAL), NULL);
		vec_push(&list, form_new(l, FORM_DEFER, node, form_flagged(dispose, FORM_IMPLIED)));
	}
	return list.len == 1 ? list.items[0] : form_of_list(l, FORM_BLOCK, node, &list);
}

void csharp_add_members(struct lowering *l, forms *list, struct cst *holder)
{
	cst_each (child, holder) {
		if (cst_is(child, CSHARP_BRANCHES))
			csharp_add_members(l, list, child);
		else if (cst_is(child, "extension_declaration"))
			csharp_add_members(l, list, cst_child(child, "extension_body"));
		else if (cst_is(child,
				"property_declaration indexer_declaration event_declaration"))
			add_property(l, list, child);
		else if (cst_is(child, "enum_member_declaration"))
			vec_push(list,
				 form_flagged(csharp_declare(l, child, cst_field(child, "name"),
							     cst_field(child, "value"), NULL),
					      FORM_STATIC | FORM_CONSTANT));
		else if (!cst_in_field(child, "condition"))
			vec_push(list, lower(l, child));
	}
}

/* A primary constructor's parameters are fields, which it sets. */
static void add_primary_constructor(struct lowering *l, forms *members, struct cst *node)
{
	struct cst *list = cst_child(node, "parameter_list"), *bases = cst_child(node, "base_list");
	struct cst *arguments = cst_child(
		cst_child(bases, "primary_constructor_base_type") ?: bases, "argument_list");
	auto_vec forms parameters = {0}, body = {0};
	if (!list)
		return;
	add_parameters(l, &parameters, list);
	if (arguments)
		vec_push(&body, call_constructor(l, bases, false, arguments));
	cst_each (parameter, list) {
		struct cst *name = cst_field(parameter, "name");
		if (!cst_is(parameter, "parameter") || !name)
			continue;
		struct form *field =
			csharp_declare(l, parameter, name, NULL, cst_field(parameter, "type"));
		vec_push(members, form_with_aside(l, parameter, form_flagged(field, FORM_IMPLIED),
						  lower_attributes(l, parameter)));
		struct form *own =
			form_field(l, name, lower_this(l, name), csharp_spelling(l, name));
		vec_push(&body,
			 form_flagged(form_new(l, FORM_ASSIGN, name, own, csharp_name(l, name)),
				      FORM_IMPLIED));
	}
	struct form *constructor = form_function(l, list, NAME("constructor"), &parameters, NULL);
	form_set(constructor, body, form_of_list(l, FORM_BLOCK, list, &body));
	vec_push(members, form_flagged(constructor, FORM_IMPLIED));
}

struct form *csharp_class(struct lowering *l, struct cst *node)
{
	auto_vec forms bases = {0}, members = {0};
	bool is_enum = cst_is(node, "enum_declaration");
	if (is_enum)
		vec_push(&bases,
			 form_flagged(form_leaf(l, FORM_NAME, node, NAME("Enum")), FORM_IMPLIED));
	cst_each (base, is_enum ? NULL : cst_child(node, "base_list"))
		if (!cst_is(base, "argument_list"))
			vec_push(&bases,
				 csharp_type(l, cst_is(base, "primary_constructor_base_type")
							? cst_field(base, "type")
							: base));
	if (!cst_is(node, "delegate_declaration"))
		add_primary_constructor(l, &members, node);
	csharp_add_members(l, &members, cst_field(node, "body"));
	struct form *class =
		form_new(l, FORM_CLASS, node, form_of_list(l, FORM_BLOCK, node, &bases),
			 form_of_list(l, FORM_BLOCK, node, &members), lower_attributes(l, node));
	bool is_abstract =
		cst_is(node, "interface_declaration") || has_modifier(l, node, "abstract");
	return form_flagged(form_named(class, csharp_spelling(l, cst_field(node, "name"))),
			    flags_of(l, node) | (is_abstract ? FORM_INEXACT : 0) |
				    (has_modifier(l, node, "partial") ? FORM_PARTIAL : 0));
}

struct form *csharp_namespace(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	vec_push(&list, form_leaf(l, FORM_NAMESPACE, node, cst_text(l, cst_field(node, "name"))));
	csharp_add_members(l, &list, cst_field(node, "body"));
	return list.len == 1 ? list.items[0] : form_of_list(l, FORM_BLOCK, node, &list);
}

struct form *csharp_using(struct lowering *l, struct cst *node)
{
	struct cst *alias = cst_field(node, "name"), *used = csharp_last(node);
	if (!alias)
		return form_ambient(l, node,
				    form_import(l, node, NAME("*"), cst_text(l, used), NULL));
	/* Its path ends as the type's does, which is all that rules ask. */
	struct form *type = csharp_type(l, used);
	if (type->name == csharp_spelling(l, alias))
		return form_ambient(l, node, form_type_name(l, alias));
	return form_flagged(form_declare(l, node, csharp_name(l, alias), type, form_none()),
			    FORM_CONSTANT);
}

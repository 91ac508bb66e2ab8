/* JavaScript, TypeScript and TSX. */
#include <ctype.h>

#include "agents/syntax/lower/lower.h"

static struct form *lower_key(struct lowering *l, struct cst *key)
{
	return cst_is(key, "property_identifier private_property_identifier") ? lower_word(l, key)
									      : lower(l, key);
}

static const char *module_of(struct lowering *l, struct cst *string)
{
	const char *name = cst_text(l, cst_nth(string, 0));
	return strncmp(name, "node:", 5) == 0 ? name_of(name + 5) : name;
}

static void add_specifiers(struct lowering *l, forms *list, struct cst *specifiers,
			   const char *module)
{
	cst_each (specifier, specifiers) {
		struct cst *name = cst_field(specifier, "name"),
			   *alias = cst_field(specifier, "alias");
		const char *local = cst_text(l, alias ? alias : name);
		struct form *declaration =
			module ? form_import(l, specifier, local, module, cst_text(l, name))
			       : form_declare(l, specifier,
					      form_leaf(l, FORM_NAME, specifier, local),
					      lower_name(l, name), form_none());
		vec_push(list,
			 form_flagged(declaration,
				      cst_is(specifier, "export_specifier") ? FORM_EXPORT : 0));
	}
}

static struct form *lower_import(struct lowering *l, struct cst *node)
{
	auto_vec forms imports = {0};
	struct cst *clause = cst_nth(node, 0);
	bool required = cst_is(clause, "import_require_clause");
	const char *module = module_of(l, cst_field(required ? clause : node, "source"));
	cst_each (child, clause) {
		if (cst_is(child, "identifier"))
			vec_push(&imports,
				 form_import(l, node, cst_text(l, child), module, NAME("default")));
		else if (cst_is(child, "namespace_import"))
			vec_push(&imports, form_import(l, node, cst_text(l, cst_nth(child, 0)),
						       module, NULL));
		else if (cst_is(child, "named_imports"))
			add_specifiers(l, &imports, child, module);
	}
	return form_of_list(l, FORM_BLOCK, node, &imports);
}

static struct form *lower_decorators(struct lowering *l, struct cst *node)
{
	return lower_all(l, FORM_BLOCK, node, "decorator");
}

static struct form *lower_export(struct lowering *l, struct cst *node)
{
	auto_vec forms list = {0};
	struct cst *source = cst_field(node, "source"), *clause = cst_child(node, "export_clause");
	struct cst *alias = cst_child(node, "namespace_export");
	struct form *value = form_none();
	if (clause)
		add_specifiers(l, &list, clause, source ? module_of(l, source) : NULL);
	else if (source)
		vec_push(&list, form_flagged(form_import(l, node,
							 !alias ? NAME("*")
							 : cst_nth(alias, 0)
								 ? cst_text(l, cst_nth(alias, 0))
								 : NAME("default"),
							 module_of(l, source), NULL),
					     FORM_EXPORT));
	else
		value = lower(l, cst_field(node, "declaration") ? cst_field(node, "declaration")
				 : cst_field(node, "value")     ? cst_field(node, "value")
								: cst_nth(node, 0));

	if (value->kind == FORM_CLASS && cst_field(node, "decorator"))
		form_set(value, decorators, lower_decorators(l, node));
	if (cst_child(node, "default ="))
		value = form_flagged(form_declare(l, node,
						  form_leaf(l, FORM_NAME, node, NAME("default")),
						  value, form_none()),
				     FORM_EXPORT);
	if (value->kind != FORM_BLOCK)
		vec_push(&list, value);
	for (uint32_t i = 0; value->kind == FORM_BLOCK && i < value->count; i++)
		vec_push(&list, value->kids[i]);
	vec_each (item, &list)
		form_flagged(*item, FORM_PUBLIC);
	return list.len == 1 ? list.items[0] : form_of_list(l, FORM_BLOCK, node, &list);
}

/* An object's type has a pair for each property: its name, and the name of its type. */
static struct form *with_properties(struct lowering *l, struct form *form, struct cst *type)
{
	auto_vec forms pairs = {0};
	cst_each (property, cst_is(type, "object_type interface_body") ? type : NULL) {
		struct cst *held = cst_nth(cst_field(property, "type"), 0);
		if (cst_is(property, "property_signature") &&
		    cst_is(held, "type_identifier nested_type_identifier generic_type"))
			vec_push(&pairs, form_new(l, FORM_PAIR, property,
						  lower_word(l, cst_field(property, "name")),
						  lower_type(l, held)));
	}
	if (pairs.len && form->kind != FORM_NONE)
		form_set(form, annotation,
			 form_named(form_of_list(l, FORM_TYPE, type, &pairs), cst_text(l, type)));
	return form;
}

static struct form *lower_parameter(struct lowering *l, struct cst *node)
{
	struct cst *pattern = cst_field(node, "pattern"), *fallback = cst_field(node, "value");
	if (cst_is(node, "assignment_pattern")) {
		pattern = cst_field(node, "left");
		fallback = cst_field(node, "right");
	}
	pattern = pattern ? pattern : node;
	bool rest = cst_is(pattern, "rest_pattern");
	struct form *parameter =
		form_parameter(l, node, lower(l, rest ? cst_nth(pattern, 0) : pattern),
			       lower(l, fallback), lower_type(l, cst_field(node, "type")));
	form_set(parameter, decorators, lower_decorators(l, node));
	form_annotated(l, parameter, cst_field(node, "type"));
	with_properties(l, parameter, cst_nth(cst_field(node, "type"), 0));
	form_flagged(parameter, fallback || cst_is(node, "optional_parameter") ? FORM_OPTIONAL : 0);
	return form_flagged(
		parameter,
		(rest ? FORM_REST : 0) | (cst_is(pattern, "this") ? FORM_SELF : 0) |
			(cst_child(node, "accessibility_modifier readonly") ? FORM_PUBLIC : 0));
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	cst_each (child, cst_field(node, "parameters"))
		vec_push(&parameters, lower_parameter(l, child));
	if (cst_field(node, "parameter"))
		vec_push(&parameters, lower_parameter(l, cst_field(node, "parameter")));
	struct cst *name = cst_field(node, "name"), *body = cst_field(node, "body");
	if (!cst_is(node, "arrow_function") && body &&
	    memmem(l->text + body->start, body->end - body->start, "arguments[",
		   strlen("arguments[")))
		vec_push(&parameters, form_flagged(form_parameter(l, node,
								  form_leaf(l, FORM_NAME, node,
									    NAME("arguments")),
								  form_none(), form_none()),
						   FORM_REST | FORM_IMPLIED));
	struct form *function =
		form_function(l, node, name ? cst_text(l, name) : NULL, &parameters, body);
	form_set(function, results, form_result(l, cst_field(node, "return_type")));
	form_flagged(
		function,
		(cst_child(node, "async") ? FORM_ASYNC : 0) |
			(cst_child(node, "*") ? FORM_GENERATOR : 0) |
			(cst_child(node, "get set") ? FORM_ACCESSOR : 0) |
			(cst_is(node, "arrow_function") ? FORM_ARROW : 0) |
			(cst_is(node, "function_expression generator_function") ? FORM_SCOPE : 0));
	if (cst_is(node, "method_definition abstract_method_signature")) {
		bool hidden =
			cst_text(l, cst_child(node, "accessibility_modifier")) == NAME("private") ||
			strchr("_#", *cst_text(l, name));
		form_flagged(function, (hidden ? 0 : FORM_PUBLIC) |
					       (cst_child(node, "static") ? FORM_STATIC : 0));
		form_set(function, decorators, lower_decorators(l, node));
	}
	return form_flagged(function, cst_is(body, "statement_block") ? 0 : FORM_YIELDS);
}

/* TypeScript's `constructor(private db: Pool)` also declares a field. */
static void add_promoted(struct lowering *l, forms *members, struct cst *at, struct form *method)
{
	auto_vec forms body = {0};
	for (uint32_t i = 0; i < method->kids[0]->count; i++) {
		struct form *parameter = method->kids[0]->kids[i], *name = parameter->kids[0];
		if (!(parameter->flags & FORM_PUBLIC) || name->kind != FORM_NAME)
			continue;
		struct form *field = form_declare(l, at, form_leaf(l, FORM_NAME, at, name->name),
						  form_none(), (struct form *)form_type(parameter));
		form_set(field, annotation, (struct form *)form_annotation(parameter));
		vec_push(members, field);
		vec_push(&body, form_new(l, FORM_ASSIGN, at,
					 form_field(l, at, lower_this(l, at), name->name), name,
					 form_none()));
	}
	vec_push(&body, method->kids[1]);
	method->kids[1] = form_of_list(l, FORM_BLOCK, at, &body);
}

static struct form *lower_class_body(struct lowering *l, struct cst *node)
{
	auto_vec forms members = {0}, decorators = {0};
	cst_each (child, node) {
		struct form *member = lower(l, child);
		if (cst_is(child, "decorator")) {
			vec_push(&decorators, member);
			continue;
		}
		if (member->kind == FORM_FUNCTION && decorators.len)
			form_set(member, decorators,
				 form_of_list(l, FORM_BLOCK, child, &decorators));
		if (member->kind == FORM_FUNCTION && member->name == NAME("constructor"))
			add_promoted(l, &members, child, member);
		decorators.len = 0;
		vec_push(&members, member);
	}
	return form_of_list(l, FORM_BLOCK, node, &members);
}

static struct form *lower_class(struct lowering *l, struct cst *node)
{
	struct cst *base = cst_nth(cst_child(node, "class_heritage"), 0);
	if (cst_is(base, "extends_clause implements_clause"))
		base = cst_field(base, "value");
	struct form *bases = base ? form_new(l, FORM_BLOCK, node, lower(l, base)) : form_none();
	struct form *class = form_new(l, FORM_CLASS, node, bases, lower_field(l, node, "body"),
				      lower_decorators(l, node));
	return form_flagged(form_named(class, cst_text(l, cst_field(node, "name"))),
			    cst_is(node, "class") ? FORM_SCOPE : 0);
}

static struct form *lower_declarator(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_field(node, cst_field(node, "name") ? "name" : "property");
	bool constant = cst_child(node->parent, "const") || cst_child(node, "readonly");
	struct form *declaration =
		form_declare(l, node, lower(l, name), lower_field(l, node, "value"),
			     lower_type(l, cst_field(node, "type")));
	if (cst_field(node, "decorator"))
		form_with_aside(l, node, declaration, lower_decorators(l, node));
	return form_flagged(
		form_annotated(l, declaration, cst_field(node, "type")),
		(constant ? FORM_CONSTANT : 0) |
			(cst_is(node->parent, "variable_declaration") ? FORM_HOISTED : 0) |
			(cst_child(node, "static") ? FORM_STATIC : 0));
}

/* TypeScript's grammar reads `using a = b` as an assignment. */
static struct form *lower_assign_or_using(struct lowering *l, struct cst *node)
{
	return form_flagged(lower_assign(l, node),
			    cst_child(node, "using") ? FORM_DECLARES | FORM_CONSTANT : 0);
}

static struct form *chained(struct form *form, struct cst *node)
{
	return form_flagged(form, cst_child(node, "optional_chain ?.") ? FORM_OPTIONAL : 0);
}

static struct form *lower_member(struct lowering *l, struct cst *node)
{
	return chained(form_field(l, node, lower_field(l, node, "object"),
				  cst_text(l, cst_field(node, "property"))),
		       node);
}

static struct form *lower_subscript(struct lowering *l, struct cst *node)
{
	return chained(form_new(l, FORM_INDEX, node, lower_field(l, node, "object"),
				lower_field(l, node, "index")),
		       node);
}

/* The grammar reads `await f<T>()` as `(await f)<T>()`, and likewise `!f<T>()`. */
static struct form *lower_call_of(struct lowering *l, struct cst *node, struct cst *function)
{
	if (cst_is(function, "await_expression"))
		return form_flagged(lower_call_of(l, node, cst_nth(function, 0)), FORM_AWAITED);
	if (cst_is(function, "unary_expression") && cst_child(function, "!"))
		return form_new(l, FORM_NOT, node, lower_call_of(l, node, cst_nth(function, 0)));
	return chained(form_call(l, node, lower(l, function), cst_field(node, "arguments")), node);
}

static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *function = cst_field(node, "function"),
		   *arguments = cst_field(node, "arguments");
	bool loads = cst_is(function, "import") ||
		     (cst_is(function, "identifier") && cst_text(l, function) == NAME("require"));
	if (loads && cst_is(cst_nth(arguments, 0), "string"))
		return form_named(form_new(l, FORM_IMPORT, node, form_none()),
				  module_of(l, cst_nth(arguments, 0)));
	if (!cst_is(arguments, "template_string"))
		return lower_call_of(l, node, function);

	/* A tag gets the text and the values apart. */
	auto_vec forms kids = {0};
	vec_push(&kids, lower(l, function));
	vec_push(&kids, form_none());
	cst_each (child, arguments)
		if (cst_is(child, "template_substitution"))
			vec_push(&kids, lower(l, child));
	return form_of_list(l, FORM_CALL, node, &kids);
}

static struct form *lower_new(struct lowering *l, struct cst *node)
{
	return form_flagged(form_call(l, node, lower_field(l, node, "constructor"),
				      cst_field(node, "arguments")),
			    FORM_NEW);
}

static struct form *lower_object(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, form_none());
	cst_each (child, node) {
		struct cst *entry = cst_is(child, "object_assignment_pattern")
					    ? cst_field(child, "left")
					    : child;
		if (cst_is(entry, "pair pair_pattern"))
			vec_push(&kids, form_new(l, FORM_PAIR, entry,
						 lower_key(l, cst_field(entry, "key")),
						 lower_field(l, entry, "value")));
		else if (cst_is(entry, "method_definition"))
			vec_push(&kids, form_new(l, FORM_PAIR, entry,
						 lower_key(l, cst_field(entry, "name")),
						 form_flagged(lower(l, entry), FORM_LAMBDA)));
		else if (cst_is(entry, "spread_element rest_pattern"))
			vec_push(&kids, lower(l, entry));
		else
			vec_push(&kids,
				 form_new(l, FORM_PAIR, entry, lower_word(l, entry),
					  form_with_aside(
						  l, entry,
						  cst_is(entry, "object_pattern array_pattern")
							  ? lower(l, entry)
							  : lower_name(l, entry),
						  lower_field(l, child, "right"))));
	}
	return form_of_list(l, FORM_MAP, node, &kids);
}

static struct form *lower_regex(struct lowering *l, struct cst *node)
{
	struct form *regex =
		form_leaf(l, FORM_REGEX, node, cst_text(l, cst_field(node, "pattern")));
	const char *flags = cst_text(l, cst_field(node, "flags"));
	return form_flagged(regex, (strchr(flags, 'g') ? FORM_LOOPS : 0) |
					   (strchr(flags, 'm') ? FORM_BY_LINE : 0));
}

static struct form *lower_each(struct lowering *l, struct cst *node)
{
	struct form *collection = lower_field(l, node, "right");
	if (cst_child(node, "in"))
		collection = form_builtin(l, node, "keys", collection);
	return form_flagged(form_new(l, FORM_EACH, node, lower_field(l, node, "left"), collection,
				     lower_field(l, node, "body")),
			    (cst_field(node, "kind") ? FORM_DECLARES : 0) |
				    (cst_child(node, "var") ? FORM_HOISTED : 0) |
				    (cst_child(node, "await") ? FORM_ASYNC : 0));
}

static struct form *lower_switch(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_field(l, node, "value"));
	cst_each (child, cst_field(node, "body")) {
		struct form *labels = lower_all(l, FORM_BLOCK, child, "value");
		vec_push(&kids, form_flagged(form_new(l, FORM_CASE, child, labels,
						      lower_all(l, FORM_BLOCK, child, "body")),
					     FORM_FALLS));
	}
	return form_flagged(form_of_list(l, FORM_SWITCH, node, &kids), FORM_SCOPE);
}

static struct form *lower_attribute(struct lowering *l, struct cst *node)
{
	struct form *pair = form_new(l, FORM_PAIR, node, lower_word(l, cst_nth(node, 0)),
				     lower(l, cst_nth(node, 1)));
	return form_new(l, FORM_MAP, node, form_none(), pair);
}

static struct form *lower_default(struct lowering *l, struct cst *node)
{
	return form_with_aside(l, node, lower_first(l, node), lower_field(l, node, "right"));
}

static struct form *lower_catch(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_HANDLER, node, form_none(), lower_field(l, node, "parameter"),
			lower_field(l, node, "body"));
}

/* A tag in lower case is the page's, and names no variable. */
static struct form *lower_tag(struct lowering *l, struct cst *node)
{
	struct form *tag = lower_wrapper(l, node);
	struct form *name = tag->kind == FORM_MIX ? tag->kids[0] : tag;
	if (name->kind == FORM_NAME &&
	    (islower((unsigned char)*name->name) || strchr(name->name, '-')))
		form_flagged(name, FORM_IMPLIED);
	return tag;
}

static struct form *lower_key_name(struct lowering *l, struct cst *node)
{
	return form_flagged(lower_name(l, node), FORM_IMPLIED);
}

static struct form *lower_namespaced(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_MIX, node, lower_key_name(l, cst_nth(node, 0)),
			lower_key_name(l, cst_nth(node, 1)));
}

static struct form *lower_type_declaration(struct lowering *l, struct cst *node)
{
	return form_ambient(l, node,
			    with_properties(l, form_type_name(l, cst_nth(node, 0)),
					    cst_field(node, "body") ?: cst_field(node, "value")));
}

static struct form *lower_signature(struct lowering *l, struct cst *node)
{
	return form_ambient(l, node, lower_function(l, node));
}

static struct form *lower_ambient(struct lowering *l, struct cst *node)
{
	return form_ambient(l, node, lower_first(l, node));
}

static struct form *lower_namespace(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_field(node, "name");
	while (cst_field(name, "object"))
		name = cst_field(name, "object");
	struct form *module =
		form_new(l, FORM_MIX, node, form_ambient(l, node, form_type_name(l, name)),
			 lower_field(l, node, "body"));
	return form_flagged(form_named(module, cst_text(l, cst_field(node, "name"))), FORM_MODULE);
}

static const struct lower_entry entries[] = {
	{"identifier this super", .handler = lower_name},
	{"property_identifier private_property_identifier import", .handler = lower_key_name},
	{"string template_string", .handler = lower_string},
	{"regex", .handler = lower_regex},
	{"number", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"null undefined", .kind = FORM_NULL},
	{"member_expression", .handler = lower_member},
	{"subscript_expression", .handler = lower_subscript},
	{"call_expression", .handler = lower_call},
	{"new_expression", .handler = lower_new},
	{"spread_element rest_pattern", .kind = FORM_SPREAD, .fields = "#0"},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression", .handler = lower_unary},
	{"update_expression", .handler = lower_update},
	{"as_expression satisfies_expression parenthesized_expression", .handler = lower_first},
	{"array array_pattern", .kind = FORM_LIST, .fields = "*"},
	{"object object_pattern", .handler = lower_object},
	{"assignment_expression augmented_assignment_expression", .handler = lower_assign_or_using},
	{"variable_declarator field_definition public_field_definition",
	 .handler = lower_declarator},
	{"import_statement", .handler = lower_import},
	{"export_statement", .handler = lower_export},
	{"function_declaration function_expression arrow_function generator_function "
	 "generator_function_declaration method_definition",
	 .handler = lower_function},
	{"class class_declaration abstract_class_declaration", .handler = lower_class},
	{"class_body", .handler = lower_class_body},
	{"lexical_declaration variable_declaration using_declaration sequence_expression",
	 .kind = FORM_BLOCK, .fields = "*"},
	{"if_statement ternary_expression", .kind = FORM_IF,
	 .fields = "condition consequence alternative"},
	{"while_statement", .kind = FORM_LOOP, .fields = "condition body -"},
	{"do_statement", .handler = lower_do},
	{"for_statement", .handler = lower_for},
	{"for_in_statement", .handler = lower_each},
	{"switch_statement", .handler = lower_switch},
	{"try_statement", .handler = lower_try},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"yield_expression", .handler = lower_yield},
	{"throw_statement", .kind = FORM_THROW, .fields = "#0"},
	{"break_statement continue_statement", .handler = lower_jump},
	{"jsx_attribute", .handler = lower_attribute},
	{"type_arguments index_signature jsx_closing_element jsx_text empty_statement "
	 "hash_bang_line",
	 .handler = lower_nothing},
	{"statement_block", .handler = lower_scope_block},
	{"assignment_pattern", .handler = lower_default},
	{"await_expression", .handler = lower_await},
	{"catch_clause", .handler = lower_catch},
	{"labeled_statement", .handler = lower_label},
	{"jsx_opening_element jsx_self_closing_element", .handler = lower_tag},
	{"jsx_namespace_name", .handler = lower_namespaced},
	{"interface_declaration type_alias_declaration enum_declaration import_alias",
	 .handler = lower_type_declaration},
	{"function_signature method_signature abstract_method_signature",
	 .handler = lower_signature},
	{"ambient_declaration", .handler = lower_ambient},
	{"internal_module module", .handler = lower_namespace},
	{"expression_statement else_clause decorator template_substitution computed_property_name "
	 "non_null_expression type_assertion instantiation_expression class_static_block "
	 "jsx_element "
	 "jsx_expression",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar javascript_grammar = {
	.entries = entries,
	.text_parts = "string_fragment escape_sequence html_character_reference",
};

/* JavaScript, TypeScript and TSX. */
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
		if (module)
			vec_push(list, form_import(l, specifier, local, module, cst_text(l, name)));
		else
			vec_push(list, form_declare(l, specifier,
						    form_leaf(l, FORM_NAME, specifier, local),
						    lower_name(l, name), form_none()));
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
	struct form *value = form_none();
	if (clause)
		add_specifiers(l, &list, clause, source ? module_of(l, source) : NULL);
	else if (source)
		vec_push(&list, form_import(l, node, NAME("*"), module_of(l, source), NULL));
	else
		value = lower(l, cst_field(node, "declaration") ? cst_field(node, "declaration")
								: cst_nth(node, 0));

	if (value->kind == FORM_CLASS && cst_field(node, "decorator"))
		value->kids[2] = lower_decorators(l, node);
	if (cst_child(node, "default ="))
		value = form_declare(l, node, form_leaf(l, FORM_NAME, node, NAME("default")), value,
				     form_none());
	if (value->kind != FORM_BLOCK)
		vec_push(&list, value);
	for (uint32_t i = 0; value->kind == FORM_BLOCK && i < value->count; i++)
		vec_push(&list, value->kids[i]);
	vec_each (item, &list)
		form_flagged(*item, FORM_PUBLIC);
	return list.len == 1 ? list.items[0] : form_of_list(l, FORM_BLOCK, node, &list);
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
	parameter->kids[2] = lower_decorators(l, node);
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
						   FORM_REST));
	struct form *function =
		form_function(l, node, name ? cst_text(l, name) : NULL, &parameters, body);
	if (cst_is(node, "method_definition")) {
		bool hidden =
			cst_text(l, cst_child(node, "accessibility_modifier")) == NAME("private") ||
			strchr("_#", *cst_text(l, name));
		form_flagged(function, (hidden ? 0 : FORM_PUBLIC) |
					       (cst_child(node, "static") ? FORM_STATIC : 0));
		function->kids[2] = lower_decorators(l, node);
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
		vec_push(members, form_declare(l, at, name, form_none(), parameter->kids[3]));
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
			member->kids[2] = form_of_list(l, FORM_BLOCK, child, &decorators);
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
	return form_named(class, cst_text(l, cst_field(node, "name")));
}

static struct form *lower_declarator(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_field(node, cst_field(node, "name") ? "name" : "property");
	bool constant = cst_child(node->parent, "const") || cst_child(node, "readonly");
	return form_flagged(form_declare(l, node, lower(l, name), lower_field(l, node, "value"),
					 lower_type(l, cst_field(node, "type"))),
			    constant ? FORM_CONSTANT : 0);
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
		return form_call(l, node, lower(l, function), arguments);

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
			vec_push(&kids, form_new(l, FORM_PAIR, entry, lower_word(l, entry),
						 lower_name(l, entry)));
	}
	return form_of_list(l, FORM_MAP, node, &kids);
}

static struct form *lower_regex(struct lowering *l, struct cst *node)
{
	struct form *regex =
		form_leaf(l, FORM_REGEX, node, cst_text(l, cst_field(node, "pattern")));
	return form_flagged(regex,
			    strchr(cst_text(l, cst_field(node, "flags")), 'g') ? FORM_LOOPS : 0);
}

static struct form *lower_each(struct lowering *l, struct cst *node)
{
	struct form *collection = lower_field(l, node, "right");
	if (cst_child(node, "in"))
		collection = form_builtin(l, node, "keys", collection);
	return form_new(l, FORM_EACH, node, lower_field(l, node, "left"), collection,
			lower_field(l, node, "body"));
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
	return form_of_list(l, FORM_SWITCH, node, &kids);
}

static struct form *lower_attribute(struct lowering *l, struct cst *node)
{
	struct form *pair = form_new(l, FORM_PAIR, node, lower_word(l, cst_nth(node, 0)),
				     lower(l, cst_nth(node, 1)));
	return form_new(l, FORM_MAP, node, form_none(), pair);
}

static const struct lower_entry entries[] = {
	{"identifier property_identifier private_property_identifier this super import",
	 .handler = lower_name},
	{"string template_string", .handler = lower_string},
	{"regex", .handler = lower_regex},
	{"number", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"null undefined", .kind = FORM_NULL},
	{"member_expression", .kind = FORM_FIELD, .fields = "object property"},
	{"subscript_expression", .kind = FORM_INDEX, .fields = "object index"},
	{"call_expression", .handler = lower_call},
	{"new_expression", .handler = lower_new},
	{"spread_element rest_pattern", .kind = FORM_SPREAD, .fields = "#0"},
	{"binary_expression", .handler = lower_binary},
	{"unary_expression", .handler = lower_unary},
	{"update_expression", .handler = lower_update},
	{"as_expression satisfies_expression parenthesized_expression assignment_pattern",
	 .handler = lower_first},
	{"array array_pattern", .kind = FORM_LIST, .fields = "*"},
	{"object object_pattern", .handler = lower_object},
	{"assignment_expression augmented_assignment_expression", .handler = lower_assign},
	{"variable_declarator field_definition public_field_definition",
	 .handler = lower_declarator},
	{"import_statement", .handler = lower_import},
	{"export_statement", .handler = lower_export},
	{"function_declaration function_expression arrow_function generator_function "
	 "generator_function_declaration method_definition",
	 .handler = lower_function},
	{"class class_declaration abstract_class_declaration", .handler = lower_class},
	{"class_body", .handler = lower_class_body},
	{"statement_block lexical_declaration variable_declaration sequence_expression",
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
	{"break_statement", .kind = FORM_BREAK},
	{"continue_statement", .kind = FORM_CONTINUE},
	{"jsx_attribute", .handler = lower_attribute},
	{"interface_declaration type_alias_declaration ambient_declaration type_arguments "
	 "enum_declaration "
	 "function_signature method_signature abstract_method_signature index_signature "
	 "jsx_closing_element",
	 .handler = lower_nothing},
	{0},
};

const struct grammar javascript_grammar = {
	.entries = entries,
	.text_parts = "string_fragment escape_sequence html_character_reference",
};

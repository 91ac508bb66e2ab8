#include "agents/syntax/lower/lower.h"
#include "agents/job/words.h"

static struct form *lower_import(struct lowering *l, struct cst *node)
{
	auto_vec forms imports = {0};
	struct cst *from = cst_field(node, "module_name");
	cst_each (child, node) {
		if (cst_is(child, "wildcard_import"))
			vec_push(&imports,
				 form_import(l, node, NAME("*"), cst_text(l, from), NULL));
		if (!cst_in_field(child, "name"))
			continue;
		struct cst *alias = cst_field(child, "alias");
		/* `import a.b` binds `a`. */
		const char *name =
			cst_text(l, alias ? cst_field(child, "name") : cst_nth(child, 0));
		const char *local = alias ? cst_text(l, alias) : name;
		vec_push(&imports, form_import(l, node, local, from ? cst_text(l, from) : name,
					       from ? name : NULL));
	}
	return form_of_list(l, FORM_BLOCK, node, &imports);
}

static struct form *lower_parameter(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_is(node, "identifier") ? node : cst_nth(node, 0);
	bool rest = cst_is(node, "list_splat_pattern dictionary_splat_pattern") || cst_nth(name, 0);
	struct form *target = lower_name(l, cst_nth(name, 0) ? cst_nth(name, 0) : name);
	struct form *parameter = form_parameter(l, node, target, lower_field(l, node, "value"),
						lower_type(l, cst_field(node, "type")));
	/* Annotated[str, Query()] decorates the parameter. */
	struct cst *notes =
		cst_child(cst_child(cst_field(node, "type"), "generic_type"), "type_parameter");
	if (cst_is(cst_nth(cst_nth(notes, 1), 0), "call"))
		parameter->kids[2] =
			form_new(l, FORM_BLOCK, node, lower_first(l, cst_nth(notes, 1)));
	return form_flagged(parameter, rest ? FORM_REST : 0);
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	cst_each (child, cst_field(node, "parameters"))
		if (!cst_is(child, "keyword_separator positional_separator"))
			vec_push(&parameters, lower_parameter(l, child));
	if (parameters.len && parameters.items[0]->kids[0]->kind == FORM_NAME &&
	    words_contain("self cls", parameters.items[0]->kids[0]->name))
		form_flagged(parameters.items[0], FORM_SELF);
	const char *name = cst_is(node, "lambda") ? NULL : cst_text(l, cst_field(node, "name"));
	struct form *function = form_function(l, node, name, &parameters, cst_field(node, "body"));
	return form_flagged(function, !name                                      ? FORM_YIELDS
				      : *name != '_' || name == NAME("__init__") ? FORM_PUBLIC
										 : 0);
}

static struct form *lower_class(struct lowering *l, struct cst *node)
{
	const char *name = cst_text(l, cst_field(node, "name"));
	struct form *class =
		form_new(l, FORM_CLASS, node,
			 lower_all(l, FORM_BLOCK, cst_field(node, "superclasses"), NULL),
			 lower_field(l, node, "body"), form_none());
	return form_flagged(form_named(class, name), *name != '_' ? FORM_PUBLIC : 0);
}

static struct form *lower_decorated(struct lowering *l, struct cst *node)
{
	auto_vec forms decorators = {0};
	cst_each (child, node)
		if (cst_is(child, "decorator"))
			vec_push(&decorators, lower_first(l, child));
	struct form *definition = lower_field(l, node, "definition");
	if (definition->kind == FORM_FUNCTION || definition->kind == FORM_CLASS)
		definition->kids[2] = form_of_list(l, FORM_BLOCK, node, &decorators);
	return definition;
}

static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *arguments = cst_field(node, "arguments");
	struct form *callee = lower_field(l, node, "function");
	if (callee->kind == FORM_NAME && callee->name == NAME("super"))
		return callee;
	if (cst_is(arguments, "generator_expression"))
		return form_new(l, FORM_CALL, node, callee, lower(l, arguments));
	return form_call(l, node, callee, arguments);
}

static struct form *lower_keyword(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_PAIR, node, lower_word(l, cst_field(node, "name")),
			lower_field(l, node, "value"));
}

static struct form *lower_assignment(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_ASSIGN, node, lower_field(l, node, "left"),
			lower_field(l, node, "right"), lower_type(l, cst_field(node, "type")));
}

static struct form *lower_comparison(struct lowering *l, struct cst *node)
{
	struct cst *sign = cst_field(node, "operators");
	if (!sign || cst_nth(node, 2))
		return form_builtin(l, node, "bool", lower_all(l, FORM_MIX, node, NULL));
	bool negated = strchr(sign->type, ' ');
	const char *name = !negated ? sign->type : sign->type[0] == 'n' ? "in" : "is";
	struct form *test =
		form_binary(l, node, name, lower_first(l, node), lower(l, cst_nth(node, 1)));
	return negated ? form_new(l, FORM_NOT, node, test) : test;
}

static struct form *lower_dictionary(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, form_none());
	lower_into(l, &kids, node, NULL);
	return form_of_list(l, FORM_MAP, node, &kids);
}

/* A loop's value is that of its body, so a comprehension is a list that spreads one. */
static struct form *lower_clauses(struct lowering *l, struct cst *clause, struct cst *body,
				  unsigned room)
{
	if (!clause || !room) {
		l->cut |= clause != NULL;
		return cst_is(body, "pair") ? lower_all(l, FORM_MIX, body, NULL) : lower(l, body);
	}
	struct form *inner = lower_clauses(l, cst_next_named(clause->next), body, room - 1);
	if (cst_is(clause, "if_clause"))
		return form_new(l, FORM_IF, clause, lower_first(l, clause), inner, form_none());
	return form_new(l, FORM_EACH, clause, lower_field(l, clause, "left"),
			lower_field(l, clause, "right"), inner);
}

static struct form *lower_comprehension(struct lowering *l, struct cst *node)
{
	struct form *loop = lower_clauses(l, cst_nth(node, 1), cst_field(node, "body"), 16);
	return form_new(l, FORM_LIST, node, form_new(l, FORM_SPREAD, node, loop));
}

static struct form *lower_match(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower_field(l, node, "subject"));
	cst_each (clause, cst_field(node, "body")) {
		struct cst *pattern = cst_nth(cst_child(clause, "case_pattern"), 0);
		struct form *labels = !pattern ? form_none()
				      : cst_is(pattern, "union_pattern")
					      ? lower_all(l, FORM_BLOCK, pattern, NULL)
					      : form_new(l, FORM_BLOCK, clause, lower(l, pattern));
		vec_push(&kids, form_new(l, FORM_CASE, clause, labels,
					 lower_field(l, clause, "consequence")));
	}
	return form_of_list(l, FORM_SWITCH, node, &kids);
}

static struct form *lower_assert(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_IF, node, lower_first(l, node), form_none(),
			form_new(l, FORM_THROW, node, form_none()));
}

static struct form *lower_exec(struct lowering *l, struct cst *node)
{
	return form_builtin(l, node, "exec", lower_field(l, node, "code"));
}

static const struct lower_entry entries[] = {
	{"identifier", .handler = lower_name},
	{"string", .handler = lower_string},
	{"integer float", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"none", .kind = FORM_NULL},
	{"interpolation", .handler = lower_first},
	{"concatenated_string", .kind = FORM_CONCAT, .fields = "*"},
	{"attribute", .kind = FORM_FIELD, .fields = "object attribute"},
	{"subscript", .kind = FORM_INDEX, .fields = "value subscript"},
	{"call", .handler = lower_call},
	{"keyword_argument", .handler = lower_keyword},
	{"list_splat dictionary_splat list_splat_pattern", .kind = FORM_SPREAD, .fields = "#0"},
	{"binary_operator boolean_operator", .handler = lower_binary},
	{"comparison_operator", .handler = lower_comparison},
	{"not_operator unary_operator", .handler = lower_unary},
	{"conditional_expression", .kind = FORM_IF, .fields = "#1 #0 #2"},
	{"list tuple set expression_list pattern_list tuple_pattern list_pattern",
	 .kind = FORM_LIST, .fields = "*"},
	{"dictionary", .handler = lower_dictionary},
	{"pair", .kind = FORM_PAIR, .fields = "key value"},
	{"list_comprehension set_comprehension dictionary_comprehension generator_expression",
	 .handler = lower_comprehension},
	{"assignment", .handler = lower_assignment},
	{"augmented_assignment", .handler = lower_assign},
	{"named_expression", .kind = FORM_ASSIGN, .fields = "name value -"},
	{"as_pattern", .kind = FORM_ASSIGN, .fields = "alias #0 -"},
	{"import_statement import_from_statement", .handler = lower_import},
	{"function_definition lambda", .handler = lower_function},
	{"class_definition", .handler = lower_class},
	{"decorated_definition", .handler = lower_decorated},
	{"block with_statement with_clause", .kind = FORM_BLOCK, .fields = "*"},
	{"if_statement", .handler = lower_if_chain},
	{"while_statement", .kind = FORM_LOOP, .fields = "condition body alternative"},
	{"for_statement", .kind = FORM_EACH, .fields = "left right body"},
	{"match_statement", .handler = lower_match},
	{"try_statement", .handler = lower_try},
	{"assert_statement", .handler = lower_assert},
	{"exec_statement", .handler = lower_exec},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"yield", .handler = lower_yield},
	{"raise_statement", .kind = FORM_THROW, .fields = "#0"},
	{"break_statement", .kind = FORM_BREAK},
	{"continue_statement", .kind = FORM_CONTINUE},
	{"slice type global_statement nonlocal_statement future_import_statement",
	 .handler = lower_nothing},
	{0},
};

const struct grammar python_grammar = {.entries = entries, .text_parts = "string_content"};

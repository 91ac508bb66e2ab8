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
		struct form *import = form_import(l, node, local, from ? cst_text(l, from) : name,
						  from ? name : NULL);
		if (!from && !alias && cst_nth(child, 1))
			form_qualified(l, import, child);
		vec_push(&imports, import);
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
		form_set(parameter, decorators,
			 form_new(l, FORM_BLOCK, node, lower_first(l, cst_nth(notes, 1))));
	bool keywords = cst_is(node, "dictionary_splat_pattern") ||
			cst_is(name, "dictionary_splat_pattern");
	/* Lowering that call twice would double the work at each level of nesting. */
	if (form_decorators(parameter)->count)
		form_set(parameter, annotation,
			 form_named(form_new(l, FORM_TYPE, notes, lower_first(l, notes->parent),
					     lower_first(l, notes)),
				    cst_text(l, notes->parent)));
	else
		form_annotated(l, parameter, cst_field(node, "type"));
	return form_flagged(parameter, (rest ? FORM_REST : 0) | (keywords ? FORM_KEYWORDS : 0));
}

static void add_parameters(struct lowering *l, forms *parameters, struct cst *list)
{
	bool by_keyword = false, by_position = cst_child(list, "positional_separator");
	cst_each (child, list) {
		by_position &= !cst_is(child, "positional_separator");
		by_keyword |= cst_is(child, "keyword_separator");
		if (cst_is(child, "keyword_separator positional_separator line_continuation"))
			continue;
		struct form *parameter = lower_parameter(l, child);
		by_keyword |= (parameter->flags & FORM_REST) != 0;
		if (!(parameter->flags & FORM_REST))
			form_flagged(parameter, by_keyword    ? FORM_KEYWORD_ONLY
						: by_position ? FORM_POSITIONAL_ONLY
							      : 0);
		vec_push(parameters, parameter);
	}
}

static struct form *lower_type_parameters(struct lowering *l, struct cst *list)
{
	auto_vec forms names = {0};
	cst_each (child, list) {
		struct cst *name = child;
		while (cst_nth(name, 0))
			name = cst_nth(name, 0);
		vec_push(&names, form_type_name(l, name));
	}
	return list ? form_of_list(l, FORM_BLOCK, list, &names) : form_none();
}

static form_flags async_flag(struct cst *node)
{
	return cst_child(node, "async") ? FORM_ASYNC : 0;
}

static struct form *lower_function(struct lowering *l, struct cst *node)
{
	auto_vec forms parameters = {0};
	add_parameters(l, &parameters, cst_field(node, "parameters"));
	if (parameters.len && form_target(parameters.items[0])->kind == FORM_NAME &&
	    words_contain("self cls", form_target(parameters.items[0])->name))
		form_flagged(parameters.items[0], FORM_SELF);
	const char *name = cst_is(node, "lambda") ? NULL : cst_text(l, cst_field(node, "name"));
	struct form *function = form_function(l, node, name, &parameters, cst_field(node, "body"));
	form_set(function, results, form_result(l, cst_field(node, "return_type")));
	form_set(function, type_parameters,
		 lower_type_parameters(l, cst_field(node, "type_parameters")));
	form_flagged(function, async_flag(node));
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
	form_set(class, type_parameters,
		 lower_type_parameters(l, cst_field(node, "type_parameters")));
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
		form_set(definition, decorators, form_of_list(l, FORM_BLOCK, node, &decorators));
	return definition;
}

static struct form *lower_call(struct lowering *l, struct cst *node)
{
	struct cst *arguments = cst_field(node, "arguments");
	struct form *callee = lower_field(l, node, "function");
	if (callee->kind == FORM_NAME && callee->name == NAME("super"))
		return form_with_aside(l, node, callee, lower_all(l, FORM_BLOCK, arguments, NULL));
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
	struct cst *type = cst_field(node, "type");
	return form_annotated(l,
			      form_new(l, FORM_ASSIGN, node, lower_field(l, node, "left"),
				       lower_field(l, node, "right"), lower_type(l, type)),
			      type);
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
	return form_flagged(form_new(l, FORM_EACH, clause, lower_field(l, clause, "left"),
				     lower_field(l, clause, "right"), inner),
			    FORM_DECLARES | async_flag(clause));
}

static struct form *lower_comprehension(struct lowering *l, struct cst *node)
{
	struct form *loop = lower_clauses(l, cst_nth(node, 1), cst_field(node, "body"), 16);
	return form_flagged(form_new(l, FORM_LIST, node, form_new(l, FORM_SPREAD, node, loop)),
			    FORM_SCOPE |
				    (cst_is(node, "generator_expression") ? FORM_GENERATOR : 0));
}

/* In a pattern a bare name is bound, and a dotted one is compared with. */
static struct form *lower_dotted(struct lowering *l, struct cst *node)
{
	struct form *name = form_none();
	unsigned room = 16;
	cst_each (part, node)
		if (room && room--)
			name = name == form_none() ? lower_name(l, part)
						   : form_field(l, node, name, cst_text(l, part));
	return name;
}

static bool is_compared(struct cst *pattern)
{
	return cst_is(pattern,
		      "string concatenated_string integer float complex_pattern true false none") ||
	       (cst_is(pattern, "dotted_name") && cst_nth(pattern, 1));
}

static struct form *lower_pattern(struct lowering *l, struct cst *node)
{
	struct form *form = lower(l, node);
	return is_compared(node) ? form_with_aside(l, node, form_none(), form) : form;
}

static struct form *lower_alternatives(struct lowering *l, struct cst *node)
{
	auto_vec forms parts = {0};
	cst_each (child, node)
		vec_push(&parts, lower_pattern(l, child));
	return parts.len == 1 ? parts.items[0] : form_of_list(l, FORM_MIX, node, &parts);
}

static struct form *lower_as(struct lowering *l, struct cst *node)
{
	if (!cst_field(node, "alias"))
		return lower_alternatives(l, node);
	return form_new(l, FORM_ASSIGN, node, lower_field(l, node, "alias"), lower_first(l, node));
}

static struct form *lower_mapping_pattern(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, form_none());
	cst_each (child, node) {
		if (cst_in_field(child, "key"))
			vec_push(&kids, form_new(l, FORM_PAIR, child, lower(l, child),
						 lower(l, cst_next_named(child->next))));
		else if (!cst_in_field(child, "value"))
			vec_push(&kids, lower(l, child));
	}
	return form_of_list(l, FORM_MAP, node, &kids);
}

/* Which attribute a position stands for is the class's choice, so each gets the whole value. */
static struct form *lower_class_pattern(struct lowering *l, struct cst *node)
{
	auto_vec forms parts = {0};
	cst_each (child, node)
		if (cst_is(child, "case_pattern"))
			vec_push(&parts, lower(l, child));
	return form_new(l, FORM_CAST, node, lower_first(l, node),
			form_of_list(l, FORM_MIX, node, &parts));
}

static struct form *lower_keyword_pattern(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_MAP, node, form_none(),
			form_new(l, FORM_PAIR, node, lower_word(l, cst_nth(node, 0)),
				 lower_pattern(l, cst_nth(node, 1))));
}

static struct form *lower_labels(struct lowering *l, struct cst *clause)
{
	struct cst *pattern = cst_nth(cst_child(clause, "case_pattern"), 0);
	auto_vec forms parts = {0};
	cst_each (child, clause)
		if (cst_is(child, "case_pattern") && cst_child(clause, ","))
			vec_push(&parts, lower(l, child));
	if (parts.len)
		return form_new(l, FORM_BLOCK, clause,
				form_new(l, FORM_MATCH, clause,
					 form_of_list(l, FORM_LIST, clause, &parts)));
	if (!pattern)
		return form_none();
	bool compared = cst_is(pattern, "union_pattern");
	cst_each (child, pattern)
		compared &= is_compared(child);
	if (compared)
		return lower_all(l, FORM_BLOCK, pattern, NULL);
	struct form *label = lower(l, pattern);
	return form_new(l, FORM_BLOCK, clause,
			is_compared(pattern) ? label : form_new(l, FORM_MATCH, pattern, label));
}

static struct form *lower_match(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	struct form *subjects = lower_all(l, FORM_LIST, node, "subject");
	vec_push(&kids, subjects->count == 1 ? subjects->kids[0] : subjects);
	cst_each (clause, cst_field(node, "body"))
		vec_push(&kids, form_new(l, FORM_CASE, clause, lower_labels(l, clause),
					 lower_field(l, clause, "consequence"),
					 lower_first(l, cst_field(clause, "guard"))));
	return form_of_list(l, FORM_SWITCH, node, &kids);
}

static struct form *lower_assert(struct lowering *l, struct cst *node)
{
	struct form *failure =
		form_flagged(form_new(l, FORM_THROW, node, form_none()), FORM_IMPLIED);
	return form_flagged(form_new(l, FORM_IF, node, lower_first(l, node), form_none(),
				     form_with_aside(l, node, failure, lower(l, cst_nth(node, 1)))),
			    FORM_IMPLIED);
}

static struct form *lower_exec(struct lowering *l, struct cst *node)
{
	return form_builtin(l, node, "exec", lower_field(l, node, "code"));
}

static struct form *lower_raise(struct lowering *l, struct cst *node)
{
	struct cst *cause = cst_field(node, "cause");
	return form_with_aside(
		l, node,
		form_new(l, FORM_THROW, node,
			 cause == cst_nth(node, 0) ? form_none() : lower_first(l, node)),
		lower(l, cause));
}

static struct form *lower_except(struct lowering *l, struct cst *node)
{
	struct cst *type = cst_field(node, "value"), *alias = cst_field(node, "alias");
	if (cst_is(type, "as_pattern")) {
		alias = cst_field(type, "alias");
		type = cst_nth(type, 0);
	}
	struct form *types = cst_is(type, "tuple") ? lower_all(l, FORM_BLOCK, type, NULL)
			     : alias               ? form_new(l, FORM_BLOCK, type, lower(l, type))
						   : lower_all(l, FORM_BLOCK, node, "value");
	return form_new(l, FORM_HANDLER, node, types, lower(l, alias),
			lower(l, cst_child(node, "block")));
}

static struct form *lower_with(struct lowering *l, struct cst *node)
{
	return form_flagged(form_new(l, FORM_WITH, node, lower(l, cst_child(node, "with_clause")),
				     lower_field(l, node, "body")),
			    async_flag(node));
}

static struct form *lower_each(struct lowering *l, struct cst *node)
{
	return form_flagged(form_new(l, FORM_EACH, node, lower_field(l, node, "left"),
				     lower_field(l, node, "right"), lower_field(l, node, "body"),
				     lower_field(l, node, "alternative")),
			    async_flag(node));
}

static struct form *lower_interpolation(struct lowering *l, struct cst *node)
{
	struct cst *format = cst_field(node, "format_specifier");
	struct form *value = lower_first(l, node);
	return cst_nth(format, 0)
		       ? form_with_aside(l, node, value, lower_all(l, FORM_BLOCK, format, NULL))
		       : value;
}

static struct form *lower_subscript(struct lowering *l, struct cst *node)
{
	auto_vec forms more = {0};
	for (struct cst *key = cst_nth(node, 2); key; key = cst_next_named(key->next))
		vec_push(&more, lower(l, key));
	struct form *index = form_new(l, FORM_INDEX, node, lower_first(l, node),
				      lower_field(l, node, "subscript"));
	return more.len ? form_with_aside(l, node, index, form_of_list(l, FORM_BLOCK, node, &more))
			: index;
}

static struct form *lower_slice(struct lowering *l, struct cst *node)
{
	return form_with_aside(l, node, form_none(), lower_all(l, FORM_BLOCK, node, NULL));
}

static struct form *lower_tuple(struct lowering *l, struct cst *node)
{
	return form_flagged(lower_all(l, FORM_LIST, node, NULL), FORM_TUPLE);
}

static struct form *lower_keywords(struct lowering *l, struct cst *node)
{
	return form_flagged(form_new(l, FORM_SPREAD, node, lower_first(l, node)), FORM_KEYWORDS);
}

/* Its value is evaluated only on demand, so it is left out. */
static struct form *lower_type_alias(struct lowering *l, struct cst *node)
{
	struct cst *name = cst_nth(cst_field(node, "left"), 0);
	/* The grammar also takes `type(x).y = z` for one. */
	if (!cst_is(name, "identifier generic_type"))
		return form_with_aside(l, node, form_none(), lower_wrapper(l, node));
	return form_ambient(l, node, form_type_name(l, cst_nth(name, 0) ? cst_nth(name, 0) : name));
}

static struct form *lower_member_type(struct lowering *l, struct cst *node)
{
	return form_field(l, node, lower_first(l, node), cst_text(l, cst_nth(node, 1)));
}

static const struct lower_entry entries[] = {
	{"identifier", .handler = lower_name},
	{"string", .handler = lower_string},
	{"integer float", .handler = lower_number},
	{"true false", .handler = lower_bool},
	{"none", .kind = FORM_NULL},
	{"interpolation format_expression", .handler = lower_interpolation},
	{"await", .handler = lower_await},
	{"concatenated_string", .kind = FORM_CONCAT, .fields = "*"},
	{"attribute", .kind = FORM_FIELD, .fields = "object attribute"},
	{"subscript", .handler = lower_subscript},
	{"call", .handler = lower_call},
	{"keyword_argument", .handler = lower_keyword},
	{"list_splat list_splat_pattern splat_pattern", .kind = FORM_SPREAD, .fields = "#0"},
	{"binary_operator boolean_operator", .handler = lower_binary},
	{"comparison_operator", .handler = lower_comparison},
	{"not_operator unary_operator", .handler = lower_unary},
	{"conditional_expression", .kind = FORM_IF, .fields = "#1 #0 #2"},
	{"list set pattern_list tuple_pattern list_pattern", .kind = FORM_LIST, .fields = "*"},
	{"dictionary", .handler = lower_dictionary},
	{"pair", .kind = FORM_PAIR, .fields = "key value"},
	{"list_comprehension set_comprehension dictionary_comprehension generator_expression",
	 .handler = lower_comprehension},
	{"assignment", .handler = lower_assignment},
	{"augmented_assignment", .handler = lower_assign},
	{"named_expression", .kind = FORM_ASSIGN, .fields = "name value -"},
	{"as_pattern", .handler = lower_as},
	{"import_statement import_from_statement", .handler = lower_import},
	{"function_definition lambda", .handler = lower_function},
	{"class_definition", .handler = lower_class},
	{"decorated_definition", .handler = lower_decorated},
	{"block with_clause", .kind = FORM_BLOCK, .fields = "*"},
	{"if_statement", .handler = lower_if_chain},
	{"while_statement", .kind = FORM_LOOP, .fields = "condition body - alternative"},
	{"for_statement", .handler = lower_each},
	{"match_statement", .handler = lower_match},
	{"try_statement", .handler = lower_try},
	{"assert_statement", .handler = lower_assert},
	{"exec_statement", .handler = lower_exec},
	{"return_statement", .kind = FORM_RETURN, .fields = "#0"},
	{"yield", .handler = lower_yield},
	{"raise_statement", .handler = lower_raise},
	{"break_statement", .kind = FORM_BREAK},
	{"continue_statement", .kind = FORM_CONTINUE},
	{"future_import_statement pass_statement line_continuation", .handler = lower_nothing},
	{"tuple expression_list", .handler = lower_tuple},
	{"dictionary_splat", .handler = lower_keywords},
	{"slice", .handler = lower_slice},
	{"with_statement", .handler = lower_with},
	{"except_clause", .handler = lower_except},
	{"delete_statement", .kind = FORM_DELETE, .fields = "*"},
	{"global_statement", .kind = FORM_GLOBAL, .fields = "*"},
	{"nonlocal_statement", .kind = FORM_NONLOCAL, .fields = "*"},
	{"case_pattern union_pattern", .handler = lower_alternatives},
	{"dotted_name", .handler = lower_dotted},
	{"dict_pattern", .handler = lower_mapping_pattern},
	{"class_pattern", .handler = lower_class_pattern},
	{"keyword_pattern", .handler = lower_keyword_pattern},
	{"type_alias_statement", .handler = lower_type_alias},
	{"member_type", .handler = lower_member_type},
	{"expression_statement parenthesized_expression parenthesized_list_splat else_clause "
	 "with_item "
	 "as_pattern_target type generic_type type_parameter union_type splat_type",
	 .handler = lower_wrapper},
	{0},
};

const struct grammar python_grammar = {.entries = entries, .text_parts = "string_content"};

/* What the grammar accepts and the language refuses, as the file is loaded. */
#include "agents/correctness/uses.h"

#define RULE "correctness/syntax-error"

static struct finding *report(struct inspection *in, const struct form *at, const char *subject,
			      const char *fault)
{
	return bug(in, RULE, at, subject, "%s, so this file does not load.", fault);
}

static bool starts_line(const struct inspection *in, const struct form *form, uint32_t *indent)
{
	const char *code = in->source->code;
	for (*indent = 0; *indent < form->start && strchr(" \t", code[form->start - *indent - 1]);)
		++*indent;
	return *indent == form->start || code[form->start - *indent - 1] == '\n';
}

/* By tokens: a line is deeper than the last if, and only if, that ended with a colon. */
static void check_indentation(struct inspection *in)
{
	auto_vec VEC(uint32_t) levels = {0};
	const char *code = source_text(in->source);
	int depth = 0;
	vec_push(&levels, 0);
	tokens_each (token, source_tokens(in->source)) {
		struct form line = {.line = token->line, .start = (uint32_t)(token->text - code)};
		const char *after =
			token[-1].kind == TOKEN_END ? code : token[-1].text + token[-1].len;
		uint32_t indent = 0;
		bool begins =
			!depth && !token_is(token - 1, "\\") && starts_line(in, &line, &indent) &&
			(token[-1].kind == TOKEN_END || *(after + strspn(after, " \t")) != '\\');
		depth += token_nesting(token);
		if (!begins)
			continue;
		bool opens = token_is(token - 1, ":"),
		     is_deeper = indent > levels.items[levels.len - 1];
		if (is_deeper)
			vec_push(&levels, indent);
		while (indent < levels.items[levels.len - 1])
			levels.len--;
		if (opens == is_deeper && indent == levels.items[levels.len - 1])
			continue;
		/* Tabs beside spaces are another matter. */
		if (!strstr(code, "\n\t") || !strstr(code, "\n "))
			report(in, &line, "indentation",
			       opens       ? "This line should begin an indented block"
			       : is_deeper ? "This line is indented for no block"
					   : "This line's indentation matches no outer block's");
		return;
	}
}

static void check_await(struct inspection *in, const struct form *form)
{
	const struct form *function = function_around(in, form);
	const struct region *around = scopes_around(in->scopes, form);
	if (function->kind == FORM_FUNCTION && !(function->flags & FORM_ASYNC) &&
	    form_holds(form_body(function), form) &&
	    !(around->form->flags & FORM_GENERATOR && around->kind == REGION_BLOCK))
		bug_show(report(in, form, NULL, "`await` stands in a function that is not `async`"),
			 in->source, function, "the function");
}

static void check_arguments(struct inspection *in, const struct form *call)
{
	auto_map struct map keywords = {0};
	form_each_item (argument, call) {
		const char *key = argument->kind == FORM_PAIR ? form_key(argument)->name : NULL;
		if (key && map_get(&keywords, key))
			report(in, argument, key,
			       arena_format(in->arena, "`%s` is passed twice", key));
		else if (key)
			map_put(&keywords, key, in);
		else if (keywords.entries.len && argument->kind != FORM_SPREAD &&
			 argument->kind != FORM_NONE)
			report(in, argument, NULL,
			       "An argument with no name follows one with a name");
	}
}

static void check_parameters(struct inspection *in, const struct form *function)
{
	bool has_default = false;
	form_each_item (parameter, form_parameters(function)) {
		if (has_default &&
		    !(parameter->flags & (FORM_OPTIONAL | FORM_REST | FORM_KEYWORD_ONLY)))
			report(in, parameter, "parameters",
			       "A parameter with no default follows one with a default");
		has_default |= (parameter->flags & FORM_OPTIONAL) != 0;
	}
}

/* Types and imports may share a value's name. */
static bool declares_value(const struct form *form)
{
	return form->kind == FORM_ASSIGN && form->flags & FORM_DECLARES &&
	       !(form->flags & (FORM_HOISTED | FORM_AMBIENT | FORM_EXPORT));
}

static void check_declaration(struct inspection *in, const struct form *assignment)
{
	const struct form *name = form_target(assignment);
	const struct variable *variable =
		name->kind == FORM_NAME && !(assignment->flags & FORM_EXPORT)
			? scopes_variable(in->scopes, name)
			: NULL;
	const struct form *first = variable && variable->sites ? variable->sites->form : assignment;
	if (first == assignment || !declares_value(first) ||
	    scopes_around(in->scopes, name)->kind == REGION_CLASS)
		return;
	struct finding *found = NULL;
	if (declares_value(assignment) && (form_value(first)->kind == FORM_IMPORT) ==
						  (form_value(assignment)->kind == FORM_IMPORT))
		found = report(in, assignment, name->name,
			       arena_format(in->arena, "`%s` is declared twice", name->name));
	else if (!(assignment->flags & FORM_DECLARES) && first->flags & FORM_CONSTANT &&
		 !failure_is_expected(in, assignment, NULL))
		found = bug(in, "correctness/assigned-constant", assignment, name->name,
			    "`%s` is a constant, so this line throws a `TypeError`.", name->name);
	if (found)
		bug_show(found, in->source, first, "`%s` is declared here", name->name);
}

static void visit(struct inspection *in, const struct form *form)
{
	const struct runtime *runtime = in->runtime;
	if (form->flags & FORM_AWAITED)
		check_await(in, form);
	if (form->kind == FORM_CALL && runtime->orders_arguments && !(form->flags & FORM_IMPLIED))
		check_arguments(in, form);
	else if (form->kind == FORM_FUNCTION && runtime->orders_arguments)
		check_parameters(in, form);
	else if (form->kind == FORM_ASSIGN && runtime->refuses_redeclaration)
		check_declaration(in, form);
}

static void finish(struct inspection *in)
{
	if (in->runtime->indents_blocks && in->scopes)
		check_indentation(in);
}

const struct check check_refused_code = {
	.kinds = KIND(FORM_CALL) | KIND(FORM_NAME) | KIND(FORM_FIELD) | KIND(FORM_FUNCTION) |
		 KIND(FORM_ASSIGN),
	.visit = visit,
	.visits_untouched = true,
	.finish = finish,
};

/* A test that has the same outcome whatever the program's data. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/shapes.h"
#include "base/text.h"

#define QUESTION_NAMES "is[A-Z_]* has[A-Z_]* done cancelled exists empty locked"
#define SIGN_BIT_32 0x80000000

static struct finding *report(struct inspection *in, const struct form *test, const char *outcome,
			      const char *reason)
{
	const struct form *parent = parent_of(in, test);
	if (parent->kind == FORM_NOT && parent->start == test->start)
		outcome = text_equal(outcome, "true") ? "false" : "true";
	return bug(in, "correctness/constant-condition", test, NULL, "`%s` is always %s: %s.",
		   quote(in, test), outcome, reason);
}

/* The value of a variable that is set once, or else the form itself. */
static const struct form *only_value(struct inspection *in, const struct form *form)
{
	const struct variable *variable = local_variable(in, form);
	return variable && variable->site_count == 1 &&
			       variable->sites->form->kind == FORM_ASSIGN &&
			       variable->sites->value && !variable->sites->key
		       ? variable->sites->value
		       : form;
}

static bool is_size(struct inspection *in, const struct form *form)
{
	return call_fits(pitfalls_of(in)->size_calls, form) ||
	       (form->kind == FORM_FIELD &&
		words_contain(pitfalls_of(in)->size_members, form->name));
}

static bool is_exactly(const struct form *form, int64_t number)
{
	return form->kind == FORM_NUMBER && !(form->flags & FORM_INEXACT) && form->number == number;
}

static bool masks_sign(struct inspection *in, const struct form *form)
{
	const struct variable *variable = local_variable(in, form_left(form));
	const struct form *type = variable ? form_annotation(variable->sites->form) : form_none();
	return is_operation(form, "&") && is_exactly(form_right(form), SIGN_BIT_32) &&
	       exists(type) && words_contain(pitfalls_of(in)->signed_32_type, type->name) &&
	       !strchr("lL", in->source->code[form_right(form)->end - 1]);
}

static bool is_joined_text(const struct form *form)
{
	return form->kind == FORM_CONCAT ||
	       (is_operation(form, "+") &&
		(form_left(form)->kind == FORM_TEXT || form_right(form)->kind == FORM_TEXT ||
		 is_joined_text(form_left(form))));
}

static void check_comparison(struct inspection *in, const struct form *test)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	const struct form *left = form_left(test), *right = form_right(test),
			  *value = only_value(in, null_tested(in, test));
	bool is_equality = is_operation(test, "==");
	if (is_operation(test, "<") && is_size(in, left) && is_exactly(right, 0) &&
	    parent_of(in, test)->kind != FORM_OR)
		report(in, test, "false", "a length is never negative");
	else if (is_operation(test, ">=") && is_size(in, left) && is_exactly(right, 0))
		report(in, test, "true", "a length is never negative");
	else if (is_operation(test, ">") && is_exactly(right, 0) && masks_sign(in, left))
		bug_suggest(in,
			    report(in, test, "false",
				   "that bit is the sign, so the result is negative or zero"),
			    right->start - 2, right->start - 1, "!=");
	else if (is_joined_text(null_tested(in, test)))
		report(in, test, "false", "the text is joined first, and is never null");
	else if (is_equality && test->flags & FORM_STRICT && right->kind == FORM_BOOL &&
		 right->number && call_fits(pitfalls->position_calls, left))
		report(in, test, "false", "a position is a number, and never `true`");
	else if (call_fits(pitfalls->boolean_calls, value))
		bug_show(report(in, test, "false",
				arena_format(in->arena, "`%s` gives true or false",
					     form_last_name(value))),
			 in->source, value, "the value");
	else if (is_equality && pitfalls->type_names && call_fits("typeof", left) &&
		 right->kind == FORM_TEXT && !words_contain(pitfalls->type_names, right->name))
		report(in, test, "false", "`typeof` never gives that");
	else if (is_equality && pitfalls->type_names && call_fits("typeof", left) &&
		 right->kind == FORM_NULL)
		report(in, test, "false", "`typeof` gives text");
	else if (is_equality && pitfalls->type_names && right->kind == FORM_NAME &&
		 right->name == NAME("NaN"))
		report(in, test, "false", "NaN equals nothing");
	else if (is_equality && pitfalls->compares_collections_by_identity &&
		 test->flags & FORM_STRICT && !(right->flags & FORM_TUPLE) &&
		 (right->kind == FORM_LIST || right->kind == FORM_MAP))
		report(in, test, "false", "a new object is identical to no other");
	else if (is_equality && pitfalls->compares_text_by_identity && right->kind == FORM_TEXT &&
		 in->source->code[right->start] == '"')
		report(in, test, "false",
		       "for text made at run time, since `==` compares references");
	else if (left->kind == FORM_NOT && in->source->code[test->start] == '!' &&
		 (is_operation(test, "in instanceof")
			  ? pitfalls->type_names != NULL
			  : is_equality && test->flags & FORM_STRICT &&
				    (right->kind == FORM_TEXT || right->kind == FORM_NUMBER)))
		report(in, test, "false", "`!` applies first, and gives true or false");
}

/* `x == 1`, or with `negated`, `x != 1`. */
static const struct form *equality(const struct form *form, bool negated)
{
	if (negated != (form->kind == FORM_NOT))
		return form_none();
	form = negated ? form_value(form) : form;
	return is_operation(form, "==") && (form_right(form)->kind == FORM_TEXT ||
					    form_right(form)->kind == FORM_NUMBER)
		       ? form
		       : form_none();
}

static bool is_named_constant(const struct form *form)
{
	const char *name = is_location(form) ? form_last_name(form) : NULL,
		   *owner = form_last_name(form_object(form));
	return name && isupper((unsigned char)*name) &&
	       (!strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ||
		name_fits("Err[A-Z]* Status[A-Z]* Method[A-Z]*", name) ||
		name_fits("[A-Z]*", owner));
}

struct comparison {
	const struct form *subject, *constant;
};

/* `x == NAME` or `x.equals("a")`, or with `negated` their opposites. */
static struct comparison comparison_in(const struct form *form, bool negated)
{
	struct comparison none = {form_none(), form_none()}, found = none;
	if (negated != (form->kind == FORM_NOT))
		return none;
	form = negated ? form_value(form) : form;
	if (is_operation(form, "==") && is_named_constant(form_right(form)))
		return (struct comparison){form_left(form), form_right(form)};
	if (call_fits("*.equals:1", form))
		found = (struct comparison){form_object(form_callee(form)), form->kids[1]};
	if (found.subject->kind == FORM_TEXT || is_named_constant(found.subject))
		found = (struct comparison){found.constant, found.subject};
	return found.constant->kind == FORM_TEXT || is_named_constant(found.constant) ? found
										      : none;
}

static bool excludes_each_other(struct inspection *in, const struct form *test)
{
	struct comparison a = comparison_in(form_left(test), test->kind == FORM_OR),
			  b = comparison_in(form_right(test), test->kind == FORM_OR);
	return exists(a.subject) && same_code(in, a.subject, b.subject) &&
	       !is_named_constant(a.subject) && a.constant->kind == b.constant->kind &&
	       same_code(in, form_object(a.constant), form_object(b.constant)) &&
	       a.constant->name != b.constant->name &&
	       (!may_vary(in, a.subject) || call_fits("*.get[A-Z]*:0", a.subject));
}

static void check_logic(struct inspection *in, const struct form *test)
{
	bool is_or = test->kind == FORM_OR;
	const struct form *left = form_left(test), *right = form_right(test);
	const struct form *a = equality(left, is_or), *b = equality(right, is_or);
	if ((exists(a) && exists(b) && same_code(in, form_left(a), form_left(b)) &&
	     !may_vary(in, form_left(a)) && form_right(a)->kind == form_right(b)->kind &&
	     form_right(a)->name != form_right(b)->name) ||
	    excludes_each_other(in, test))
		report(in, test, is_or ? "true" : "false", "nothing equals both values");
	else if (is_or && exists(equality(left, false)) && right->kind == form_right(left)->kind &&
		 is_condition(in->scopes, test) &&
		 (right->kind == FORM_TEXT ? *right->name : right->number))
		report(in, test, "true",
		       arena_format(in->arena, "`%s` stands alone, and is compared with nothing",
				    quote(in, right)));
}

static bool is_called(struct inspection *in, const struct form *form, const void *callee)
{
	return form->kind == FORM_CALL && same_code(in, form_callee(form), callee);
}

/* Where a missing method cannot be asked for: one of the language's own, or one that the file calls
 * on the same object. */
static bool is_library_question(struct inspection *in, const struct form *field)
{
	if (field->kind != FORM_FIELD || in->runtime->missing_field_is_empty ||
	    scopes_receiver(in->scopes, form_object(field)))
		return false;
	return (name_fits("is[a-z]*", field->name) &&
		words_contain(in->runtime->core_types[0].members, field->name)) ||
	       (name_fits(QUESTION_NAMES, field->name) &&
		source_size(in->source) <= MAX_SEARCHED_BYTES &&
		exists(find_form(in, source_form(in->source), is_called, field)));
}

static void check_uncalled(struct inspection *in, const struct form *form)
{
	if (!pitfalls_of(in)->reads_call_nothing || !is_condition(in->scopes, form))
		return;
	struct symbol symbol = symbol_of(in->source, form);
	if (symbol.kind == SYMBOL_FUNCTION
		    ? form_decorators(symbol.form)->count || symbol.form->flags & FORM_ACCESSOR ||
			      (symbol.variable && symbol.variable->site_count != 1)
		    : symbol.kind != SYMBOL_UNKNOWN || !is_library_question(in, form))
		return;
	/* Asking whether a function is there before calling it is no slip. */
	const struct form *choice = form;
	while (is_condition(in->scopes, choice))
		choice = parent_of(in, choice);
	if (exists(find_form(in, function_around(in, form), is_called, form)) &&
	    (choice->kind != FORM_IF || exists(find_form(in, choice, is_called, form)) ||
	     parent_of(in, form)->kind == FORM_NOT))
		return;
	if (choice->flags & FORM_IMPLIED || exists(find_code(in, form_then(choice), form)))
		return;
	struct finding *found = report(in, form, "true", "it is a function, and is not called");
	bug_show(found, symbol.source, symbol.form, "it is defined here");
}

static bool is_empty(const struct form *form)
{
	return !exists(form) || form->kind == FORM_NULL ||
	       (form->kind == FORM_TEXT && !*form->name);
}

static bool is_passed_by_reference(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, form, name) &&
	       (form->flags & FORM_BY_REFERENCE ||
		(in->does->copies_collections && parent_of(in, form)->kind == FORM_CALL));
}

/* A variable that starts empty, and is set only where it must already be set. */
static void check_never_set(struct inspection *in, const struct form *choice,
			    const struct form *test)
{
	if (test->kind == FORM_AND) {
		check_never_set(in, choice, form_left(test));
		check_never_set(in, choice, form_right(test));
	}
	const struct form *compared = form_value(test);
	bool is_comparison = test->kind == FORM_NOT && is_operation(compared, "==") &&
			     is_empty(form_right(compared));
	const struct form *name = is_comparison ? form_left(compared) : test;
	const struct variable *variable = local_variable(in, name);
	if (!variable || variable->site_count < 2)
		return;
	const struct form *start = variable->sites->form, *value = form_value(start);
	if (start->kind != FORM_ASSIGN || !is_empty(value) ||
	    (is_comparison && exists(value) && value->kind != form_right(compared)->kind))
		return;
	for (const struct binding_site *site = variable->sites->next; site; site = site->next)
		if (!is_within(site->form, form_then(choice)) ||
		    (site->value && is_empty(site->value)))
			return;
	if (!exists(find_form(in, function_around(in, name), is_passed_by_reference, name)))
		bug_show(bug(in, "correctness/constant-condition", test, NULL,
			     "`%s` is always false: `%s` starts empty, and only this branch sets "
			     "it.",
			     quote(in, test), name->name),
			 in->source, start, "it starts empty");
}

static bool is_cut_short(struct inspection *in, const struct form *choice)
{
	const char *after = in->source->code + form_condition(choice)->end;
	return !(choice->flags & FORM_IMPLIED) && !exists(form_else(choice)) &&
	       !statement_count(form_then(choice)) && text_starts_with(after, ");") &&
	       text_starts_with(in->source->code + choice->start, "if") &&
	       in->source->code + choice->end == after + strlen(");");
}

/* `except A or B` */
static void check_handler(struct inspection *in, const struct form *handler)
{
	form_each_item (type, form_type(handler))
		if (type->kind == FORM_OR && in->does->assignment_declares &&
		    isupper((unsigned char)in->source->code[type->start]))
			bug(in, "correctness/constant-condition", type, NULL,
			    "`%s` is always `%s`, so `%s` is not caught.", quote(in, type),
			    quote(in, form_left(type)), quote(in, form_right(type)));
}

static void check_branch(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice);
	if (test->kind == FORM_ASSIGN && !(test->flags & FORM_COMPOUND) &&
	    is_literal(form_value(test)))
		bug(in, "correctness/constant-condition", test, NULL,
		    "`%s` assigns and does not compare, so the outcome is always the same.",
		    quote(in, test));
	else if (choice->flags & FORM_IMPLIED && test->flags & FORM_TUPLE && test->count)
		report(in, test, "true", "it is a tuple");
	else if (is_cut_short(in, choice))
		bug(in, "correctness/constant-condition", test, NULL,
		    "A `;` ends this `if`, so what follows runs whatever `%s` gives.",
		    quote(in, test));
	else
		check_never_set(in, choice, test);
}

static void visit(struct inspection *in, const struct form *form)
{
	if (source_is_named_for_tests(in->source) && form->kind != FORM_IF)
		return;
	if (form->kind == FORM_BINARY)
		check_comparison(in, form);
	else if (form->kind == FORM_AND || form->kind == FORM_OR)
		check_logic(in, form);
	else if (form->kind == FORM_IF)
		check_branch(in, form);
	else if (form->kind == FORM_HANDLER)
		check_handler(in, form);
	else
		check_uncalled(in, form);
}

const struct check check_constant_condition = {
	.kinds = KIND(FORM_BINARY) | KIND(FORM_AND) | KIND(FORM_OR) | KIND(FORM_IF) |
		 KIND(FORM_HANDLER) | KIND(FORM_NAME) | KIND(FORM_FIELD),
	.visit = visit};

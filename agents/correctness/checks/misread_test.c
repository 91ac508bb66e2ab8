/* A test that reads as one question, and asks another. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/constant-condition"
#define LOWERING_CALLS "*.lower:0 *.toLowerCase *.ToLower *.downcase:0 strtolower:1"
#define RAISING_CALLS "*.upper:0 *.toUpperCase *.ToUpper *.upcase:0 strtoupper:1"

/* The numbers that pass `x < 3` or its like: those below or above a bound. */
static bool is_bound(const struct form *test, const char *operators)
{
	return is_operation(test, operators) && form_right(test)->kind == FORM_NUMBER &&
	       !(form_right(test)->flags & FORM_INEXACT);
}

/* `x < 0 && x > 9`, and `x > 0 || x < 9`. */
static void check_range(struct inspection *in, const struct form *test)
{
	const struct form *below = form_left(test), *above = form_right(test);
	if (is_bound(above, "< <=")) {
		above = form_left(test);
		below = form_right(test);
	}
	if (!is_bound(below, "< <=") || !is_bound(above, "> >=") ||
	    !same_code(in, form_left(below), form_left(above)) || may_vary(in, form_left(below)))
		return;
	int64_t most = form_right(below)->number, least = form_right(above)->number;
	if (test->kind == FORM_AND ? most < least : most > least)
		bug(in, RULE, test, NULL, "`%s` is always %s: %s.", quote(in, test),
		    test->kind == FORM_AND ? "false" : "true",
		    test->kind == FORM_AND ? "no number is in both ranges"
					   : "every number is in one of the ranges");
}

static bool starts_with_text(const struct form *form)
{
	return is_operation(form, "+") &&
	       ((form_left(form)->kind == FORM_TEXT && *form_left(form)->name) ||
		starts_with_text(form_left(form)));
}

/* `"Name: " + name || "none"` */
static void check_default(struct inspection *in, const struct form *choice)
{
	const struct form *test =
		choice->kind == FORM_IF ? form_condition(choice) : form_left(choice);
	if (starts_with_text(test) && !in->does->plus_only_adds)
		bug(in, RULE, test, NULL,
		    "`%s` is always true: the text is joined first, so the alternative is never "
		    "used.",
		    quote(in, test));
}

static void check_call(struct inspection *in, const struct form *call)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	const struct form *argument = call->count == 2 ? call->kids[1] : form_none();
	/* `!a.indexOf(b)` is a way to ask whether it comes first. */
	if (call_fits(pitfalls->index_calls, call) && is_condition(in->scopes, call) &&
	    parent_of(in, call)->kind != FORM_NOT && in->source->code[call->start - 1] != '~')
		bug(in, RULE, call, NULL,
		    "`%s` gives -1 when it finds nothing, so this test then passes too.",
		    form_last_name(call));
	if (pitfalls->type_names && call_fits("*.filter:1 *.map:1", call) &&
	    argument->kind == FORM_FUNCTION && is_condition(in->scopes, call) &&
	    !(form_callee(call)->flags & FORM_OPTIONAL) && !form_mentions(in, call, "await") &&
	    !memchr(in->source->code + call->start, '?', form_callee(call)->end - call->start))
		bug(in, RULE, call, NULL, "`%s` gives a list, which is true even when it is empty.",
		    form_last_name(call));
	const struct form *answer =
		argument->flags & FORM_YIELDS ? form_body(argument) : form_none();
	if (pitfalls->type_names &&
	    call_fits("*.filter:1 *.find:1 *.findIndex:1 *.some:1 *.every:1", call) &&
	    answer->kind == FORM_ASSIGN && !(answer->flags & FORM_COMPOUND) &&
	    !is_statement(in, call))
		bug(in, RULE, answer, NULL,
		    "`%s` assigns and does not compare, so it changes the items.",
		    quote(in, answer));
	/* `count($a > 0)` */
	if (call_fits(pitfalls->size_calls, call) && is_bound(argument, "> >= < =="))
		bug(in, RULE, call, NULL,
		    "The bracket closes too late, so `%s` measures the comparison and not `%s`.",
		    form_last_name(call), quote(in, form_left(argument)));
}

static bool has_letter(const char *text, int (*is_of_case)(int))
{
	while (*text && !is_of_case((unsigned char)*text))
		text++;
	return *text;
}

/* `name.lower() == "GET"`, and `flags & 2 == 1`. */
static void check_equality(struct inspection *in, const struct form *test, const struct form *left,
			   const struct form *right)
{
	bool lowers = call_fits(LOWERING_CALLS, left);
	if (right->kind == FORM_TEXT && !(right->flags & FORM_INEXACT) &&
	    !strchr(right->name, '\\') && (lowers || call_fits(RAISING_CALLS, left)) &&
	    has_letter(right->name, lowers ? isupper : islower))
		bug(in, RULE, test, NULL, "`%s` gives no %s letters, so it never matches `%s`.",
		    form_last_name(left), lowers ? "capital" : "small", quote(in, right));
	const struct form *mask = form_right(left);
	if (is_operation(left, "&") && mask->kind == FORM_NUMBER && right->kind == FORM_NUMBER &&
	    !((mask->flags | right->flags) & FORM_INEXACT) && right->number & ~mask->number)
		bug(in, RULE, test, NULL,
		    "`%s` never equals `%s`, which has a bit outside the mask.", quote(in, left),
		    quote(in, right));
}

static void visit(struct inspection *in, const struct form *form)
{
	if (source_is_named_for_tests(in->source))
		return;
	if (form->kind == FORM_CALL)
		check_call(in, form);
	if (is_operation(form, "=="))
		check_equality(in, form, form_left(form), form_right(form));
	if (call_fits("*.equals:1 *.contains:1 *.includes:1 *.startsWith:1 *.startswith:1", form))
		check_equality(in, form, form_object(form_callee(form)), form->kids[1]);
	if (form->kind == FORM_AND || form->kind == FORM_OR)
		check_range(in, form);
	if (form->kind == FORM_OR || form->kind == FORM_IF)
		check_default(in, form);
}

const struct check check_misread_test = {.kinds = KIND(FORM_CALL) | KIND(FORM_AND) | KIND(FORM_OR) |
						  KIND(FORM_IF) | KIND(FORM_BINARY),
					 .visit = visit};

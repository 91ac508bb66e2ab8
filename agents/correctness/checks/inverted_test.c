/* `if (a == null) list.add(a)`: the one thing that a branch does is with the value that it lacks.
 */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"

#define RULE "correctness/null-use"
#define STORING_CALLS "*.set[A-Z_]* *.Set[A-Z]* *.add* *.put* *.append *.push *.extend *.update"

static bool is_computed_with(struct inspection *in, const struct form *form, const void *place)
{
	return is_operation(form, "< > <= >= - * /") &&
	       (same_code(in, form_left(form), place) || same_code(in, form_right(form), place));
}

static bool stores(struct inspection *in, const struct form *statement, const struct form *place)
{
	if (statement->kind == FORM_ASSIGN)
		return same_code(in, form_value(statement), place) &&
		       exists(form_object(form_target(statement)));
	return call_fits(STORING_CALLS, statement) && statement->count > 1 &&
	       same_code(in, statement->kids[statement->count - 1], place);
}

static bool is_set_elsewhere(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *assignment = context;
	return form != assignment && form->kind == FORM_ASSIGN && exists(form_value(form)) &&
	       form_value(form)->kind != FORM_NULL &&
	       form_last_name(form_target(form)) == form_last_name(form_target(assignment));
}

/* `if (a != null) a = new A()`, where nothing else gives the field a value. */
static void check_creation(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice), *place = presence_tested(in, test),
			  *first = first_statement(form_then(choice));
	if (!is_location(place) || first->kind != FORM_ASSIGN || exists(form_else(choice)) ||
	    !same_code(in, form_target(first), place) || form_value(first)->kind != FORM_CALL ||
	    exists(find_code(in, form_value(first), place)) ||
	    (place->kind != FORM_NAME && !scopes_receiver(in->scopes, form_object(place))))
		return;
	struct symbol field = symbol_of(in->source, place);
	if (field.kind != SYMBOL_VARIABLE || field.source != in->source ||
	    source_size(in->source) > MAX_SEARCHED_BYTES || local_variable(in, place) ||
	    field.form->kind != FORM_ASSIGN || field.form == first ||
	    exists(find_form(in, source_form(in->source), is_set_elsewhere, first)) ||
	    source_is_test(in->source))
		return;
	bug_show(bug(in, "correctness/constant-condition", test, NULL,
		     "`%s` starts as %s, and this file sets it only when it is already set.",
		     quote(in, place), pitfalls_of(in)->null),
		 in->source, field.form, "it starts here");
}

/* `if (!first) first = false` */
static void check_flag(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice),
			  *first = first_statement(form_then(choice)),
			  *flag = test->kind == FORM_NOT ? form_value(test) : test,
			  *value = form_value(first);
	if (in->does->enforces_declared_types && first->kind == FORM_ASSIGN &&
	    !(first->flags & (FORM_DECLARES | FORM_COMPOUND)) && is_location(flag) &&
	    same_code(in, form_target(first), flag) && value->kind == FORM_BOOL &&
	    !value->number == (test->kind == FORM_NOT) && !source_is_test(in->source))
		bug(in, "correctness/constant-condition", test, NULL,
		    "This branch gives `%s` the value that it already has, so the test seems to be "
		    "the wrong way round.",
		    quote(in, flag));
}

/* What `a == ""`, `len(a) == 0` or `isEmpty(a)` asks about. */
static const struct form *empty_tested(struct inspection *in, const struct form *test)
{
	const struct form *left = form_left(test), *right = form_right(test);
	if (call_fits("*.isEmpty:0 *.isBlank:0 *.empty?:0", test))
		return form_object(form_callee(test));
	if (call_fits("*Utils.isEmpty:1 *Utils.isBlank:1 *.isNullOrEmpty:1", test))
		return test->kids[1];
	if (!is_operation(test, "=="))
		return form_none();
	if (right->kind == FORM_TEXT && !*right->name)
		return left;
	return right->kind == FORM_NUMBER && !right->number && !(right->flags & FORM_INEXACT) &&
			       call_fits(pitfalls_of(in)->size_calls, left)
		       ? (left->count > 1 ? left->kids[1] : form_object(form_callee(left)))
		       : form_none();
}

static void check_empty(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice), *place = empty_tested(in, test),
			  *branch = form_then(choice), *first = first_statement(branch),
			  *loop = last_statement(branch);
	if (!is_location(place) || statement_count(branch) > 1 + (loop->kind == FORM_EACH) ||
	    changes(in, branch, place) || has_comment(in, choice->start, choice->end))
		return;
	bool is_stored = statement_count(branch) == 1 && !exists(form_else(choice)) &&
			 form_else(parent_of(in, choice)) != choice && stores(in, first, place) &&
			 !call_fits("*.add* *.append *.push", first);
	bool is_looped = same_code(in, form_collection(loop), place) &&
			 (first == loop || first->start >= loop->start);
	if ((is_stored || is_looped) && !source_is_test(in->source))
		bug(in, "correctness/constant-condition", test, NULL,
		    "This uses `%s` only when it is empty, so the test seems to be the wrong way "
		    "round.",
		    quote(in, place));
}

/* `a or a.b`, where `and` was meant. `a or a.size == 0` asks about an empty one. */
static void check_alternative(struct inspection *in, const struct form *either)
{
	const struct form *test = form_left(either);
	test = test->kind == FORM_AND ? form_right(test) : test;
	const struct form *place = exists(presence_tested(in, test)) ? presence_tested(in, test)
								     : test,
			  *use = is_location(place) ? sure_use(in, form_right(either), place)
						    : form_none();
	const struct form *user = parent_of(in, use);
	if (!exists(use) || either->flags & FORM_STRICT ||
	    (place == test && is_operation(user, "==") && is_literal(form_right(user)) &&
	     form_right(user)->kind != FORM_TEXT) ||
	    bugs_have(in->bugs, RULE, use->line) || source_is_test(in->source))
		return;
	struct finding *found = bug(
		in, RULE, use, NULL,
		"This uses `%s` only after its test has failed, so both parts seem meant to hold.",
		quote(in, place));
	found->severity = SEVERITY_MEDIUM;
}

static void visit(struct inspection *in, const struct form *choice)
{
	if (choice->kind == FORM_OR) {
		check_alternative(in, choice);
		return;
	}
	check_flag(in, choice);
	check_empty(in, choice);
	check_creation(in, choice);
	const struct form *test = form_condition(choice), *place = null_tested(in, test),
			  *branch = form_then(choice), *first = first_statement(branch);
	if (!is_location(place) || !exists(first) || first->kind >= FORM_IF ||
	    changes(in, first, place))
		return;
	/* With another branch, null may be one of the values that are stored. */
	bool is_stored = statement_count(branch) == 1 && !exists(form_else(choice)) &&
			 form_else(parent_of(in, choice)) != choice && stores(in, first, place);
	if ((!is_stored && !exists(find_form(in, first, is_computed_with, place))) ||
	    has_comment(in, choice->start, first->end) || bugs_have(in->bugs, RULE, first->line) ||
	    source_is_test(in->source))
		return;
	struct finding *found = bug(
		in, RULE, first, NULL,
		"This uses `%s` only when it is %s, so the test seems to be the wrong way round.",
		quote(in, place), pitfalls_of(in)->null);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, test, "the test");
}

const struct check check_inverted_test = {.kinds = KIND(FORM_IF) | KIND(FORM_OR), .visit = visit};

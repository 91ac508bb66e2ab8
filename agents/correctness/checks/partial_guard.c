/* A test for null that covers some uses of a value, and not the next. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"

#define RULE "correctness/null-use"

struct guard {
	const struct form *choice, *test, *place;
	bool only_false; /* it may be another false value */
};

static bool fails(struct inspection *in, const struct form *form, const void *context)
{
	const struct guard *guard = context;
	return needs_object(in, form, guard->place) &&
	       !(guard->only_false && (form->kind == FORM_INDEX ||
				       name_fits(pitfalls_of(in)->false_members, form->name)));
}

/* A test around this one has already asked, so this one is idle. */
static bool is_settled(struct inspection *in, const struct guard *guard)
{
	for (const struct form *form = guard->choice; exists(form) && form->kind != FORM_FUNCTION;
	     form = parent_of(in, form)) {
		const struct form *outer = parent_of(in, form), *test = form_condition(outer),
				  *asked = form == form_then(outer)   ? presence_tested(in, test)
					   : form == form_else(outer) ? null_tested(in, test)
								      : form_none();
		if (same_code(in, asked, guard->place) && !changes(in, form, guard->place))
			return true;
	}
	return false;
}

static void report(struct inspection *in, const struct guard *guard, const struct form *use,
		   const char *why)
{
	if (!exists(use) || is_settled(in, guard) || failure_is_expected(in, use, NULL) ||
	    bugs_have(in->bugs, RULE, use->line) || source_is_test(in->source))
		return;
	struct finding *found = bug(
		in, RULE, use, NULL, "`%s` may be %s %s, and this line then %s.",
		quote(in, guard->place), pitfalls_of(in)->null, why, pitfalls_of(in)->on_null_use);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, guard->test, "the test");
}

/* Many tests are idle. One is not where the last value is null by design. */
static bool is_needed(struct inspection *in, const struct guard *guard)
{
	const struct variable *variable = local_variable(in, guard->place);
	const struct form *last = form_none();
	for (const struct binding_site *site = variable ? variable->sites : NULL; site;
	     site = site->next) {
		if (site->form->start > guard->test->start)
			continue;
		if (form_value(site->form)->kind == FORM_NULL)
			return true;
		last = site->form;
	}
	return form_default(last)->kind == FORM_NULL || is_declared_nullable(last) ||
	       (form_target(last)->kind == FORM_NAME && may_give_null(in, form_value(last)));
}

/* With null, the whole condition has this outcome. */
static void check_guard(struct inspection *in, struct guard *guard, bool outcome)
{
	const struct form *choice = guard->choice, *place = guard->place,
			  *branch = outcome ? form_then(choice) : form_else(choice);
	if (!is_location(place) || changes(in, form_condition(choice), place))
		return;
	const struct form *use =
		find_sure_from(in, first_statement(branch), branch, place, fails, guard);
	if (exists(use)) {
		/* Where any object may be false, an empty one has its members. */
		if ((!guard->only_false || pitfalls_of(in)->false_members) &&
		    (outcome || is_needed(in, guard)))
			report(in, guard, use, "in this branch");
		return;
	}
	if (!is_statement(in, choice) || choice->flags & FORM_IMPLIED ||
	    !local_variable(in, place) || exists(find_code(in, branch, place)) ||
	    may_leave(in, branch))
		return;
	use = find_sure_from(in, statement_after(in, choice), form_none(), place, fails, guard);
	if (exists(use) && is_needed(in, guard))
		report(in, guard, use, "after its test");
}

/* `outcome` is that of the whole condition, and `wanted` what this part needs to decide it. */
static void check_part(struct inspection *in, const struct form *choice, const struct form *part,
		       bool wanted, bool outcome)
{
	struct guard guard = {choice, part, wanted ? null_tested(in, part) : part, !wanted};
	if (part->kind == FORM_NOT) {
		check_part(in, choice, form_value(part), !wanted, outcome);
	} else if (part->kind == (wanted ? FORM_OR : FORM_AND) && !(part->flags & FORM_STRICT)) {
		check_part(in, choice, form_left(part), wanted, outcome);
		check_part(in, choice, form_right(part), wanted, outcome);
	} else if (wanted || !in->scopes->rules->is_compiled) {
		check_guard(in, &guard, outcome);
	}
}

/* `a != null || b` passes with null too, as `a == null && b` may fail with it. */
static void check_loose(struct inspection *in, const struct form *choice, const struct form *test,
			const struct form *other)
{
	bool outcome = form_condition(choice)->kind == FORM_OR;
	struct guard guard = {choice, test, (outcome ? presence_tested : null_tested)(in, test),
			      false};
	if (exists(guard.place) && !exists(find_code(in, other, place_root(guard.place))))
		check_guard(in, &guard, outcome);
}

static void visit(struct inspection *in, const struct form *choice)
{
	check_part(in, choice, form_condition(choice), true, true);
	check_part(in, choice, form_condition(choice), false, false);
	const struct form *test = form_condition(choice);
	if (test->kind == FORM_AND || test->kind == FORM_OR) {
		check_loose(in, choice, form_left(test), form_right(test));
		check_loose(in, choice, form_right(test), form_left(test));
	}
}

const struct check check_partial_guard = {.kinds = KIND(FORM_IF), .visit = visit};

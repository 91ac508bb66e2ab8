/* A test for null that comes just after the use which it was to guard. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"

#define MAX_STATEMENTS_BETWEEN 3

static void report(struct inspection *in, const struct form *use, const struct form *test)
{
	/* A test for empty text too has a purpose wherever it stands. */
	if (!exists(use) || name_has_word(quote(in, test), "or") || source_is_test(in->source) ||
	    bugs_have(in->bugs, "correctness/null-use", use->line))
		return;
	struct finding *found = bug(
		in, "correctness/null-use", use, NULL,
		"When `%s` is %s, this line %s. The test for that comes too late.",
		quote(in, form_object(use)), pitfalls_of(in)->null, pitfalls_of(in)->on_null_use);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, test, "the test");
}

/* `a.b && a != null` */
static void check_condition(struct inspection *in, const struct form *both)
{
	const struct form *test = form_right(both),
			  *place = (both->kind == FORM_AND ? presence_tested : null_tested)(in,
											    test);
	if (is_location(place))
		report(in, sure_use(in, form_left(both), place), test);
}

/* `a.b(); if (a == null) return`, of what a call has just given. */
static void check_statements(struct inspection *in, const struct form *block, uint32_t at)
{
	const struct form *test = form_condition(block->kids[at]), *place = null_tested(in, test),
			  *use = form_none();
	if (block->kids[at]->kind != FORM_IF || !local_variable(in, place))
		return;
	for (uint32_t i = at; i-- && at - i <= MAX_STATEMENTS_BETWEEN + 1;) {
		const struct form *earlier = last_statement(block->kids[i]);
		if (changes(in, block->kids[i], place)) {
			if (earlier->kind == FORM_ASSIGN &&
			    form_value(earlier)->kind == FORM_CALL &&
			    !(form_value(earlier)->flags & FORM_NEW) &&
			    !call_fits(pitfalls_of(in)->keyed_calls, form_value(earlier)))
				report(in, use, test);
			return;
		}
		const struct form *found = sure_use(in, earlier, place);
		use = exists(found) ? found : use;
	}
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind != FORM_BLOCK)
		check_condition(in, form);
	for (uint32_t i = 1; form->kind == FORM_BLOCK && i < form->count; i++)
		check_statements(in, form, i);
}

const struct check check_late_test = {.kinds = KIND(FORM_AND) | KIND(FORM_OR) | KIND(FORM_BLOCK),
				      .visit = visit};

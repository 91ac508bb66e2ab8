/* An inner loop that tests or steps the counter of the loop around it. */
#include "agents/correctness/shapes.h"

static const struct form *counter_of(const struct form *loop)
{
	const struct form *target = form_target(last_statement(form_step(loop)));
	return target->kind == FORM_NAME ? target : form_none();
}

static void visit(struct inspection *in, const struct form *loop)
{
	const struct form *test = form_condition(loop), *tested = form_left(test),
			  *stepped = counter_of(loop);
	if (!exists(stepped) || !is_operation(test, "< <= > >=") || !local_variable(in, tested) ||
	    same_code(in, form_right(test), stepped) || changes(in, loop, tested))
		return;
	for (const struct form *outer = parent_of(in, loop); exists(outer);
	     outer = parent_of(in, outer)) {
		bool tests_outer = same_code(in, counter_of(outer), tested);
		if (!tests_outer && !same_code(in, counter_of(outer), stepped))
			continue;
		struct finding *found =
			bug(in, "correctness/unedited-copy", test, NULL,
			    "This loop tests `%s` but steps `%s`, so its steps do not end it.",
			    tested->name, stepped->name);
		bug_show(found, in->source, outer, "the outer loop");
		bug_suggest_name(in, found, tests_outer ? tested : stepped,
				 (tests_outer ? stepped : tested)->name);
		return;
	}
}

const struct check check_loop_counter = {.kinds = KIND(FORM_LOOP), .visit = visit};

/* A search whose loop gives up after the first item, since its last `return` stands inside it. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

static bool goes_round(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_CONTINUE || form->kind == FORM_GOTO;
}

static bool gives_up(const struct form *leave)
{
	return leave->kind == FORM_THROW ||
	       (leave->kind == FORM_RETURN && !(leave->flags & FORM_YIELDS) &&
		(form_value(leave)->kind == FORM_NULL || form_value(leave)->kind == FORM_BOOL));
}

static void visit(struct inspection *in, const struct form *loop)
{
	const struct form *body = form_body(loop), *last = last_statement(body),
			  *choice = last->kind == FORM_IF ? last : form_none(), *leave = last;
	if (exists(choice))
		leave = last_statement(form_else(choice));
	else if (body->kind == FORM_BLOCK && body->count > 1)
		choice = last_statement(body->kids[body->count - 2]);
	const struct form *found = last_statement(form_then(choice));
	if (!gives_up(leave) || found->kind != FORM_RETURN || found->flags & FORM_YIELDS ||
	    !exists(find_code(in, form_condition(choice), last_of(form_target(loop)))) ||
	    exists(find_form(in, body, goes_round, NULL)) ||
	    has_comment(in, loop->start, loop->end) || source_is_test(in->source))
		return;
	bug_show(bug(in, "correctness/constant-condition", leave, NULL,
		     "The loop leaves here in its first round, so it never tests the other items."),
		 in->source, choice, "the test");
}

const struct check check_single_round = {.kinds = KIND(FORM_EACH), .visit = visit};

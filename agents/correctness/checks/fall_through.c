/* A case that runs on into the next, in a switch whose other cases do not. */
#include "agents/correctness/shapes.h"

#define MIN_CLOSED_CASES 2

static bool is_jump(const struct form *form)
{
	return form->kind >= FORM_RETURN && form->kind <= FORM_GOTO;
}

/* Only a plain statement surely goes on. */
static bool falls(struct inspection *in, const struct form *clause, const struct form *next)
{
	const struct form *last = last_statement(form_body(clause));
	const char *name = form_last_name(last);
	return clause->flags & FORM_FALLS &&
	       (last->kind == FORM_CALL || last->kind == FORM_ASSIGN) &&
	       !(name && name_has_word(name, "exit die throw fail abort error redirect")) &&
	       !has_comment(in, last->end, next->start);
}

/* Whether a case that ends with a jump ends with the like of this statement before that. */
static bool has_closed_twin(struct inspection *in, const struct form *choice,
			    const struct form *last)
{
	const struct form *subject = place_root(last->kind == FORM_CALL ? last : form_target(last));
	form_each_item (clause, choice) {
		const struct form *first = first_statement(form_body(clause));
		if (last_statement(form_body(clause))->kind == FORM_BREAK &&
		    first->kind == last->kind &&
		    same_code(in, subject,
			      place_root(first->kind == FORM_CALL ? first : form_target(first))))
			return true;
	}
	return false;
}

/* Its last act is to set what the next case sets anew, without a look at it. */
static bool is_overwritten(struct inspection *in, const struct form *clause,
			   const struct form *next)
{
	const struct form *last = last_statement(form_body(clause)),
			  *first = first_statement(form_body(next));
	return falls(in, clause, next) && last->kind == FORM_ASSIGN && first->kind == FORM_ASSIGN &&
	       !((last->flags | first->flags) & FORM_COMPOUND) &&
	       same_code(in, form_target(last), form_target(first)) &&
	       !may_vary(in, form_target(last)) &&
	       !same_code(in, form_value(last), form_value(first)) &&
	       !exists(find_code(in, form_value(first), place_root(form_target(last))));
}

static void check_overwritten(struct inspection *in, const struct form *choice)
{
	for (uint32_t i = form_first_item(choice); i + 1 < choice->count; i++) {
		const struct form *last = last_statement(form_body(choice->kids[i]));
		if (!is_overwritten(in, choice->kids[i], choice->kids[i + 1]))
			continue;
		bug_show(bug(in, "correctness/fall-through", last, NULL,
			     "This case has no `break`, so the next one sets `%s` again.",
			     quote(in, form_target(last))),
			 in->source, choice->kids[i + 1], "it runs on into this");
		return;
	}
}

static void visit(struct inspection *in, const struct form *choice)
{
	const struct form *open = NULL, *entered = NULL;
	unsigned closed = 0, opened = 0;
	/* Where falling needs a statement of its own, it is meant. */
	form_each_item (clause, choice)
		if (!(clause->flags & FORM_FALLS))
			return;
	for (uint32_t i = form_first_item(choice); i + 1 < choice->count; i++) {
		const struct form *clause = choice->kids[i], *next = choice->kids[i + 1];
		closed += is_jump(last_statement(form_body(clause)));
		if (falls(in, clause, next) && form_labels(next)->count &&
		    !is_jump(first_statement(form_body(next)))) {
			opened++;
			open = clause;
			entered = next;
		}
	}
	if (opened != 1 || closed < MIN_CLOSED_CASES) {
		check_overwritten(in, choice);
		return;
	}
	/* One that prepares what the next uses is meant to go on. */
	const struct form *last = last_statement(form_body(open)), *target = form_target(last),
			  *use = exists(target) ? find_code(in, entered, target) : target;
	if (exists(use) && !scopes_is_written(in->scopes, use))
		return;
	struct finding *found = bug(in, "correctness/fall-through", last, NULL,
				    "This case has no `break`, so the next one runs too. %u others "
				    "here end with a jump.",
				    closed);
	bug_show(found, in->source, entered, "it runs on into this");
	if (!has_closed_twin(in, choice, last) || has_comment(in, open->start, open->end))
		found->severity = SEVERITY_LOW;
}

const struct check check_fall_through = {.kinds = KIND(FORM_SWITCH), .visit = visit};

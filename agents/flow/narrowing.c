#include "agents/flow/narrowing.h"

#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/job/words.h"

#define MAX_ANCESTORS 8

struct question {
	const char *variable;
	const struct value *candidate;
	const struct form *at;
};

static bool derives(struct engine *e, struct class *class, const struct class *ancestor,
		    unsigned depth)
{
	const struct value *parent = NULL;
	for (size_t i = 0;
	     class != ancestor && depth && --e->fuel > 0 && (parent = class_parent(e, class, i));
	     i++)
		if (parent->unread ||
		    (parent->class && derives(e, parent->class, ancestor, depth - 1)))
			return true;
	return class == ancestor;
}

static bool is_variable(const struct form *form, const struct question *question)
{
	return form->kind == FORM_NAME && form->name == question->variable;
}

/* 1 if the candidate passes the test, -1 if it fails, and 0 if that is not known. */
static int outcome_of(struct engine *e, const struct form *test, const struct question *question)
{
	const struct value *candidate = question->candidate;
	if (test->kind == FORM_NOT)
		return -outcome_of(e, form_value(test), question);
	if (test->kind == FORM_AND)
		return MIN_OF(outcome_of(e, form_left(test), question),
			      outcome_of(e, form_right(test), question));
	bool is_call = test->kind == FORM_CALL && test->count == 3 &&
		       form_callee(test)->name == NAME("isinstance");
	if (!is_call && (test->kind != FORM_BINARY || !words_contain("== instanceof", test->name)))
		return 0;
	const struct form *other = test->kids[is_call + 1];
	if (!is_variable(test->kids[is_call], question) || other->kind != FORM_NAME)
		return 0;
	const struct value *named = eval_quietly(e, other);
	if (named->rivals)
		return 0;
	if (!is_call && test->name == NAME("=="))
		return named->kind != VALUE_FUNCTION || candidate->kind != VALUE_FUNCTION ? 0
		       : named->closure->form == candidate->closure->form                 ? 1
											  : -1;
	if (named->kind != VALUE_CLASS || candidate->kind != VALUE_OBJECT || !candidate->class)
		return 0;
	return candidate->class == named->class ? 1
	       : derives(e, candidate->class, named->class, MAX_ANCESTORS) ||
			       derives(e, named->class, candidate->class, MAX_ANCESTORS)
		       ? 0
		       : -1;
}

static bool holds(const struct form *form, const struct form *at)
{
	return form->kind != FORM_NONE && form->start <= at->start && at->end <= form->end;
}

static bool is_excluded_in(struct engine *e, const struct form *form,
			   const struct question *question)
{
	int wanted = form->kind != FORM_IF                  ? 0
		     : holds(form_then(form), question->at) ? 1
		     : holds(form_else(form), question->at) ? -1
							    : 0;
	if (wanted && outcome_of(e, form_condition(form), question) == -wanted)
		return true;
	for (uint32_t i = 0; i < form->count; i++)
		if (holds(form->kids[i], question->at))
			return is_excluded_in(e, form->kids[i], question);
	return false;
}

bool is_ruled_out(struct engine *e, const struct call *call, const struct value *candidate)
{
	const struct form *subject = call->callee->rivals ? call->written : call->receiver.form;
	return subject && subject->kind == FORM_NAME && e->frame->function &&
	       is_excluded_in(e, form_body(e->frame->function),
			      &(struct question){subject->name, candidate, call->at});
}

/* `try`, `throw` and `defer`: the ways by which a block is left early. */
#include "agents/flow/assign.h"
#include "agents/flow/control.h"
#include "agents/flow/eval.h"

struct attempt {
	struct state left;         /* wherever the block may have stopped */
	const struct value *error; /* what was thrown with input in it, or NULL */
};

void may_stop_here(struct engine *e)
{
	if (e->frame->attempt)
		state_join(e, &e->frame->attempt->left, current(e));
}

void throw_value(struct engine *e, const struct value *error)
{
	const struct taints *input =
		error ? taints_without(e->arena, value_all_taints(e->arena, error), FROM_PARAMETER)
		      : NULL;
	const struct value **caught =
		e->frame->attempt ? &e->frame->attempt->error : &e->frame->thrown;
	if (input)
		*caught = value_join(e->arena, *caught,
				     value_with_taints(e->arena, &value_unknown, input));
}

static const struct value *run_handlers(struct engine *e, const struct form *form,
					struct attempt *body, struct branch *done)
{
	const struct value *error = body->error ? body->error : &value_unknown;
	bool handled = false;
	form_each_item (handler, form) {
		current(e)->live = false;
		state_join(e, current(e), &body->left);
		if (body->error || form_target(handler)->kind == FORM_NAME)
			assign(e, form_target(handler), error, form_target(handler));
		merge_branch(e, done, eval(e, form_body(handler)));
		handled = true;
	}
	return handled ? NULL : body->error;
}

const struct value *eval_try(struct engine *e, const struct form *form)
{
	struct attempt *outer = e->frame->attempt;
	struct attempt body = {.left = state_copy(e, current(e))}, rest = {0};
	struct branch done = {0};
	e->frame->attempt = &body;
	merge_branch(e, &done, eval(e, form_body(form)));
	e->frame->attempt = &rest;
	const struct value *uncaught = run_handlers(e, form, &body, &done);
	e->frame->attempt = outer;

	/* `finally` runs once for all that throws, returns or jumps, and once for what goes on. */
	state_join(e, &rest.left, &body.left);
	state_swap(current(e), &rest.left);
	eval(e, form_finally(form));
	may_stop_here(e);
	throw_value(e, value_join(e->arena, uncaught, rest.error));
	vec_release(&body.left.slots);
	vec_release(&rest.left.slots);
	const struct value *value = continue_from(e, &done);
	if (current(e)->live)
		eval(e, form_finally(form));
	return value;
}

/* A deferred call's operands are evaluated at once, but a function written there reads its
 * variables as they are at the end. */
void eval_defer(struct engine *e, const struct form *form)
{
	eval(e, form_value(form));
	if ((form->kind == FORM_GO || form_callee(form_value(form))->kind == FORM_FUNCTION) &&
	    e->frame->deferred_count < MAX_DEFERRED)
		e->frame->deferred[e->frame->deferred_count++] = form_value(form);
}

void run_deferred(struct engine *e)
{
	while (e->frame->deferred_count && current(e)->live)
		eval(e, e->frame->deferred[--e->frame->deferred_count]);
}

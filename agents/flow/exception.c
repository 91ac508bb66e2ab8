/* `try`, `throw` and `defer`: the ways by which a block is left early. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/scopes.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/eval.h"
#include "agents/job/words.h"

#define ANY_TYPE NAME("?")
#define ROOT_TYPES "BaseException Exception StandardError Throwable"

struct attempt {
	struct state left;          /* wherever the block may have stopped */
	const struct value *errors; /* see throw_again */
};

void may_stop_here(struct engine *e)
{
	if (e->frame->attempt)
		state_join(e, &e->frame->attempt->left, current(e));
}

void throw_again(struct engine *e, const struct value *errors)
{
	const struct value **caught =
		e->frame->attempt ? &e->frame->attempt->errors : &e->frame->thrown;
	*caught = value_join(e->arena, *caught, errors);
}

static void throw_written(struct engine *e, const struct value *error, const struct form *written)
{
	const struct taints *input =
		taints_without(e->arena, value_all_taints(e->arena, error), FROM_PARAMETER);
	if (!input)
		return;
	const struct form *maker = form_callee(written);
	maker = maker->name == NAME("new") ? form_object(maker) : maker;
	const char *type = error->class ? error->class->name : form_last_name(maker);
	bool is_type = type && isupper((unsigned char)*type) &&
		       (error->class || written->flags & FORM_NEW || e->does->needs_imports);
	throw_again(e, value_with_member(e->arena, &value_unknown, is_type ? type : ANY_TYPE,
					 value_with_taints(e->arena, &value_unknown, input)));
}

void throw_value(struct engine *e, const struct value *error)
{
	throw_written(e, error, form_none());
}

void eval_throw(struct engine *e, const struct form *form)
{
	throw_written(e, eval(e, form_value(form)), form_value(form));
	may_stop_here(e);
	current(e)->live = false;
}

enum catching {
	CATCHES_NEVER,
	CATCHES_PERHAPS,
	CATCHES_ALWAYS,
};

/* What lies below a library's type is not known, but only the repository's lie below its own. */
static enum catching catches(struct engine *e, const struct form *handler, const char *thrown)
{
	struct view *view = e->project->view;
	enum catching best = form_type(handler)->count ? CATCHES_NEVER : CATCHES_ALWAYS;
	form_each_item (type, form_type(handler)) {
		const char *name = form_last_name(type);
		if (name && (name == thrown || words_contain(ROOT_TYPES, name)))
			return CATCHES_ALWAYS;
		if (!name || thrown == ANY_TYPE || !view_definers(view, e->family, name))
			best = CATCHES_PERHAPS;
		else if (view_is_subtype(view, e->family, thrown, name))
			return CATCHES_ALWAYS;
	}
	return best;
}

/* The input that the handler may get, or NULL. Takes from *errors what it always does. */
static const struct value *catch_errors(struct engine *e, const struct form *handler,
					const struct value **errors)
{
	const struct value *caught = NULL, *left = NULL;
	for (size_t i = 0; *errors && i < (*errors)->count; i++) {
		const struct member *error = &(*errors)->members[i];
		enum catching catching = catches(e, handler, error->key);
		if (catching != CATCHES_NEVER)
			caught = value_join(e->arena, caught, error->value);
		if (catching != CATCHES_ALWAYS)
			left = value_with_member(e->arena, left ?: &value_unknown, error->key,
						 error->value);
	}
	*errors = left;
	return caught;
}

/* Gives the errors that may pass them all, or NULL. */
static const struct value *run_handlers(struct engine *e, const struct form *form,
					struct attempt *body, struct branch *done)
{
	const struct value *errors = body->errors;
	form_each_item (handler, form) {
		current(e)->live = false;
		state_join(e, current(e), &body->left);
		const struct value *error = catch_errors(e, handler, &errors);
		if (error || form_target(handler)->kind == FORM_NAME)
			assign(e, form_target(handler), error ?: &value_unknown,
			       form_target(handler));
		merge_branch(e, done, eval(e, form_body(handler)));
	}
	return errors;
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
	throw_again(e, value_join(e->arena, uncaught, rest.errors));
	vec_release(&body.left.slots);
	vec_release(&rest.left.slots);
	const struct value *value = continue_from(e, &done);
	if (current(e)->live)
		eval(e, form_finally(form));
	return value;
}

const struct value *eval_suppressing(struct engine *e, const struct form *with)
{
	bool suppresses = false;
	form_each_item (resource, form_resources(with))
		suppresses |= resource->kind == FORM_CALL &&
			      words_contain(e->does->suppressors, form_last_name(resource) ?: "");
	if (!suppresses)
		return NULL;
	eval(e, form_resources(with));
	struct attempt *outer = e->frame->attempt, body = {.left = state_copy(e, current(e))};
	e->frame->attempt = &body;
	eval(e, form_body(with));
	e->frame->attempt = outer;
	state_join(e, current(e), &body.left);
	vec_release(&body.left.slots);
	throw_again(e, body.errors);
	return &value_unknown;
}

/* A deferred call's operands are evaluated at once, but a function written there reads its
 * variables as they are at the end. */
void eval_defer(struct engine *e, const struct form *form)
{
	/* It may assign to the results that have names. */
	form_each_item (result, form_results(e->frame->function ?: form_none()))
		if (form_target(result)->kind == FORM_NAME &&
		    !scope_find(e, e->frame->scope, form_target(result)->name))
			scope_set(e, e->frame->scope, form_target(result)->name, &value_unknown);
	eval(e, form_value(form));
	if ((form->kind == FORM_GO || form_callee(form_value(form))->kind == FORM_FUNCTION) &&
	    e->frame->deferred_count < MAX_DEFERRED)
		e->frame->deferred[e->frame->deferred_count++] = form_value(form);
}

void run_deferred(struct engine *e)
{
	const struct value *outer = e->panic, *thrown = e->frame->thrown;
	e->panic = thrown ? value_element(e->arena, thrown) : NULL;
	current(e)->live |= thrown && e->frame->deferred_count;
	while (e->frame->deferred_count && current(e)->live)
		eval(e, e->frame->deferred[--e->frame->deferred_count]);
	e->panic = outer;
}

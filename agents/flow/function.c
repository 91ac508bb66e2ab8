/* Making closures, and running a function's body once. */
#include "agents/flow/function.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/sink.h"

/* Each pass makes every method of the files that it reads, so the path keeps the joined name. */
static const char *symbol_in(const char *owner, const char *name)
{
	struct path *path = (struct path *)path_child(path_child(NULL, owner), name);
	if (!path->symbol) {
		auto_free char *symbol = xformat("%s.%s", owner, name);
		path->symbol = name_of(symbol);
	}
	return path->symbol;
}

const struct value *closure_new(struct engine *e, const struct form *form, struct scope *scope)
{
	struct closure *closure = arena_alloc(e->arena, sizeof(*closure));
	*closure = (struct closure){.form = form, .scope = scope, .symbol = scope->symbol};
	if (form->name)
		closure->symbol =
			*scope->symbol ? symbol_in(scope->symbol, form->name) : form->name;
	const struct form *class = scope->kind == SCOPE_CLASS ? scope->class->form : NULL;
	closure->exported = form->flags & FORM_PUBLIC && scope->kind <= SCOPE_CLASS &&
			    (!class || class->flags & FORM_PUBLIC);
	scope_keep(e, scope);
	if (scope->module->file == e->file && (scope->kind <= SCOPE_CLASS || e->frame->entry))
		queue_entry(e, closure);

	struct value *value = value_of_kind(e->arena, VALUE_FUNCTION);
	const struct path *owner =
		scope->kind == SCOPE_CLASS ? class_path(scope->class) : scope->module->path;
	value->closure = closure;
	value->path = form->name ? path_child(owner, form->name) : NULL;
	if (form->name && scope->module->file == e->file)
		library_assign(e, path_unowned(form->name), &(struct operand){.value = value},
			       form);
	return value;
}

const struct value *continuation_new(struct engine *e)
{
	struct value *value = value_of_kind(e->arena, VALUE_FUNCTION);
	value->closure = arena_alloc(e->arena, sizeof(*value->closure));
	return value;
}

const struct value *parameter_value(struct engine *e, const struct form *parameter,
				    const struct value *given)
{
	const struct form *target = form_target(parameter);
	bool vague = !given || (given->kind == VALUE_UNKNOWN &&
				!(given->flags & (VALUE_CARRIER | VALUE_TYPED | VALUE_TAINTED)) &&
				(!given->path || path_root(given->path)->name == NAME("?")));
	if (vague && target->kind == FORM_NAME) {
		const char *name = *target->name == '$' ? name_of(target->name + 1) : target->name;
		struct value *named =
			value_copy(e->arena, value_of_path(e, path_unowned(name),
							   given ? given->unread : NULL));
		named->flags |= given ? given->flags & VALUE_RESULT : 0;
		given = named;
	}
	return with_declared_items(
		e, value_as_type(e, given ? given : &value_unknown, form_type(parameter)),
		parameter);
}

static bool is_named(const struct form *parameter, const char *keyword)
{
	const struct form *target = form_target(parameter);
	return keyword && target->kind == FORM_NAME &&
	       (target->name == keyword ||
		(*target->name == '$' && strcmp(target->name + 1, keyword) == 0));
}

static const struct value *gather_rest(struct engine *e, const struct call *call, uint32_t *used,
				       bool keywords)
{
	struct value *empty = value_of_kind(e->arena, keywords ? VALUE_OBJECT : VALUE_LIST);
	/* Only operands that were written one by one have known places. */
	empty->flags = keywords ? 0 : VALUE_EXACT;
	const struct value *rest = empty;
	for (size_t i = 0; i < call->count; i++) {
		const struct operand *operand = &call->operands[i];
		if (*used >> i & 1 || !operand->value || !operand->keyword == keywords ||
		    (operand->form && operand->form->flags & FORM_TAKES_BLOCK &&
		     operand->value->kind != VALUE_FUNCTION))
			continue;
		if (!operand->form || operand->form->kind == FORM_SPREAD)
			rest = value_loosen(e->arena, rest);
		*used |= UINT32_C(1) << i;
		rest = keywords
			       ? value_with_member(e->arena, rest, operand->keyword, operand->value)
			       : value_append(e->arena, rest, operand->value);
	}
	return rest->count ? rest : NULL;
}

/* The operand that a parameter takes, or MAX_OPERANDS. */
static size_t operand_for(const struct form *parameter, const struct call *call, uint32_t used,
			  bool is_last)
{
	for (size_t i = 0; i < call->count; i++)
		if (is_named(parameter, call->operands[i].keyword))
			return i;
	for (size_t i = 0; i < call->count && !(parameter->flags & FORM_REST); i++)
		if (!(used >> i & 1) && !call->operands[i].keyword) {
			/* A block after the arguments passes over the parameters with defaults. */
			const struct form *written = call->operands[i].form;
			bool passes = written && written->flags & FORM_TAKES_BLOCK && !is_last &&
				      parameter->flags & FORM_OPTIONAL;
			return passes ? MAX_OPERANDS : i;
		}
	return MAX_OPERANDS;
}

static bool is_last_before_block(const struct form *parameters, uint32_t position)
{
	uint32_t count = parameters->count;
	return position + 1 + !!(parameters->kids[count - 1]->flags & FORM_TAKES_BLOCK) == count;
}

struct binding {
	const char *name;
	const struct value *value;
	bool is_shared; /* the caller sees it being assigned to */
};

/* Fills `bound` for each operand, and at MAX_OPERANDS for the receiver. */
static void bind_parameters(struct engine *e, const struct form *function, const struct value *self,
			    const struct call *call, struct binding *bound)
{
	uint32_t used = 0;
	const struct operand *last = call->count ? &call->operands[call->count - 1] : NULL;
	if (last && last->form && last->form->flags & FORM_TAKES_BLOCK &&
	    function->flags & FORM_GENERATOR && last->value->kind == VALUE_FUNCTION)
		scope_set(e, e->frame->scope, GIVEN_BLOCK, last->value);
	if (self)
		bound[MAX_OPERANDS] = (struct binding){
			NAME("this"), scope_set(e, e->frame->scope, NAME("this"), self)->value,
			false};
	for (uint32_t i = 0; i < form_parameters(function)->count; i++) {
		const struct form *parameter = form_parameters(function)->kids[i],
				  *target = form_target(parameter);
		bool receives = parameter->flags & FORM_SELF;
		size_t at = receives ? MAX_OPERANDS
				     : operand_for(parameter, call, used,
						   i + 1 == form_parameters(function)->count);
		const struct value *given = receives            ? self
					    : at < MAX_OPERANDS ? call->operands[at].value
								: NULL;
		used |= at < MAX_OPERANDS ? UINT32_C(1) << at : 0;
		if (!given && !receives && at == MAX_OPERANDS && parameter->flags & FORM_REST)
			given = gather_rest(e, call, &used, false);
		if (!given && !receives && at == MAX_OPERANDS &&
		    (parameter->flags & FORM_REST || e->does->gathers_keywords) &&
		    is_last_before_block(form_parameters(function), i))
			given = gather_rest(e, call, &used, true);
		if (!given && call->callee && at == MAX_OPERANDS &&
		    form_default(parameter)->kind != FORM_NONE)
			given = eval(e, form_default(parameter));
		const struct value *value = parameter_value(e, parameter, given);
		if (target->kind != FORM_NAME) {
			assign(e, target, value, parameter);
			continue;
		}
		value = e->frame->entry
				? value
				: with_step(e, value, STEP_PARAMETER, parameter, target->name);
		scope_set(e, e->frame->scope, target->name, value);
		if (receives || at < MAX_OPERANDS)
			bound[at] = (struct binding){target->name, value,
						     (parameter->flags & FORM_BY_REFERENCE) != 0};
	}
}

static const struct value *changed_value(struct engine *e, const struct binding *binding)
{
	const struct slot *slot =
		binding->name ? scope_find(e, e->frame->scope, binding->name) : NULL;
	return slot && (binding->is_shared || !slot->rebound) && slot->value != binding->value
		       ? slot->value
		       : NULL;
}

static const struct form *last_statement(const struct form *function)
{
	const struct form *last = form_body(function);
	while (last->kind == FORM_BLOCK && last->count)
		last = last->kids[last->count - 1];
	return last;
}

struct outcome run_function(struct engine *e, struct closure *closure, const struct value *self,
			    const struct call *call, bool entry)
{
	const struct form *function = closure->form;
	struct scope *scope = scope_new(
		e, function->flags & FORM_LAMBDA ? SCOPE_LAMBDA : SCOPE_FUNCTION, closure->scope);
	scope->symbol = closure->symbol;
	scope->form = closure->scope->form && !function->name ? closure->scope->form : function;
	struct frame *caller = e->frame;
	struct frame frame = {.scope = scope,
			      .function = function,
			      .calls = entry ? 0 : caller->calls + 1,
			      .entry = entry,
			      .handler = entry ? closure->handler : NULL};
	e->frame = &frame;
	closure->running++;
	closure->ran = true;

	struct binding bound[MAX_OPERANDS + 1] = {0};
	bind_parameters(e, function, self, call, bound);
	form_each_item (result, form_results(function))
		if (form_target(result)->kind == FORM_NAME &&
		    form_type(result)->name == NAME("error"))
			scope_set(e, scope, form_target(result)->name,
				  value_of_number(e->arena, VALUE_NULL, 0));
	/* A callback that an entry point runs is analysed there, and so are those inside it. */
	if (!entry && caller->entry && closure->scope == caller->scope &&
	    function->flags & FORM_LAMBDA)
		frame.entry = closure->entered = true;
	const struct value *last = eval(e, form_body(function));
	if (function->flags & FORM_YIELDS)
		check_named_sink(e, closure->symbol, last, form_body(function));
	if (function->flags & FORM_YIELDS && frame.handler && current(e)->live)
		check_response(e, last, last_statement(function), last_statement(function));
	leave_function(e, function->flags & FORM_YIELDS ? last
							: value_of_number(e->arena, VALUE_NULL, 0));

	struct outcome outcome = {.result = frame.result ? frame.result : &value_unknown,
				  .facts = frame.exit.facts,
				  .returns = frame.exit.live};
	if (frame.exit.live)
		state_swap(&scope->state, &frame.exit);
	bool defers = frame.deferred_count;
	run_deferred(e);
	/* A deferred function may change the results that have names. */
	const struct value *named = defers && current(e)->live ? named_results(e) : NULL;
	if (named && named->flags & VALUE_TAINTED)
		outcome.result = value_join(e->arena, outcome.result, named);
	outcome.thrown = frame.thrown;
	outcome.self = changed_value(e, &bound[MAX_OPERANDS]);
	for (size_t i = 0; i < call->count; i++)
		outcome.operands[i] = changed_value(e, &bound[i]);
	vec_release(&frame.exit.slots);
	landings_release(&frame);
	/* A closure that outlives the call sees these parameters as they are now. */
	for (size_t i = 0; scope->captured && i < call->count; i++) {
		struct slot *slot = bound[i].name ? scope_find(e, scope, bound[i].name) : NULL;
		if (slot && !slot->rebound && slot->value->kind == VALUE_TEXT)
			slot->constant = true;
	}
	if (!scope->captured)
		vec_release(&scope->state.slots);
	closure->running--;
	e->frame = caller;
	return outcome;
}

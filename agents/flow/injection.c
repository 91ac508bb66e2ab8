/* A handler's parameter that the framework fills by calling another function, as `Depends(f)` asks.
 * That may stand as its default, in its annotation, or in an alias of its type. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"

#define MAX_INJECTION_DEPTH 4
#define NOTE NAME("annotation's note")

const struct value *eval_annotated(struct engine *e, const struct form *form)
{
	struct value *note = value_of_kind(e->arena, VALUE_NULL);
	note->closure = arena_alloc(e->arena, sizeof(*note->closure));
	*note->closure = (struct closure){.form = form->aside->kids[0], .scope = e->frame->scope};
	scope_keep(e, e->frame->scope);
	const struct value *type = eval(e, form_key(form));
	return type->kind == VALUE_UNKNOWN || type->kind == VALUE_CLASS
		       ? value_with_member(e->arena, type, NOTE, note)
		       : type;
}

/* False unless the note asks for an injection. *provider is NULL if it names none. */
static bool find_provider(struct engine *e, struct scope *scope, const struct form *note,
			  const struct value **provider)
{
	if (note->kind != FORM_CALL)
		return false;
	struct call call = describe_call(e, scope, note);
	for (const struct rule *const *rule = rules_matching(e->rules, call.path); *rule; rule++)
		if ((*rule)->kind == RULE_PROPAGATOR && (*rule)->operation == DO_INJECT) {
			*provider = call_operand(&call, &(*rule)->subject).value;
			return true;
		}
	return false;
}

static bool find_aliased_provider(struct engine *e, const struct form *parameter,
				  const struct value **provider)
{
	if (form_type(parameter)->kind == FORM_NONE)
		return false;
	const struct value *type = eval_quietly(e, form_type(parameter)),
			   *note = value_member(type, NOTE);
	if (!type->class && type->unread && type->unread->count) {
		auto_free char *alias =
			xformat("\n%s = %s[", form_type(parameter)->name, e->does->annotating_type);
		if (strstr(source_text(type->unread->targets[0]), alias))
			want_files(e, type->unread, NULL, parameter);
	}
	return note && find_provider(e, note->closure->scope, note->closure->form, provider);
}

static const struct value *call_provider(struct engine *e, const struct closure *handler,
					 const struct value *provider, const struct form *at)
{
	struct closure served = *provider->closure;
	served.handler = handler->handler;
	struct call call = {.at = at, .path = provider->path, .callee = provider};
	struct frame *caller = e->frame, frame = {.scope = scope_new(e, SCOPE_LAMBDA, served.scope),
						  .calls = caller->calls + 1};
	frame.scope->symbol = served.symbol;
	e->frame = &frame;
	form_each_item (parameter, form_parameters(served.form))
		if (!(parameter->flags & FORM_SELF))
			call_add(&call, entry_operand(e, &served, call.count, parameter, NULL),
				 NULL, NULL);
	e->frame = caller;
	const struct value *result = call_value(e, &call);
	current(e)->live = true;
	vec_release(&frame.scope->state.slots);
	return result;
}

const struct value *injected_value(struct engine *e, const struct closure *handler,
				   const struct form *parameter, const struct value *declared)
{
	const struct form *notes = form_decorators(parameter);
	const struct value *provider = NULL;
	if (!e->does->annotating_type ||
	    !(find_provider(e, handler->scope, form_default(parameter), &provider) ||
	      (notes->count && find_provider(e, handler->scope, notes->kids[0], &provider)) ||
	      find_aliased_provider(e, parameter, &provider)))
		return NULL;
	if (!provider || declared->flags & (VALUE_PLAIN | VALUE_CARRIER) ||
	    e->frame->calls > MAX_INJECTION_DEPTH)
		return declared;
	if (provider->kind == VALUE_CLASS)
		return class_instance(e, provider->class);
	if (provider->kind == VALUE_FUNCTION && provider->closure->form) {
		const struct value *result = call_provider(e, handler, provider, parameter);
		return result->class || result->unread || result->flags & VALUE_TAINTED ? result
											: declared;
	}
	if (!provider->unread || declared->class || declared->unread)
		return declared;
	/* Its file is read if the value comes to matter. */
	struct value *result = value_copy(e->arena, declared);
	result->unread = provider->unread;
	result->flags |= VALUE_RESULT;
	return result;
}

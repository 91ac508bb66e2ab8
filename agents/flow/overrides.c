/* A call on a class that is only declared, or on `this`, may reach a subclass's method. */
#include "agents/code/definers.h"
#include "agents/code/symbols.h"
#include "agents/flow/class.h"
#include "agents/flow/function.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"

static bool may_be_replaced(const struct engine *e, const struct value *callee)
{
	const struct form *method = callee->kind == VALUE_FUNCTION ? callee->closure->form : NULL;
	const struct value *self = callee->self;
	return method && method->name && !(method->flags & (FORM_STATIC | FORM_LAMBDA)) &&
	       callee->closure->scope->kind == SCOPE_CLASS && self && self->kind == VALUE_OBJECT &&
	       self->class && self->class->form && self->class->name && !self->has_exact_class &&
	       method->name != constructor_name(e->does) && !e->does->writes_methods_apart;
}

/* Many classes share a name such as `Base`, so names decide only where the index cannot. */
static bool descends_from(struct engine *e, const struct class *class, const struct class *ancestor)
{
	struct source *file = class->scope->module->file;
	auto_vec symbols ancestors = {0};
	unsigned gaps = class_ancestry(symbol_of(file, class->form), &ancestors);
	vec_each (known, &ancestors)
		if (known->form == ancestor->form)
			return true;
	const struct definer *definer = view_definers(file->view, e->family, ancestor->name);
	return gaps & CLASS_HAS_UNKNOWN_BASE && definer && !definer->next &&
	       view_is_subtype(file->view, e->family, class->name, ancestor->name);
}

/* NULL unless the class is below the receiver's, and has a method of its own for the call. */
static const struct value *override_in(struct engine *e, struct class *class,
				       const struct call *call)
{
	const struct form *replaced = call->callee->closure->form;
	const struct class *base = call->callee->self->class;
	for (const struct slot *slot = NULL;
	     class != base && class->form && class->name &&
	     (slot = state_next(e, &class->scope->state, replaced->name, slot));) {
		const struct form *own = slot->value->closure ? slot->value->closure->form : NULL;
		if (!own || own->flags & FORM_STATIC || slot->value->closure->running ||
		    (e->does->has_overloads &&
		     form_parameters(own)->count != form_parameters(replaced)->count))
			continue;
		if (!descends_from(e, class, base))
			return NULL;
		struct value *method = value_copy(e->arena, slot->value);
		method->self = class_instance(e, class);
		return method;
	}
	return NULL;
}

const struct value *call_with_overrides(struct engine *e, struct call *call)
{
	if (!may_be_replaced(e, call->callee))
		return call_defined(e, call);
	const struct taints *input = call_input(e, call);
	if (!input)
		return call_defined(e, call);
	const struct class *base = call->callee->self->class;
	struct link *link = project_link(e->project, LINK_OVERRIDE, base->scope->module->file,
					 base->name, call->callee->closure->form->name);
	unsigned refused = e->files_refused;
	want_files(e, link, input, call->at);
	if (e->files_refused != refused)
		note_unfollowed(e, call);
	auto_vec VEC(struct call) calls = {0};
	vec_push(&calls, *call);
	for (size_t i = 0; i < link->count; i++) {
		const struct module *module = linked_module(e, link, i);
		for (size_t j = 0; module && j < module->classes.len; j++) {
			const struct value *method = override_in(e, module->classes.items[j], call);
			if (!method)
				continue;
			struct call *other = vec_push(&calls, *call);
			other->callee = method;
			other->keeps_receiver = true;
		}
	}
	return calls.len == 1 ? call_defined(e, call)
			      : call_each(e, calls.items, calls.len, call_defined);
}

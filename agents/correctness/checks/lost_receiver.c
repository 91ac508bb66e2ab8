/* `items.forEach(function () { this.total += 1 })`: a callback does not get its method's `this`. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define UNBINDING_CALLS                                                                         \
	"*.forEach:1 *.map:1 *.filter:1 *.some:1 *.every:1 *.reduce *.then *.catch setTimeout " \
	"setInterval setImmediate process.nextTick Promise"

static const struct form *receiving_function(struct inspection *in, const struct form *form)
{
	const struct form *function = function_around(in, form);
	return function->flags & FORM_ARROW ? receiving_function(in, function) : function;
}

static void visit(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field);
	if (!in->does->has_dynamic_this || object->kind != FORM_NAME ||
	    object->name != NAME("this"))
		return;
	const struct form *callback = receiving_function(in, field),
			  *call = parent_of(in, callback);
	if (!call_fits(UNBINDING_CALLS, call) || form_callee(call) == callback)
		return;
	const struct form *method = receiving_function(in, call);
	const struct region *class = exists(method) ? scopes_around(in->scopes, method) : NULL;
	const struct variable *member = class && class->form->kind == FORM_CLASS
						? scopes_find(in->scopes, class, field->name)
						: NULL;
	/* A library may bind its callbacks, as jQuery and Bluebird do. */
	if (!member || !member->sites || form_mentions(in, form_callee(call), "bind") ||
	    in->source->code[call->start] == '$' || source_is_test(in->source))
		return;
	struct finding *found = bug(in, "correctness/missing-member", field, field->name,
				    "A `function` has a `this` of its own, so this is not the `%s` "
				    "of the method's object.",
				    field->name);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, callback, "an arrow function would keep `this`");
}

const struct check check_lost_receiver = {.kinds = KIND(FORM_FIELD), .visit = visit};

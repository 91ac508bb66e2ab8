/* `items.forEach(function () { this.total += 1 })`: a callback does not get its method's `this`. */
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/likely_class.h"

#define UNBINDING_CALLS                                                                         \
	"*.forEach:1 *.map:1 *.filter:1 *.some:1 *.every:1 *.reduce *.then *.catch setTimeout " \
	"setInterval setImmediate process.nextTick Promise"

static const struct form *receiving_function(struct inspection *in, const struct form *form)
{
	const struct form *function = function_around(in, form);
	return function->flags & FORM_ARROW ? receiving_function(in, function) : function;
}

static bool needs_receiver(struct inspection *in, const struct form *form, const void *method)
{
	return form->kind == FORM_FIELD && form_object(form)->kind == FORM_NAME &&
	       form_object(form)->name == NAME("this") && !(form->flags & FORM_OPTIONAL) &&
	       receiving_function(in, form) == method;
}

/* `items.filter(user.owns)` */
static void check_passed(struct inspection *in, const struct form *field)
{
	const struct form *call = parent_of(in, field);
	if (!call_fits(UNBINDING_CALLS, call) || call->count < 2 || call->kids[1] != field)
		return;
	struct symbol method = likely_method(in, field);
	if (method.kind != SYMBOL_FUNCTION || method.form->flags & (FORM_ARROW | FORM_ACCESSOR) ||
	    form_decorators(method.form)->count)
		return;
	struct inspection there = inspection_of(in, method.source);
	const struct form *use =
		find_form(&there, form_body(method.form), needs_receiver, method.form);
	if (!exists(use) || scopes_around(there.scopes, method.form)->form->kind != FORM_CLASS ||
	    text_has_word(method.source->code, "autoBind autobind bindAll") ||
	    strstr(method.source->code, arena_format(in->arena, "%s.bind(", field->name)) ||
	    form_mentions(in, form_callee(call), "bind") || source_is_test(in->source))
		return;
	struct finding *found =
		bug(in, "correctness/missing-member", field, field->name,
		    "`%s` is passed without its object, so it has no `this` when it runs.",
		    field->name);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, method.source, use, "it needs `this` here");
}

static void visit(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field);
	if (in->does->has_dynamic_this)
		check_passed(in, field);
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

/* What a call gives when neither its code nor a rule says. */
#include <ctype.h>

#include "agents/code/templates.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "base/text.h"

/* Accessors that a library or a compiler would have written. */
const struct value *call_accessor(struct engine *e, const struct call *call)
{
	const char *name = call->path->name;
	bool sets = text_starts_with(name, "set") && call->count == 1;
	if (!call->receiver.value || (!sets && (!text_starts_with(name, "get") || call->count)) ||
	    !isupper((unsigned char)name[3]))
		return NULL;
	const char *field =
		name_of(arena_format(e->arena, "%c%s", tolower((unsigned char)name[3]), name + 4));
	if (!sets)
		return value_member(call->receiver.value, field);
	write_field(e, call->receiver.value, field, call->operands[0].value, call->at);
	if (call->operands[0].value->flags & VALUE_TAINTED ||
	    value_member(call->receiver.value, field))
		store_back(e, call->receiver.form,
			   value_with_member(e->arena, call->receiver.value, field,
					     call->operands[0].value));
	return NULL;
}

/* A module or a class, whose functions work on their arguments. */
bool is_namespace(const struct operand *receiver)
{
	const struct value *value = receiver->value;
	return value && !value->taints &&
	       (value->kind == VALUE_MODULE ||
		(value->kind == VALUE_UNKNOWN && value->path && receiver->form &&
		 is_place(receiver->form) && receiver->form->name == value->path->name &&
		 isupper((unsigned char)*value->path->name)));
}

/* As in a view's `$this->form->text("name", $values)`. It is the project's or its framework's, and
 * is there to make safe markup. */
static bool is_view_helper(struct engine *e, const struct call *call)
{
	const struct form *root = call->receiver.form;
	while (root && root->kind == FORM_FIELD)
		root = form_object(root);
	return root && root->name == NAME("this") && !e->frame->scope->class &&
	       source_template(current_file(e));
}

/* What a library's function that no rule describes is assumed to return: the input that it was
 * given as text, or as a list of texts. */
static const struct taints *assumed_taints(struct engine *e, const struct call *call)
{
	const struct value *receiver = call->receiver.value;
	const struct link *link = call->callee->unread;
	bool plain = !receiver || is_namespace(&call->receiver);
	if (!call->path || (link && (!link->resolved || link->count)) ||
	    (receiver && (receiver->class || receiver->flags & VALUE_CARRIER ||
			  receiver->kind == VALUE_LIST)) ||
	    path_root(call->path)->name == NAME("?") || is_view_helper(e, call))
		return NULL;
	const struct taints *taints = NULL;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *value = call->operands[i].value;
		if ((plain || !call->operands[i].keyword) && value->kind != VALUE_OBJECT)
			taints = taints_union(e->arena, taints, value_all_taints(e->arena, value));
	}
	taints = taints_without(e->arena, taints, FROM_PARAMETER);
	return taints_mark(e->arena, taints, 0, TAINT_ASSUMED, TAINT_NORMAL | TAINT_WHOLE);
}

/* A method of untrusted data gives untrusted data, and so does a wrapper around it. */
const struct value *default_result(struct engine *e, const struct call *call, bool is_sink,
				   bool described)
{
	const struct taints *given =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX});
	const struct taints *taints = taints_from(e->arena, given, FROM_RANDOM);
	const struct value *receiver = call->receiver.value;
	/* A method that no rule describes, such as `.optional()`, leaves a schema as it is. */
	if (receiver && receiver->is_schema && !given)
		return receiver;
	bool constructs = call->at->flags & FORM_NEW;
	if (!is_sink && constructs)
		taints = given;
	else if (given && !described)
		taints = taints_union(e->arena, taints, assumed_taints(e, call));
	if (!is_sink && receiver) {
		const struct taints *own = receiver->kind == VALUE_LIST
						   ? value_element(e->arena, receiver)->taints
						   : call->callee->taints;
		/* A parameter may be any object, whose methods need not return its contents. What
		 * looks like a getter's result is followed, but only a lost protection reports it.
		 */
		own = call->count && !(own && record_of(own->items[0].id))
			      ? taints_without(e->arena, own, FROM_PARAMETER)
			      : taints_mark(e->arena, own, 0, 0, TAINT_EXPORTED);
		const char *key = own ? constant_operand(call) : NULL;
		taints = taints_union(e->arena, key ? taints_refine(e->arena, own, key) : own,
				      taints);
	}
	struct value *result = value_with_taints(
		e->arena, value_of_path(e, call->path, call->callee->unread), taints);
	result->flags |= (constructs ? VALUE_TYPED : 0) | (result->unread ? VALUE_RESULT : 0);
	return result;
}

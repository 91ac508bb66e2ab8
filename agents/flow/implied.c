/* What a language lets code leave unsaid: the receiver of a bare name, that a method is an
 * extension, and that a property is a pair of accessors. */
#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "base/text.h"

/* By a rule that does not go by what the name suggests. */
static const struct path *member_path(const struct value *owner, const char *name)
{
	return owner->path ? path_child(owner->path, name) : path_unowned(name);
}

static const char *accessor_name(struct engine *e, const char *verb, const char *property)
{
	if (text_starts_with(property, "is") && isupper((unsigned char)property[2])) {
		if (*verb == 'g')
			return property;
		property += strlen("is");
	}
	return name_of(arena_format(e->arena, "%s%c%s", verb, toupper((unsigned char)*property),
				    property + (*property != '\0')));
}

static bool is_extension(const struct value *value)
{
	const struct form *function = value->kind == VALUE_FUNCTION ? value->closure->form : NULL;
	return function && form_parameters(function)->count &&
	       form_parameters(function)->kids[0]->flags & FORM_EXTENDS;
}

static bool is_local(struct engine *e, const char *name)
{
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent)
		if ((scope->kind >= SCOPE_FUNCTION || scope == e->frame->scope) &&
		    scope_find(e, scope, name))
			return true;
	return false;
}

const struct value *find_top_level(struct engine *e, const char *name)
{
	const struct ecosystem *ecosystem = ecosystem_of(e->family);
	const char *package =
		ecosystem->package_with ? ecosystem->package_with(current_file(e), name) : NULL;
	if (package)
		return find_definition(e, package, name, path_unowned(name));
	const struct path *bare = path_child(NULL, name);
	return file_does(e)->has_top_level_members && islower((unsigned char)*name) &&
			       is_described(e, bare)
		       ? value_of_path(e, bare, NULL)
		       : NULL;
}

static const struct form *receiver_of(struct engine *e, const struct form *name)
{
	const struct form *described = NULL;
	for (const struct form *receiver = name->aside; receiver; receiver = receiver->aside) {
		const struct value *value = find_variable(e, receiver->name, false);
		if (!value)
			continue;
		if (value_member(value, name->name) ||
		    (value->class && class_member(e, value->class, name->name, -1)))
			return receiver;
		if (!described &&
		    (is_described(e, member_path(value, name->name)) ||
		     is_described(e, member_path(value, accessor_name(e, "get", name->name)))))
			described = receiver;
	}
	const struct value *other = find_variable(e, name->name, false);
	/* An import from a library says only which extension is meant. */
	bool is_import = other && other->kind == VALUE_UNKNOWN && other->path &&
			 other->path->name == name->name && !(other->flags & VALUE_TAINTED) &&
			 path_root(other->path)->name != NAME("?");
	if (other ? !is_import && !is_extension(other) : find_top_level(e, name->name) != NULL)
		return NULL;
	/* A name such as `call` stands for a request wherever it comes from. */
	return described || rules_is_carrier(e->rules, path_unowned(name->name)) ? described
										 : name->aside;
}

const struct form *with_implied_receiver(struct engine *e, const struct form *form)
{
	if (form->kind != FORM_NAME || form->flags & FORM_EXTENDS || !form->aside ||
	    !(form->aside->flags & FORM_EXTENDS) || is_local(e, form->name))
		return form;
	const struct form *receiver = receiver_of(e, form);
	if (!receiver)
		return form;
	/* Evidence points at forms, so this one must last as long as the others. */
	struct form *field =
		arena_alloc(&current_file(e)->view->index->forms, sizeof(*field) + sizeof(void *));
	*field = *form;
	field->kind = FORM_FIELD;
	field->flags |= FORM_IMPLIED;
	field->aside = NULL;
	field->count = 1;
	field->kids = (struct form **)(field + 1);
	field->kids[0] = (struct form *)receiver;
	return field;
}

static void put_first(struct call *call, struct operand operand)
{
	call->count = MIN_OF(call->count + 1, MAX_OPERANDS);
	memmove(call->operands + 1, call->operands, (call->count - 1) * sizeof(operand));
	call->operands[0] = operand;
}

static void choose_static_extension(struct engine *e, struct call *call)
{
	const struct value *receiver = call->receiver.value;
	if (!receiver || call->callee->kind != VALUE_UNKNOWN || !call->path ||
	    is_namespace(&call->receiver) || is_described(e, call->path))
		return;
	struct call extended = *call;
	const struct taints *reason = NULL;
	put_first(&extended, call->receiver);
	if (!worth_following(e, &extended, &reason))
		return;
	const struct value *found = find_definition(
		e, NULL, name_of(arena_format(e->arena, "+%s", call->path->name)), call->path);
	want_files(e, found->unread, reason, call->at);
	if (!is_extension(found))
		return;
	/* A class that is not read yet may have a member of that name, which would win. */
	const struct form *type = form_type(form_parameters(found->closure->form)->kids[0]);
	if (receiver->unread && receiver->unread->count &&
	    !(receiver->flags & (VALUE_TAINTED | VALUE_RESULT)) &&
	    (!receiver->path || receiver->path->name != type->name))
		return;
	*call = extended;
	call->receiver = (struct operand){0};
	call->callee = found;
	call->path = found->path;
}

/* The receiver is implied where the call has none, as when one extension calls another. */
void choose_extension(struct engine *e, struct call *call)
{
	const struct form *written = call->written;
	if (e->does->has_static_extensions)
		choose_static_extension(e, call);
	if (!file_does(e)->has_extensions || !written->name)
		return;
	if (written->kind == FORM_NAME && is_extension(call->callee)) {
		const char *name = written->aside ? written->aside->name : NAME("this");
		const struct value *receiver = name ? find_variable(e, name, false) : NULL;
		put_first(call, (struct operand){receiver ?: &value_unknown, written->aside, NULL});
	}
	if (!call->receiver.value || call->callee->kind != VALUE_UNKNOWN)
		return;
	const struct value *found =
		find_variable(e, written->name, true) ?: find_top_level(e, written->name);
	if (!found || (found->kind != VALUE_FUNCTION && !found->unread))
		return;
	struct call extended = *call;
	put_first(&extended, call->receiver);
	const struct taints *reason = NULL;
	if (found->kind != VALUE_FUNCTION) {
		if (worth_following(e, &extended, &reason))
			want_files(e, found->unread, reason, call->at);
		return;
	}
	if (is_extension(found)) {
		/* A member wins over an extension of another type. */
		const struct form *type = form_type(form_parameters(found->closure->form)->kids[0]);
		const struct path *given = call->receiver.value->path;
		if (is_described(e, call->path) && given && isupper((unsigned char)*given->name) &&
		    type->name != given->name && type->name != NAME("String"))
			return;
		*call = extended;
	} else if (!(written->flags & FORM_IMPLIED) && !is_local(e, written->name)) {
		return;
	}
	call->receiver = (struct operand){0};
	call->callee = found;
	call->path = found->path;
}

/* Readies a call of the accessor, if the owner has it or a rule describes it. */
static bool find_accessor(struct engine *e, struct call *call, const struct value *owner,
			  const char *verb)
{
	if (!islower((unsigned char)*call->at->name))
		return false;
	const char *name = accessor_name(e, verb, call->at->name);
	const struct value *found =
		owner && owner->class ? class_member(e, owner->class, name, -1) : NULL;
	if (owner &&
	    (found ? found->kind == VALUE_FUNCTION : is_described(e, member_path(owner, name)))) {
		call->receiver = (struct operand){owner, form_object(call->at), NULL};
		call->callee = read_member(e, owner, name, call->at, true);
	} else {
		call->callee =
			owner || !is_local(e, call->at->name) ? find_variable(e, name, true) : NULL;
		const struct closure *closure = call->callee ? call->callee->closure : NULL;
		if (!closure || !closure->form || !(closure->form->flags & FORM_ACCESSOR) ||
		    is_extension(call->callee) != (owner != NULL))
			return false;
		if (owner)
			put_first(call, (struct operand){owner, form_object(call->at), NULL});
	}
	call->path = call->callee->path;
	return call->path && !(call->callee->closure && call->callee->closure->running);
}

const struct value *call_getter(struct engine *e, const struct value *owner, const struct form *at)
{
	if (!file_does(e)->properties_call_accessors || (owner && value_member(owner, at->name)))
		return NULL;
	struct call call = {.at = at};
	return find_accessor(e, &call, owner, "get") ? call_value(e, &call) : NULL;
}

void call_setter(struct engine *e, const struct value *owner, const struct form *target,
		 const struct operand *value)
{
	if (!file_does(e)->properties_call_accessors || target->kind != FORM_FIELD)
		return;
	struct call call = {.at = target};
	call_add(&call, value->value, value->form, NULL);
	if (find_accessor(e, &call, owner, "set"))
		call_value(e, &call);
}

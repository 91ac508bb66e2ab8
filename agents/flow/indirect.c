#include "agents/flow/indirect.h"

#include "agents/code/scopes.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"
#include "base/text.h"

/* The path in `join(__dirname, "a")` or `__dirname + "/a"`, from the file's folder; or NULL. */
static const char *path_beside_file(struct engine *e, const struct form *form,
				    const struct value *path)
{
	uint32_t first = form_first_item(form) * (form->kind == FORM_CALL);
	if (first >= form->count || form->kids[first]->kind != FORM_NAME ||
	    form->kids[first]->name != NAME("__dirname") || !path->text ||
	    path->text[0] != TEXT_HOLE || strchr(path->text + 1, TEXT_HOLE))
		return NULL;
	return arena_format(e->arena, ".%s", path->text + 1);
}

static const struct value *load_module(struct engine *e, const struct call *call)
{
	const struct operand *name = call->operands;
	if (!call->count || !name->form || name->value->flags & VALUE_TAINTED)
		return NULL;
	const char *module = value_key(name->value) ?: path_beside_file(e, name->form, name->value);
	return module ? module_named(e, name_of(module)) : NULL;
}

static const struct value *call_member(struct engine *e, const struct call *call,
				       struct operand receiver, const char *name, size_t first)
{
	struct call meant = {.at = call->at,
			     .receiver = receiver,
			     .callee = read_member(e, receiver.value, name, call->at, true)};
	meant.path = meant.callee->path;
	for (const struct operand *at = call->operands + first; at < call->operands + call->count;
	     at++)
		call_add(&meant, at->value, at->form, at->keyword);
	return call_value(e, &meant);
}

static const struct value *call_by_name(struct engine *e, const struct call *call)
{
	const char *name = call->count ? value_key(call->operands[0].value) : NULL;
	struct operand receiver = call->receiver;
	receiver.value = receiver.value ?: find_variable(e, NAME("this"), false);
	return name && receiver.value && call->count > 1 &&
			       call->operands[1].value->flags & VALUE_TAINTED &&
			       (receiver.value->class || receiver.value->unread)
		       ? call_member(e, call, receiver, name, 1)
		       : NULL;
}

static const struct value *tap(struct engine *e, const struct call *call)
{
	if (!call->receiver.value || call->count != 1 ||
	    call->operands[0].value->kind != VALUE_FUNCTION)
		return NULL;
	/* The object may have no name under which the block's changes could be stored. */
	struct form *held = arena_alloc(e->arena, sizeof(*held));
	*held = (struct form){.kind = FORM_NAME,
			      .name = NAME("tapped object"),
			      .line = call->at->line,
			      .end_line = call->at->line,
			      .start = call->at->start,
			      .end = call->at->start};
	scope_set(e, e->frame->scope, held->name, call->receiver.value);
	struct call block = {.at = call->at, .callee = call->operands[0].value};
	call_add(&block, call->receiver.value, held, NULL);
	call_value(e, &block);
	const struct value *changed = eval_quietly(e, held);
	if (changed->flags & VALUE_TAINTED)
		store_back(e, call->receiver.form, changed);
	return changed;
}

const struct value *call_indirectly(struct engine *e, const struct call *call)
{
	const char *name = call->written->kind == FORM_NAME || call->written->kind == FORM_FIELD
				   ? call->written->name
				   : NULL;
	if (!name || call->callee->kind != VALUE_UNKNOWN)
		return NULL;
	if (e->panic && text_equal(name, e->does->recovery_call))
		return e->panic;
	if (text_equal(name, e->does->tapping_method))
		return tap(e, call);
	if (words_contain(e->does->module_loaders, name))
		return load_module(e, call);
	return words_contain(e->does->calls_by_name, name) ? call_by_name(e, call) : NULL;
}

/* The `b` of `delegate :a, to: :b`. */
static const char *delegate_of(struct engine *e, const struct class *class, const char *method)
{
	form_each_item (macro, form_body(class->form ?: form_none())) {
		if (!text_equal(form_callee(macro)->name, e->does->delegating_macro))
			continue;
		bool is_listed = false;
		form_each_item (argument, macro) {
			is_listed |= argument->kind == FORM_TEXT && argument->name == method;
			if (is_listed && form_key(argument)->name == NAME("to") &&
			    form_value(argument)->kind == FORM_TEXT)
				return form_value(argument)->name;
		}
	}
	return NULL;
}

static const struct value *read_attribute(struct engine *e, const struct value *owner,
					  const char *name, const struct form *at)
{
	const struct value *member = read_member(e, owner, name, at, true);
	if (member->kind == VALUE_FUNCTION)
		return call_value(e,
				  &(struct call){.at = at, .path = member->path, .callee = member});
	return *name == '@' ? member
			    : read_member(e, owner, name_of(arena_format(e->arena, "@%s", name)),
					  at, false);
}

static const struct value *behind_facade(struct engine *e, struct class *class)
{
	const struct value *accessor = class_member(e, class, name_of(e->does->facade_method), -1);
	const struct form *function =
		accessor && accessor->closure ? accessor->closure->form : NULL;
	form_each_item (statement, form_body(function ?: form_none())) {
		if (statement->kind != FORM_RETURN || form_value(statement)->name != NAME("class"))
			continue;
		const struct value *named =
			eval_in(e, class->scope, form_object(form_value(statement)));
		return named->kind != VALUE_CLASS ? named
		       : named->class != class    ? class_instance(e, named->class)
						  : NULL;
	}
	return NULL;
}

const struct value *call_handed_on(struct engine *e, const struct call *call)
{
	const struct value *owner = call->receiver.value, *other = NULL;
	if (!owner && e->does->delegating_macro)
		owner = find_variable(e, NAME("this"), false);
	if (!owner || !owner->class || !call->written || !call->written->name)
		return NULL;
	const char *name = call->written->name;
	const char *delegate =
		e->does->delegating_macro ? delegate_of(e, owner->class, name) : NULL;
	if (delegate)
		other = read_attribute(e, owner, delegate, call->at);
	else if (e->does->facade_method && owner->kind == VALUE_CLASS)
		other = behind_facade(e, owner->class);
	return other ? call_member(e, call, (struct operand){.value = other}, name, 0) : NULL;
}

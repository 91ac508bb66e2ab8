/* Tables that a program fills with its functions and classes as it starts. */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"

static bool is_code(const struct value *value)
{
	return value->kind == VALUE_FUNCTION || (value->class && !(value->flags & VALUE_TAINTED));
}

/* A function's own tables come and go, and hold all sorts. */
static bool is_lasting(struct engine *e, const struct form *place)
{
	struct scope *scope = e->frame->scope;
	if (place && place->kind == FORM_FIELD)
		return scope->class && form_object(place)->name == receiver_name(e);
	if (!place || place->kind != FORM_NAME)
		return false;
	while (scope && !scope_find(e, scope, place->name))
		scope = scope->parent;
	return scope && scope->kind <= SCOPE_CLASS;
}

const struct value *with_unnamed_member(struct engine *e, const struct operand *table,
					const struct value *member)
{
	const struct value *all = value_absorb(e->arena, table->value, member);
	return all->kind == VALUE_OBJECT && !all->class && is_code(member) &&
			       (value_member(all, DECLARED_ITEM) || is_lasting(e, table->form))
		       ? value_with_member(
				 e->arena, all, DECLARED_ITEM,
				 value_join(e->arena, value_member(all, DECLARED_ITEM), member))
		       : all;
}

void share_code(struct engine *e, const char *name, const struct value *table)
{
	struct slot *slot = table->count && e->frame->scope->kind >= SCOPE_FUNCTION
				    ? scope_find(e, e->frame->scope->module->scope, name)
				    : NULL;
	if (!slot || slot->value->class || slot->value->kind != table->kind)
		return;
	/* What a function has just stored is new, or has no name. */
	for (size_t i = 0; i < table->count; i++) {
		const struct member *member = &table->members[i];
		if (!is_code(member->value) ||
		    (i < slot->value->count && member->key != DECLARED_ITEM))
			continue;
		slot->value = member->key ? value_with_member(e->arena, slot->value, member->key,
							      member->value)
					  : value_append(e->arena, slot->value, member->value);
	}
}

static bool stores_in_table(const struct form *form)
{
	if (form_target(form)->kind == FORM_INDEX)
		return form_value(form)->kind == FORM_NAME;
	if (form_callee(form)->name == NAME("append"))
		return form->count == 2 && form->kids[1]->kind == FORM_NAME;
	bool is_nesting = form->kind == FORM_BLOCK || form->kind == FORM_FUNCTION;
	for (uint32_t i = 0; is_nesting && i < form->count; i++)
		if (stores_in_table(form->kids[i]))
			return true;
	return false;
}

void run_registering_decorators(struct engine *e, const struct form *definition)
{
	struct scope *scope = e->frame->scope;
	form_each_item (decorator, form_decorators(definition)) {
		const struct form *head =
			decorator->kind == FORM_CALL ? form_callee(decorator) : decorator;
		const struct slot *slot = scope->kind == SCOPE_MODULE && head->kind == FORM_NAME
						  ? scope_find(e, scope, head->name)
						  : NULL;
		const struct closure *closure = slot ? slot->value->closure : NULL;
		if (!closure || !closure->form || !stores_in_table(closure->form))
			continue;
		const struct value *registrar = eval(e, decorator);
		slot = scope_find(e, scope, definition->name);
		if (slot && registrar->kind == VALUE_FUNCTION)
			call_back(e, registrar, slot->value, NULL, decorator);
		current(e)->live = true;
	}
}

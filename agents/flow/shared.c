/* Input that one handler keeps in a variable of its file, where the others find it. */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/guard.h"

/* A library's object, such as a client, has its own ideas of what it gives back. */
static bool is_plain_store(const struct value *value)
{
	if (value->kind == VALUE_UNKNOWN)
		return !value->class && (!value->path || path_root(value->path)->name == NAME("?"));
	return value->kind <= VALUE_OBJECT && !value->class;
}

/* It outlives its request, so that request's checks and markers say no more about it. */
static void mark_kept(struct taint *taint, void *name)
{
	taint->id = path_child(path_child(NULL, name), taint->id->name);
	taint->whole = NULL;
	taint->severity = (int8_t)MIN_OF(taint->severity, SEVERITY_HIGH);
}

void share_input(struct engine *e, const char *name, const struct value *value)
{
	struct module *module = e->frame->scope->module;
	if (!(value->flags & VALUE_TAINTED) || e->frame->scope->kind < SCOPE_FUNCTION ||
	    !taints_from(e->arena, value_all_taints(e->arena, value), FROM_REQUEST))
		return;
	struct slot *slot = scope_find(e, module->scope, name);
	if (!slot || !is_plain_store(slot->value))
		return;
	module->learnt |= !(slot->value->flags & VALUE_TAINTED);
	const struct value *kept =
		value_edit_taints(e->arena, value_apply_facts(e->arena, value, current(e)->facts),
				  mark_kept, (void *)name);
	slot->value = value_join(e->arena, slot->value, kept);
}

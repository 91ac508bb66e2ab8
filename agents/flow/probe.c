#include "agents/flow/probe.h"

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/function.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"

static bool is_sought(const struct engine *e, const struct path *path)
{
	const struct source *file = current_file(e);
	if (file != e->file && !map_get(&e->project->sought, file->path))
		return false;
	while (path && !map_get(&e->project->sought, path->name))
		path = path->parent;
	return path;
}

bool probe_reads(struct engine *e, const struct link *link, struct source *file)
{
	bool is_on_way = map_get(&e->project->sought, file->path);
	bool is_changed = is_on_way && source_change(file);
	if (e->aim.is_sought && is_changed) {
		e->meets_change = true;
		e->fuel = 0;
	}
	/* Any file may hold a type on the way, and a module may export it under another name. */
	bool holds_body = link->kind != LINK_MODULE && link->kind != LINK_DEFINITION;
	bool reads = !is_changed && (e->aim.is_sought ? is_on_way || !holds_body
						      : is_on_way && link->kind == LINK_MODULE);
	e->aim.passes_unread |= !reads;
	return reads;
}

void probe_value(struct engine *e, const struct value *value, const struct form *at)
{
	if (!e->is_probe || !is_sought(e, value->path))
		return;
	struct aim outer = e->aim;
	e->aim.is_sought = true;
	want_files(e, value->unread, NULL, at);
	e->aim = outer;
}

/* The callee may hand its input to another of its operands. */
static void probe_members(struct engine *e, const struct value *value, const struct form *at)
{
	probe_value(e, value, at);
	for (size_t i = 0; i < value->count && --e->fuel > 0; i++)
		probe_members(e, value->members[i].value, at);
}

/* A program's own arguments and environment endanger only a shell, or memory. */
static bool holds_input(struct engine *e, const struct value *value)
{
	bool local_counts =
		e->names_a_shell || e->project->change_names_a_shell || e->does->text_is_pointer;
	const struct taints *taints = value_all_taints(e->arena, value);
	taints_each (taint, taints)
		if (taint->origin < FROM_LOCAL || (taint->origin == FROM_LOCAL && local_counts))
			return true;
	return carries_request(e, value);
}

/* Code that is not read may return the input, or store it in any object that it is given. */
static const struct value *assume_input(struct engine *e, const struct call *call,
					const struct value *result, const struct operand *operands,
					size_t count)
{
	const struct taints *input =
		source_taints(e, NULL, FROM_REQUEST, path_child(NULL, NAME("input")), call->at);
	for (const struct operand *operand = operands; operand < operands + count; operand++)
		if (operand->form && operand->form->kind == FORM_NAME &&
		    operand->form->name != receiver_name(e) &&
		    operand->value->kind < VALUE_FUNCTION && !is_namespace(operand) &&
		    !holds_input(e, operand->value))
			store_back(e, operand->form,
				   value_with_taints(e->arena, operand->value, input));
	return value_with_taints(e->arena, result, input);
}

/* Whether the search for callers has come through the function. */
static bool leads_on(const struct engine *e, const struct closure *closure)
{
	const struct source *file = closure->scope->module->file;
	if (closure->scope->kind >= SCOPE_FUNCTION || e->aim.is_sought)
		return true;
	if (file == e->file)
		return !e->only || dependents_function_at(e->only, closure->form->start);
	return !closure->form->name && map_get(&e->project->sought, file->path);
}

/* Then one summary serves all its calls, and still says what kind of thing it returns. */
static void withhold_input(struct engine *e, struct call *call)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->operands[i].value->kind < VALUE_FUNCTION)
			call->operands[i].value = &value_unknown;
	e->aim.passes_unread = true;
}

const struct value *probe_call(struct engine *e, struct call *call,
			       const struct value *(*make)(struct engine *e, struct call *call))
{
	struct operand all[MAX_OPERANDS + 1];
	size_t count = call_select(
		call, &(struct selector){.positions = UINT32_MAX, .receiver = true}, all);
	bool has_input = false, has_callback = false;
	for (size_t i = 0; i < count; i++) {
		has_input = has_input || holds_input(e, all[i].value);
		has_callback |= all[i].value->kind == VALUE_FUNCTION;
	}
	bool matters = has_input || has_callback || e->project->change_gives_input;
	for (size_t i = 0; i < count && matters; i++)
		probe_members(e, all[i].value, call->at);

	struct aim outer = e->aim;
	e->aim = (struct aim){.is_sought = matters && is_sought(e, call->path)};
	const struct closure *closure = call->callee->closure;
	if (closure && closure->form && !function_is_abstract(call->callee) &&
	    !leads_on(e, closure))
		withhold_input(e, call);
	const struct value *result = make(e, call);
	if (has_input && e->aim.passes_unread)
		result = assume_input(e, call, result, all, count);
	e->aim = outer;
	return result;
}

#include "agents/flow/probe.h"

#include <ctype.h>

#include "agents/code/definers.h"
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

static void want_as_sought(struct engine *e, const struct value *value, const struct form *at)
{
	struct aim outer = e->aim;
	e->aim.is_sought = true;
	want_files(e, value->unread, NULL, at);
	e->aim = outer;
}

void probe_value(struct engine *e, const struct value *value, const struct form *at)
{
	if (e->is_probe && is_sought(e, value->path))
		want_as_sought(e, value, at);
}

void probe_sink(struct engine *e, const struct value *value, const struct form *at)
{
	if (e->is_probe && (value->flags & VALUE_RESULT || is_sought(e, value->path)))
		want_as_sought(e, value, at);
}

/* A function or a class matters only where it is called. */
void probe_read(struct engine *e, const struct value *value, const struct form *form)
{
	const char *name = value->unread && value->path ? value->path->name : NULL;
	if (!name || !map_get(&e->project->sought, name) || !is_sought(e, value->path))
		return;
	bool is_property = form->kind == FORM_FIELD && !isupper((unsigned char)*name);
	if (is_property || !view_definers(e->project->view, e->family, name))
		vec_push(&e->values_read, value);
}

void probe_end(struct engine *e)
{
	struct frame frame = {.scope = module_load(e, e->file)->scope};
	e->frame = &frame;
	for (size_t i = 0; e->has_met_input && i < e->values_read.len; i++)
		want_as_sought(e, e->values_read.items[i], e->file->form);
	e->frame = NULL;
}

/* The callee may hand its input to another of its operands. */
static void probe_members(struct engine *e, const struct value *value, const struct form *at)
{
	probe_value(e, value, at);
	for (size_t i = 0; i < value->count && --e->fuel > 0; i++)
		probe_members(e, value->members[i].value, at);
}

/* A program's own arguments and environment endanger only a shell, or memory. */
static bool local_input_counts(struct engine *e)
{
	return e->project->change_names_a_shell || e->does->text_is_pointer ||
	       names_a_shell(e, e->file);
}

static bool holds_input(struct engine *e, const struct value *value)
{
	const struct taints *taints = value_all_taints(e->arena, value);
	taints_each (taint, taints)
		if (taint->origin < FROM_LOCAL ||
		    (taint->origin == FROM_LOCAL && local_input_counts(e)))
			return true;
	return carries_request(e, value);
}

static void feed_callbacks(struct engine *e, const struct value *value, const struct value *input,
			   const struct form *at)
{
	if (value->kind == VALUE_FUNCTION)
		call_back(e, value, input, input, at);
	for (size_t i = 0; i < value->count && !value->class; i++)
		if (value->members[i].value->kind == VALUE_FUNCTION)
			call_back(e, value->members[i].value, input, input, at);
}

/* Code that is not read may return input, or hand it to any object or function that it is given. */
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
		    !(operand->value->flags & VALUE_TAINTED))
			store_back(e, operand->form,
				   value_with_taints(e->arena, operand->value, input));
	const struct value *given = value_with_taints(e->arena, &value_unknown, input);
	for (const struct operand *operand = operands; operand < operands + count; operand++)
		feed_callbacks(e, operand->value, given, call->at);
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
static void withhold_input(struct call *call)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->operands[i].value->kind < VALUE_FUNCTION)
			call->operands[i].value = &value_unknown;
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
	bool withholds = closure && closure->form && !function_is_abstract(call->callee) &&
			 !leads_on(e, closure);
	if (withholds)
		withhold_input(call);
	const struct value *result = make(e, call);
	bool assumes = e->aim.passes_unread || (withholds && has_input);
	e->has_met_input |= has_input || assumes;
	if (assumes)
		result = assume_input(e, call, result, all, has_input ? count : 0);
	e->aim = outer;
	return result;
}

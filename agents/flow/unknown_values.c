#include "agents/flow/unknown_values.h"

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"

#define MAX_VALUE_BYTES 200
#define MAX_DEPTH 12

/* What the way from the sink down to a part has passed. */
struct way {
	flaw_set safe;
	unsigned flags, depth;
	bool is_edited;
};

static const struct taints *parts_of(struct engine *e, const struct form *form, struct way way);

static const struct taints *as_part(struct engine *e, const struct form *form, struct way way)
{
	if (!way.is_edited || form->end - form->start > MAX_VALUE_BYTES)
		return NULL;
	auto_buf struct buf text = BUF_INIT(2 * MAX_VALUE_BYTES);
	buf_add_text(&text, UNKNOWN_VALUE_MARK);
	buf_add_form(&text, form);
	return taints_mark(e->arena,
			   source_taints(e, NULL, FROM_PARAMETER,
					 path_child(NULL, name_of(buf_text(&text))), form),
			   way.safe, way.flags | TAINT_TEXT, TAINT_WHOLE);
}

static const struct taints *parts_among(struct engine *e, const struct form *form, struct way way)
{
	const struct taints *parts = NULL;
	for (uint32_t i = form->kind == FORM_CALL; i < form->count; i++)
		parts = taints_union(e->arena, parts, parts_of(e, form->kids[i], way));
	return parts;
}

static const struct taints *parts_of_call(struct engine *e, const struct form *call, struct way way)
{
	const struct form *callee = form_callee(call), *receiver = form_object(callee);
	const struct path *path = is_place(callee)             ? eval_quietly(e, callee)->path
				  : callee->kind == FORM_FIELD ? path_unowned(callee->name)
							       : NULL;
	bool passes_on = false;
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++) {
		if ((*rule)->when || (*rule)->event != ON_CALL ||
		    ((*rule)->kind != RULE_SANITISER && (*rule)->kind != RULE_PROPAGATOR))
			continue;
		passes_on |= (*rule)->kind == RULE_SANITISER || (*rule)->operation <= DO_SAME;
		way.safe |= (*rule)->kind == RULE_SANITISER ? (*rule)->flaws : 0;
		way.flags |= (*rule)->operation == DO_FORMAT ? TAINT_BUILT : 0;
	}
	if (!passes_on)
		return as_part(e, call, way);
	return call->count > 1 ? parts_among(e, call, way) : parts_of(e, receiver, way);
}

static const struct taints *parts_of_place(struct engine *e, const struct form *place,
					   struct way way)
{
	const struct value *value = eval_quietly(e, place);
	const struct slot *slot =
		place->kind == FORM_NAME ? scope_find(e, e->frame->scope, place->name) : NULL;
	if (value->flags & (VALUE_TAINTED | VALUE_CONSTANT | VALUE_PLAIN) ||
	    value->kind > VALUE_TEXT)
		return NULL;
	return slot && slot->given && slot->given->end < place->start
		       ? parts_of(e, slot->given, way)
		       : as_part(e, place, way);
}

static const struct taints *parts_of(struct engine *e, const struct form *form, struct way way)
{
	if (way.depth++ > MAX_DEPTH || --e->fuel <= 0)
		return NULL;
	way.is_edited |= change_adds(source_change(e->file), form->line, form->line);
	if (is_place(form))
		return parts_of_place(e, form, way);
	switch (form->kind) {
	case FORM_CALL:
		return parts_of_call(e, form, way);
	case FORM_CAST:
		if (value_as_type(e, &value_unknown, form_type(form))->flags & VALUE_PLAIN)
			way.safe = e->rules->data_flaws;
		return parts_of(e, form_value(form), way);
	case FORM_BINARY:
	case FORM_CONCAT:
		way.flags |= TAINT_BUILT;
		return form->kind == FORM_CONCAT || form->name == NAME("+") ||
				       form->name == NAME("%")
			       ? parts_among(e, form, way)
			       : NULL;
	case FORM_LIST:
		return parts_among(e, form, way);
	default:
		return NULL;
	}
}

static void mark_operand(struct engine *e, struct operand *operand, struct way way)
{
	const struct value *value = operand->value;
	if (!operand->form || !value || value->flags & (VALUE_TAINTED | VALUE_CONSTANT))
		return;
	bool by_item = value->kind == VALUE_LIST && operand->form->kind == FORM_LIST &&
		       value->count == operand->form->count;
	const struct taints *parts = by_item ? NULL : parts_of(e, operand->form, way);
	if (parts)
		operand->value = value_with_taints(e->arena, value, parts);
	if (by_item)
		operand->value = value_of_kind(e->arena, VALUE_LIST);
	for (size_t i = 0; by_item && i < value->count; i++) {
		struct operand item = {value->members[i].value, operand->form->kids[i], NULL};
		mark_operand(e, &item, way);
		operand->value = value_append(e->arena, operand->value, item.value);
	}
}

static bool is_edited(const struct engine *e, const struct change *change, const struct form *form)
{
	return (e->project->tree == TREE_HEAD ? change_adds : change_removes)(change, form->line,
									      form->end_line);
}

const struct call *with_unknown_values(struct engine *e, const struct rule *rule,
				       const struct call *call)
{
	const struct change *change = current_file(e) == e->file ? source_change(e->file) : NULL;
	if (rule->kind != RULE_SINK || rule->shape == SHAPE_REGEX || !change || !change->old_file ||
	    !change->new_file || !is_edited(e, change, e->frame->scope->form ?: call->at))
		return call;
	/* The head asks only about what is edited; the base must answer for all of it. */
	struct way way = {.is_edited =
				  e->project->tree == TREE_BASE || is_edited(e, change, call->at)};
	struct call *marked = arena_alloc(e->arena, sizeof(*marked));
	*marked = *call;
	mark_operand(e, &marked->receiver, way);
	for (size_t i = 0; i < marked->count; i++)
		mark_operand(e, &marked->operands[i], way);
	return marked;
}

/* Schemas that are built by calls, as Zod's and Joi's are. */
#include "agents/flow/operation.h"

const struct value *operate_constrain(const struct work *w)
{
	const struct value *receiver = w->call->receiver.value;
	if (call_taints(w->e, w->call,
			&(struct selector){.positions = UINT32_MAX, .receiver = true}))
		return NULL;
	struct value *schema = value_copy(
		w->e->arena, receiver && receiver->is_schema ? receiver : &value_unknown);
	schema->path = w->call->path;
	schema->is_schema = true;
	if (w->rule->operation == DO_CONSTRAIN) {
		schema->ensures |= rule_ensures(w->e, w->rule, w->call);
		return schema;
	}
	const struct value *result = schema;
	for (size_t i = 0; w->subject->kind == VALUE_OBJECT && i < w->subject->count; i++)
		result = value_with_member(w->e->arena, result, w->subject->members[i].key,
					   w->subject->members[i].value);
	return w->subject->is_schema ? w->subject : result;
}

static const struct value *validated(struct engine *e, const struct value *schema,
				     const struct value *data, const struct form *at)
{
	const struct value *result = value_with_taints(
		e->arena, &value_unknown,
		taints_mark(e->arena, value_all_taints(e->arena, data), schema->ensures, 0, 0));
	for (size_t i = 0; i < schema->count && --e->fuel > 0; i++) {
		const char *key = schema->members[i].key;
		result = value_with_member(e->arena, result, key,
					   validated(e, schema->members[i].value,
						     read_member(e, data, key, at, true), at));
	}
	return result;
}

const struct value *operate_validate(const struct work *w)
{
	const struct value *schema = call_operand(w->call, &w->rule->other).value;
	if (!schema || !schema->is_schema)
		return NULL;
	const struct value *data = validated(w->e, schema, w->subject, w->call->at);
	return w->rule->type
		       ? value_with_member(w->e->arena, &value_unknown, w->rule->type->name, data)
		       : data;
}

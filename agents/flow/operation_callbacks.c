/* Propagators that run a callback. */
#include "agents/flow/operation.h"

static const struct value *callback_of(const struct work *w)
{
	const struct value *named = call_operand(w->call, &w->rule->other).value;
	for (size_t i = 0; !named && i < w->call->count; i++)
		if (w->call->operands[i].value->kind == VALUE_FUNCTION)
			return w->call->operands[i].value;
	return named;
}

const struct value *operate_iterate(const struct work *w)
{
	struct engine *e = w->e;
	const struct value *function = callback_of(w);
	if (!function || (function->kind != VALUE_FUNCTION && !function->path && !function->text))
		return NULL;
	if (function->kind == VALUE_TEXT && function->text)
		function = value_of_path(e, path_child(NULL, name_of(function->text)), NULL);
	const struct value *element =
		library_read(e, value_element(e->arena, w->subject), w->subject, w->call->at);
	bool pairs = e->does->iterates_over_pairs;
	const struct value *result =
		call_back(e, function, element, pairs ? element : NULL, w->call->at);
	if (w->rule->operation == DO_EACH)
		return w->subject;
	if (w->rule->operation == DO_FILTER)
		result = value_apply_facts(e->arena, element, result->when_true);
	return value_append(e->arena, value_of_kind(e->arena, VALUE_LIST), result);
}

/* Two rounds, so that the callback also meets what it made itself. */
const struct value *operate_fold(const struct work *w)
{
	const struct value *function = callback_of(w);
	if (!function || function->kind != VALUE_FUNCTION)
		return NULL;
	const struct value *element = value_element(w->e->arena, w->subject);
	const struct value *sum = w->call->count > 1 ? w->call->operands[1].value : element;
	for (int round = 0; round < 2; round++)
		sum = value_join(w->e->arena, sum,
				 call_back(w->e, function, value_loosen(w->e->arena, sum), element,
					   w->call->at));
	return sum;
}

/* What holds for every element holds for the collection. */
static const struct fact *for_collection(struct arena *arena, const struct fact *facts)
{
	const struct fact *all = facts;
	for (; facts; facts = facts->next)
		if (facts->id && facts->id->name == NAME("[]"))
			all = facts_add(arena, all, facts->id->parent, facts->safe);
	return all;
}

const struct value *operate_quantify(const struct work *w)
{
	struct arena *arena = w->e->arena;
	const struct value *function = callback_of(w), *test = value_element(arena, w->subject);
	if (function)
		test = call_back(w->e, function, test, NULL, w->call->at);
	struct value *result = value_of_kind(arena, VALUE_BOOL);
	/* One element that passes says nothing about the rest. */
	bool trusted = function && !(w->subject->flags & VALUE_TAINTED);
	if (w->rule->operation == DO_ALL || trusted)
		result->when_true = for_collection(arena, test->when_true);
	if (w->rule->operation == DO_ANY || trusted)
		result->when_false = for_collection(arena, test->when_false);
	return result;
}

/* A promise stands for the value that it will have. */
const struct value *operate_promise(const struct work *w)
{
	const struct value *function = callback_of(w);
	if (!function)
		return NULL;
	if (!(w->call->at->flags & FORM_NEW))
		return call_back(w->e, function, w->subject, NULL, w->call->at);
	const struct value *resolve = continuation_new(w->e);
	call_back(w->e, function, resolve, NULL, w->call->at);
	return resolve->closure->resolved ? value_loosen(w->e->arena, resolve->closure->resolved)
					  : &value_unknown;
}

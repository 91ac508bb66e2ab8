/* Propagators that run a callback. */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/operation.h"

static const struct value *callback_of(const struct work *w)
{
	const struct value *named = call_operand(w->call, &w->rule->other).value;
	for (size_t i = 0; !named && i < w->call->count; i++)
		if (w->call->operands[i].value->kind == VALUE_FUNCTION)
			return w->call->operands[i].value;
	/* A function of a file that is not read yet is only a name. */
	const struct operand *only = !named && w->call->count == 1 ? w->call->operands : NULL;
	return only && only->form && is_place(only->form) && only->value->unread &&
			       !(only->value->flags & (VALUE_TAINTED | VALUE_RESULT)) &&
			       w->subject->flags & VALUE_TAINTED
		       ? only->value
		       : named;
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
static const struct fact *for_collection(struct engine *e, const struct fact *facts)
{
	const struct fact *all = facts;
	for (; facts; facts = facts->next)
		if (facts->id && facts->id->name == NAME("[]") && facts->id->parent)
			all = facts_add_for_items(e, all, facts->id->parent, facts->safe);
	return all;
}

/* One element that passes says nothing about the rest, but may about other data. */
static const struct fact *beside_elements(struct arena *arena, const struct fact *facts)
{
	const struct fact *kept = NULL;
	for (; facts; facts = facts->next) {
		const struct path *at = facts->id;
		while (at && at->name != NAME("[]"))
			at = at->parent;
		if (!at)
			kept = facts_add(arena, kept, facts->id, facts->safe);
	}
	return kept;
}

const struct value *operate_quantify(const struct work *w)
{
	struct arena *arena = w->e->arena;
	const struct value *function = callback_of(w), *test = value_element(arena, w->subject);
	if (function)
		test = call_back(w->e, function, test, NULL, w->call->at);
	struct value *result = value_of_kind(arena, VALUE_BOOL);
	bool trusted = function && !(w->subject->flags & VALUE_TAINTED);
	if (w->rule->operation == DO_ALL || trusted)
		result->when_true = for_collection(w->e, test->when_true);
	else if (!function && w->subject->count == 1)
		result->when_true = beside_elements(arena, test->when_true);
	if (w->rule->operation == DO_ANY || trusted)
		result->when_false = for_collection(w->e, test->when_false);
	return result;
}

const struct value *operate_find(const struct work *w)
{
	const struct value *function = callback_of(w),
			   *element = value_element(w->e->arena, w->subject);
	if (!function || function->kind != VALUE_FUNCTION)
		return NULL;
	const struct value *test = call_back(w->e, function, element, NULL, w->call->at);
	if (!test->when_true)
		return NULL;
	struct arena *arena = w->e->arena;
	struct value *found = value_copy(
		arena, value_loosen(arena, value_apply_facts(arena, element, test->when_true)));
	found->when_true = w->subject->flags & VALUE_TAINTED ? NULL : test->when_true;
	return found;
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

/* A job's class stands for the method that `type` names, and a pair for an owner's method. */
static const struct value *callable_of(const struct work *w)
{
	const struct value *given = w->subject;
	if (given->kind == VALUE_CLASS && w->rule->type)
		return read_member(w->e, class_instance(w->e, given->class), w->rule->type->name,
				   w->call->at, true);
	const char *method = given->kind == VALUE_LIST && given->count == 2
				     ? value_key(given->members[1].value)
				     : NULL;
	if (!method)
		return given;
	const struct form *pair = w->found[0].form;
	struct operand owner = {given->members[0].value,
				pair && pair->kind == FORM_LIST ? pair->kids[0] : NULL, NULL};
	return read_member(w->e, class_named_by(w->e, &owner) ?: owner.value, method, w->call->at,
			   true);
}

/* The operands after the function are its own, or else they come in a list that `other` picks. */
const struct value *operate_call(const struct work *w)
{
	struct engine *e = w->e;
	const struct value *function = callable_of(w),
			   *list = call_operand(w->call, &w->rule->other).value;
	if (function->kind != VALUE_FUNCTION && (!function->path || function->class))
		return NULL;
	struct call call = {.at = w->call->at, .path = function->path, .callee = function};
	for (size_t i = 0; list && i < list->count; i++)
		call_add(&call, list->members[i].value, NULL, NULL);
	bool follows = w->rule->subject.receiver;
	for (const struct operand *at = w->call->operands;
	     !list && at < w->call->operands + w->call->count; at++) {
		if (follows)
			call_add(&call, at->value, NULL, at->keyword);
		follows |= at->value == w->subject;
	}
	const struct taints *reason = NULL;
	if (!worth_following(e, &call, &reason))
		return NULL;
	const struct value *result = call_value(e, &call);
	/* It runs apart from its caller, which goes on even if it fails. */
	current(e)->live = true;
	return value_with_taints(e->arena, &value_unknown, value_all_taints(e->arena, result));
}

/* Applies the rules to calls, reads and assignments. */

#include "agents/flow/library.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/input_getters.h"
#include "agents/flow/protectors.h"
#include "agents/flow/sink.h"
#include "agents/flow/unknown_values.h"
#include "agents/job/words.h"
#include "base/text.h"

#define each_rule(at, e, path, written) \
	for (const struct rule *const *at = rules_for(e, path, written); *at; at++)

const struct taints *source_taints(struct engine *e, const struct rule *rule, enum origin origin,
				   const struct path *id, const struct form *at)
{
	struct taint taint = {
		.trace = step_new(e, NULL, STEP_SOURCE, at, id->name),
		.id = id,
		.safe = rule && rule->kind == RULE_SOURCE ? rule->flaws : 0,
		.origin = (uint8_t)origin,
		.flags = rule && rule->text ? TAINT_TEXT : 0,
		.severity =
			(int8_t)(rule && rule->severity >= 0 ? rule->severity : SEVERITY_CRITICAL),
	};
	/* A call that names no input gives them all. */
	if (!(taint.flags & TAINT_TEXT) && (at->kind == FORM_FIELD || at->kind == FORM_NAME ||
					    (at->kind == FORM_CALL && at->count == 1)))
		taint.flags |= TAINT_WHOLE;
	return taints_of(e->arena, taint);
}

const char *constant_operand(const struct call *call)
{
	return call->count && !call->operands[0].keyword ? value_key(call->operands[0].value)
							 : NULL;
}

static const struct value *apply_source(struct engine *e, const struct rule *rule,
					const struct call *call, const struct value *result)
{
	const char *key = call->count ? input_key(call->operands) : NULL;
	const struct taints *taints = source_taints(
		e, rule, rule->origin, key ? path_child(call->path, key) : call->path, call->at);
	struct operand found[MAX_OPERANDS + 1];
	for (size_t i = 0, count = call_select(call, &rule->to, found); i < count; i++)
		if (!(found[i].value->flags & VALUE_PLAIN))
			store_back(e, found[i].form,
				   value_with_taints(e->arena,
						     value_loosen(e->arena, found[i].value),
						     taints));
	if (!rule->to.result)
		return result;
	struct value *input = value_with_taints(e->arena, value_loosen(e->arena, result), taints);
	input->unread = NULL;
	return input;
}

struct part_of {
	const struct taints *wholes;
	flaw_set flaws;
};

static void mark_part(struct taint *taint, void *context)
{
	const struct part_of *part = context;
	taint->whole = part->wholes->items[0].id;
	taints_each (whole, part->wholes)
		if (first_step(whole->trace) == first_step(taint->trace))
			taint->whole = whole->id;
	taint->whole_flaws = part->flaws;
	if (taint->id == taint->whole)
		taint->id = path_child(taint->id, NAME("part"));
}

static const struct value *apply_part(struct engine *e, const struct rule *rule,
				      const struct call *call, const struct value *result)
{
	const struct taints *whole = call_taints(e, call, &rule->subject);
	if (!whole)
		return result;
	const struct taints *taints =
		result->taints
			? result->taints
			: taints_mark(e->arena, whole,
				      e->rules->data_flaws & ~ALL_FRAGMENTS & ~rule->flaws, 0, 0);
	struct value *part = value_with_taints(
		e->arena, result,
		taints_edit(e->arena, taints, mark_part, &(struct part_of){whole, rule->flaws}));
	/* A URL with no host stays on this site. */
	if (rule->flaws & e->rules->url_flaws)
		part->when_false = facts_for(e, value_with_taints(e->arena, &value_unknown, whole),
					     rule->flaws);
	return part;
}

static void mark_shell_word(struct taint *taint, void *context)
{
	const struct rule *rule = context;
	/* What was safe before, such as a number, does not depend on the quoting. */
	taint->place |= rule->flaws & ~taint->safe ? PLACE_SHELL_WORD : 0;
}

static const struct value *apply_sanitiser(struct engine *e, const struct rule *rule,
					   const struct call *call, const struct value *result)
{
	const struct taints *taints = result->flags & VALUE_TAINTED
					      ? value_all_taints(e->arena, result)
					      : call_taints(e, call, &rule->subject);
	/* A known length says nothing of what was measured. */
	if ((!taints && !result->unread) ||
	    (result->kind == VALUE_NUMBER && result->flags & VALUE_EXACT))
		return result;
	/* It is other data than went in: a check of a name's extension says nothing of the name. */
	taints = taints_refine(e->arena, taints, call->path->name);
	if (rule->quotes_for_shell)
		taints = taints_edit(e->arena, taints, mark_shell_word, (void *)rule);
	struct value clean = *result;
	clean.count = 0;
	clean.unread = rule->flaws == e->rules->data_flaws && !rule->own ? NULL : clean.unread;
	return value_with_taints(e->arena, &clean,
				 taints_mark(e->arena, taints, rule->flaws, 0, 0));
}

static const struct value *apply_type(struct engine *e, const struct rule *rule,
				      const struct value *result)
{
	struct value *typed = value_copy(e->arena, result);
	typed->path = rule->type;
	typed->unread = NULL;
	typed->flags |= VALUE_TYPED | (rules_is_carrier(e->rules, rule->type) ? VALUE_CARRIER : 0);
	if (rule->type->name == NAME("error"))
		typed->truth = 1;
	return typed;
}

static const struct value *apply_to_result(struct engine *e, const struct rule *rule,
					   const struct call *call, const struct value *result)
{
	switch (rule->kind) {
	case RULE_SOURCE:
		return apply_source(e, rule, call, result);
	case RULE_SANITISER:
		return apply_sanitiser(e, rule, call, result);
	case RULE_PART:
		return apply_part(e, rule, call, result);
	case RULE_TYPE:
		return apply_type(e, rule, result);
	case RULE_READ:
		return read_record(e, rule, call, result);
	case RULE_WRITE:
		write_record(e, rule, call);
		return result;
	case RULE_PROPAGATOR:
		if (rule->operation == DO_VALIDATE && rule->event == ON_READ)
			return validated_by_class(e, call->receiver.value,
						  result->taints ? result : call->receiver.value)
				       ?: result;
		return rule->operation == DO_LAST_MATCH &&
				       scope_find(e, e->frame->scope, LAST_MATCH)
			       ? scope_find(e, e->frame->scope, LAST_MATCH)->value
			       : result;
	case RULE_GUARD:
		return apply_guard(e, rule, call, result);
	default:
		return result;
	}
}

static bool decodes(struct engine *e, const struct path *path)
{
	each_rule (rule, e, path, NULL)
		if ((*rule)->kind == RULE_PROPAGATOR && (*rule)->operation == DO_DECODE)
			return true;
	return false;
}

const struct value *library_result(struct engine *e, const struct call *call,
				   const struct value *result, bool own)
{
	result = credit_protector(e, call, result);
	if (!call->path)
		return result;
	/* A name is guessed at only once, and not when it is known, as `unescape` is. */
	bool known = decodes(e, call->path);
	bool is_checked = false;
	bool defined = call->callee->kind == VALUE_FUNCTION || call->callee->kind == VALUE_CLASS;
	each_rule (at, e, call->path, call->written) {
		const struct rule *rule = *at;
		bool protects = rule->kind == RULE_SANITISER || rule->kind == RULE_GUARD;
		if (rule->event > ON_READ || (!rule->own && (own || (defined && !protects))))
			continue;
		bool guessed = protects && rule->guessed && !rule->own;
		if ((guessed && (rule->kind == RULE_GUARD ? is_checked : known)) ||
		    !rule_applies(e, rule, call))
			continue;
		known |= rule->kind == RULE_SANITISER;
		is_checked |= rule->kind == RULE_GUARD && guessed;
		result = apply_to_result(e, rule, call, result);
	}
	return result;
}

const struct value *library_read(struct engine *e, const struct value *value,
				 const struct value *owner, const struct form *at)
{
	const struct rule *const *rules =
		rules_for(e, value->path, owner && at->kind != FORM_FIELD ? NULL : at);
	if (!value->path || !*rules)
		return value;
	struct call call = {
		.at = at, .path = value->path, .callee = value, .receiver.value = owner};
	for (; *rules; rules++) {
		if ((*rules)->event != ON_READ || !rule_applies(e, *rules, &call))
			continue;
		if ((*rules)->kind == RULE_UNSAFE)
			check_sink(e, *rules, &call);
		value = apply_to_result(e, *rules, &call, value);
	}
	return value;
}

void library_assign(struct engine *e, const struct path *path, const struct operand *value,
		    const struct form *at)
{
	each_rule (rule, e, path, at->kind == FORM_ASSIGN ? form_target(at) : NULL) {
		if ((*rule)->event != ON_ASSIGN)
			continue;
		struct call call = {.at = at, .path = path};
		call_add(&call, value->value, value->form, NULL);
		if (!rule_applies(e, *rule, &call))
			continue;
		if ((*rule)->kind == RULE_GUARD)
			apply_guard(e, *rule, &call, &value_unknown);
		else
			check_sink(e, *rule, with_unknown_values(e, *rule, &call));
	}
}

/* As in `series([function () {}])` and `ajax({success() {}})`. */
static void run_steps(struct engine *e, const struct operand *steps, const struct form *at)
{
	bool is_literal = steps->form->kind == FORM_LIST || steps->form->kind == FORM_MAP;
	for (size_t i = 0; is_literal && e->frame->calls && i < steps->value->count; i++) {
		const struct value *step = steps->value->members[i].value;
		if (step->kind == VALUE_FUNCTION && step->closure->form && !step->closure->ran &&
		    step->closure->scope == e->frame->scope)
			call_back(e, step, NULL, NULL, at);
	}
}

/* As in `convert(text, (error, result) => {})`. */
static void hand_result_to(struct engine *e, const struct value *callback, const struct call *call)
{
	const struct value *result =
		value_with_taints(e->arena, &value_unknown, assumed_taints(e, call));
	const struct form *parameters = form_parameters(callback->closure->form);
	const char *first = parameters->count ? form_target(parameters->kids[0])->name : NULL;
	if (first && name_has_word(first, "e err error"))
		call_back(e, callback, &value_unknown, result, call->at);
	else
		call_back(e, callback, NULL, NULL, call->at);
}

/* Runs the functions that a library is given, as it presumably will. */
static void run_callbacks(struct engine *e, const struct call *call, const struct rule *handler,
			  bool described)
{
	const struct value *receiver = call->receiver.value;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *function = call->operands[i].value;
		bool nested = e->frame->scope->kind >= SCOPE_FUNCTION;
		if (nested && !handler && call->operands[i].form)
			run_steps(e, &call->operands[i], call->at);
		if (function->kind != VALUE_FUNCTION || !function->closure->form)
			continue;
		if (handler && (!nested || e->frame->entry) &&
		    function->closure->scope->module->file == e->file &&
		    !function->closure->entered)
			function->closure->handler = handler;
		else if (handler)
			call_back(e, function, handler_operand(e, handler, 0, call->at),
				  handler_operand(e, handler, 1, call->at), call->at);
		else if (receiver && taints_without(e->arena, value_all_taints(e->arena, receiver),
						    FROM_PARAMETER))
			call_back(e, function, value_element(e->arena, receiver), NULL, call->at);
		else if (nested && !described && assumed_taints(e, call))
			hand_result_to(e, function, call);
		else if (nested && function->closure->form == call->operands[i].form)
			call_back(e, function, NULL, NULL, call->at);
	}
}

/* `_.trim(text)` is not the `trim` that a rule for strings describes. */
static bool mistakes_for_method(const struct rule *rule, const struct call *call)
{
	return rule->subject.receiver && !rule->subject.positions && call->count &&
	       is_namespace(&call->receiver) && call->operands[0].value->taints &&
	       rule->operation <= DO_SAME;
}

const struct value *library_call(struct engine *e, struct call *call)
{
	const struct value *folded = folded_call(e, call);
	if (folded)
		return folded;
	const struct value *result = follow_input_getter(e, call);
	if (result)
		return result;
	const struct rule *handler = NULL;
	bool is_sink = false, exits = false, described = false, runs_sql = false;
	each_rule (at, e, call->path, call->written) {
		const struct rule *rule = *at;
		described |= rule->event <= ON_READ && rule->kind != RULE_PROPAGATOR &&
			     rule->kind != RULE_UNSAFE;
		if (rule->event > ON_READ || (rule->kind == RULE_PROPAGATOR && result) ||
		    !rule_applies(e, rule, call))
			continue;
		if (rule->kind == RULE_SINK || rule->kind == RULE_UNSAFE)
			check_sink(e, rule, with_unknown_values(e, rule, call));
		else if (rule->kind == RULE_PROPAGATOR && !mistakes_for_method(rule, call))
			result = operate(e, rule, call);
		is_sink |= rule->kind == RULE_SINK && rule->role == ROLE_DANGER;
		runs_sql |= rule->kind == RULE_SINK && rule->flaw->cwe == CWE_SQL_INJECTION;
		exits |= rule->kind == RULE_EXIT;
		handler = rule->kind == RULE_HANDLER ? rule : handler;
	}
	note_route(e, call);
	/* A filter that answers the request keeps the action from running. */
	exits |= e->in_filter && call->path &&
		 words_contain("head render redirect_to redirect_back", call->path->name);
	if (!result || handler)
		run_callbacks(e, call, handler, described);
	if (!result && call->path)
		result = call_accessor(e, call);
	result = result ? result : default_result(e, call, is_sink, described);
	if (runs_sql)
		result = run_statement(e, call, result);
	result = library_result(e, call, result, false);
	if (exits)
		throw_value(e, value_with_taints(
				       e->arena, &value_unknown,
				       call_taints(e, call,
						   &(struct selector){.positions = UINT32_MAX})));
	current(e)->live &= !exits;
	return result;
}

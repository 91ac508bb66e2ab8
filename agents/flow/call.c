/* Calls: gathers the operands, and chooses between the repository's code and the rules. */
#include <ctype.h>

#include "agents/flow/assign.h"
#include "agents/flow/call.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/indirect.h"
#include "agents/flow/input_getters.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/probe.h"
#include "agents/flow/protectors.h"
#include "agents/flow/sink.h"
#include "agents/flow/template.h"
#include "agents/job/words.h"

void call_add(struct call *call, const struct value *value, const struct form *form,
	      const char *keyword)
{
	if (call->count < MAX_OPERANDS)
		call->operands[call->count++] = (struct operand){value, form, keyword};
	/* The last place stands for all later operands. */
	else if (value && value->flags & VALUE_TAINTED)
		call->operands[MAX_OPERANDS - 1] = (struct operand){value, form, keyword};
}

static const struct value *option_in(const struct value *options, const char *keywords)
{
	for (size_t i = 0; options->kind == VALUE_OBJECT && i < options->count; i++)
		if (words_contain(keywords, options->members[i].key))
			return options->members[i].value;
	return NULL;
}

size_t call_select(const struct call *call, const struct selector *selector, struct operand *found)
{
	size_t count = 0, position = 0;
	if (selector->receiver && call->receiver.value)
		found[count++] = call->receiver;
	else if (selector->field && call->receiver.value &&
		 value_member(call->receiver.value, selector->field))
		found[count++] = (struct operand){
			value_member(call->receiver.value, selector->field), NULL, NULL};
	for (size_t i = 0; i < call->count; i++) {
		const struct operand *operand = &call->operands[i];
		const struct value *option =
			selector->keywords ? option_in(operand->value, selector->keywords) : NULL;
		bool chosen = operand->keyword
				      ? selector->positions == UINT32_MAX ||
						words_contain(selector->keywords, operand->keyword)
				      : selector->positions >> position++ & 1;
		if (option)
			found[count++] = (struct operand){option, NULL, NULL};
		else if (chosen || (selector->last && i + 1 == call->count))
			found[count++] = *operand;
	}
	return count;
}

struct operand call_operand(const struct call *call, const struct selector *selector)
{
	struct operand found[MAX_OPERANDS + 1];
	return call_select(call, selector, found) ? found[0] : (struct operand){0};
}

const struct taints *call_taints(struct engine *e, const struct call *call,
				 const struct selector *selector)
{
	struct operand found[MAX_OPERANDS + 1];
	const struct taints *taints = NULL;
	for (size_t i = 0, count = call_select(call, selector, found); i < count; i++)
		taints = taints_union(e->arena, taints, value_all_taints(e->arena, found[i].value));
	return taints;
}

const struct taints *call_input(struct engine *e, const struct call *call)
{
	const struct taints *input = NULL;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *value = call->operands[i].value;
		const struct taints *taints =
			value->flags & VALUE_CARRIER ? NULL : value_all_taints(e->arena, value);
		taints_each (taint, taints)
			if (taint->origin == FROM_REQUEST && taint->safe != e->rules->data_flaws)
				input = taints_union(e->arena, input, taints_of(e->arena, *taint));
	}
	return input;
}

static void add_operand(struct engine *e, struct call *call, const struct form *form)
{
	if (form->kind == FORM_PAIR) {
		const char *keyword = value_key(eval(e, form->kids[0]));
		struct operand operand = {eval(e, form->kids[1]), form->kids[1],
					  keyword ? keyword : NAME("")};
		library_assign(e,
			       call->path ? path_child(call->path, operand.keyword)
					  : path_unowned(operand.keyword),
			       &operand, form);
		check_named_key(e, operand.keyword, operand.value, form);
		call_add(call, operand.value, operand.form, operand.keyword);
		return;
	}
	const struct value *value = eval(e, form);
	/* As in `Scan(&count)`, after which it is no constant. */
	if (form->flags & FORM_BY_REFERENCE && value->flags & VALUE_EXACT &&
	    value->kind < VALUE_LIST) {
		struct value *changed = value_copy(e->arena, value_loosen(e->arena, value));
		changed->flags &= (uint8_t)~VALUE_CONSTANT;
		value = changed;
		store_back(e, form, value);
	}
	if (form->kind != FORM_SPREAD || !value->count) {
		call_add(call, value, form, NULL);
		return;
	}
	for (size_t i = 0; i < value->count; i++)
		call_add(call, value->members[i].value, NULL, value->members[i].key);
}

#define BOUND_OPERANDS NAME("bound operands")

const struct value *with_bound_operands(struct engine *e, const struct value *function,
					const struct operand *operands, size_t count)
{
	const struct value *bound = value_of_kind(e->arena, VALUE_OBJECT);
	/* A position is a key that no keyword can be. */
	for (size_t i = 0; i < count; i++)
		bound = value_with_member(e->arena, bound,
					  operands[i].keyword
						  ?: name_of(arena_format(e->arena, "%zu", i)),
					  operands[i].value);
	return count ? value_with_member(e->arena, function, BOUND_OPERANDS, bound) : function;
}

static void add_bound_operands(struct call *call)
{
	const struct value *bound =
		call->callee->count ? value_member(call->callee, BOUND_OPERANDS) : NULL;
	for (size_t i = 0; bound && i < bound->count; i++) {
		const struct member *operand = &bound->members[i];
		call_add(call, operand->value, NULL,
			 isdigit((unsigned char)*operand->key) ? NULL : operand->key);
	}
}

bool worth_following(struct engine *e, const struct call *call, const struct taints **reason)
{
	*reason = NULL;
	if (e->aim.is_sought)
		return true;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *value = call->operands[i].value;
		if (carries_request(e, value)) {
			*reason = NULL;
			return true;
		}
		*reason = taints_union(e->arena, *reason, value_all_taints(e->arena, value));
	}
	/* A method may work on what was put into its object's fields. */
	const struct value *receiver = call->receiver.value;
	if (*reason || !receiver || !receiver->count || !(receiver->class || receiver->unread))
		return *reason;
	for (size_t i = 0; !receiver->class && e->does->writes_methods_apart && i < receiver->count;
	     i++)
		if (receiver->members[i].value->flags & VALUE_CARRIER)
			return true;
	if (receiver->kind == VALUE_OBJECT && e->does->writes_methods_apart)
		*reason = value_all_taints(e->arena, receiver);
	else if (receiver->kind != VALUE_LIST && !receiver->taints &&
		 !(receiver->flags & VALUE_CARRIER))
		*reason = taints_from(e->arena, value_all_taints(e->arena, receiver), FROM_REQUEST);
	return *reason;
}

/* A callback that the callee only stored, or ran in a way that is not followed, still runs. */
static void run_unused_callbacks(struct engine *e, const struct call *call)
{
	for (size_t i = 0; i < call->count && e->frame->scope->kind >= SCOPE_FUNCTION; i++) {
		const struct value *function = call->operands[i].value;
		if (function->closure && function->closure->form &&
		    function->closure->form == call->operands[i].form && !function->closure->ran)
			call_back(e, function, NULL, NULL, call->at);
	}
}

/* An enumeration gives only one of its members, whatever it is asked for. */
static const struct value *construct(struct engine *e, const struct call *call)
{
	const struct value *made = class_construct(e, call->callee->class, call);
	return made->taints && call->written && call->written->kind == FORM_NAME
		       ? value_as_type(e, made, call->written)
		       : made;
}

/* What `new` gives to a plain function. */
static const struct value *new_object(struct engine *e, const struct value *function)
{
	const struct value *prototype = value_member(function, NAME("prototype"));
	const struct value *object = value_heir(
		e->arena, prototype && prototype->kind != VALUE_LIST ? prototype : &value_unknown);
	return value_member(object, NAME("constructor"))
		       ? object
		       : value_with_member(e->arena, object, NAME("constructor"), &value_unknown);
}

const struct value *call_defined(struct engine *e, struct call *call)
{
	const struct value *callee = call->callee, *self = callee->self, *result = NULL;
	for (const struct rule *const *rule = rules_for(e, call->path, call->written); *rule;
	     rule++)
		if ((*rule)->own && ((*rule)->kind == RULE_SINK || (*rule)->kind == RULE_UNSAFE) &&
		    (*rule)->event != ON_ASSIGN && rule_applies(e, *rule, call))
			check_sink(e, *rule, call);
	if (callee->kind == VALUE_CLASS)
		return library_result(e, call, construct(e, call), true);
	if (!callee->closure->form) {
		struct closure *next = callee->closure;
		if (!next->ignores_errors || !call->count) {
			next->facts =
				next->ran ? facts_shared(e->arena, next->facts, current(e)->facts)
					  : current(e)->facts;
			next->ran = true;
		}
		for (size_t i = 0; i < call->count; i++)
			callee->closure->resolved = value_join(e->arena, callee->closure->resolved,
							       call->operands[i].value);
		return &value_unknown;
	}
	/* Recursion is followed only once, so its count must be able to end there. */
	for (size_t i = 0; callee->closure->running && i < call->count; i++)
		if (call->operands[i].value->kind == VALUE_NUMBER)
			call->operands[i].value = value_loosen(e->arena, call->operands[i].value);
	bool constructs = call->at->flags & FORM_NEW;
	if (constructs)
		self = new_object(e, callee);
	const struct value *before = self;
	const struct fact *known = current(e)->facts;
	const struct value *returned = invoke(e, callee, call, &self);
	result = input_by_key(e, call, returned);
	/* What a getter checked is in its result, and holds for no other key. */
	current(e)->facts = result == returned ? current(e)->facts : known;
	run_unused_callbacks(e, call);
	credit_safeguard(e, callee->closure->form, call);
	if (constructs)
		return self;
	if (self != before && !call->keeps_receiver &&
	    (call->receiver.form || !e->does->has_dynamic_this))
		store_back(e,
			   call->receiver.form
				   ? call->receiver.form
				   : &(struct form){.kind = FORM_NAME, .name = NAME("this")},
			   self);
	/* The engine may not see what a loop over characters achieves. If it saw nothing, the name
	 * decides. */
	bool unclear = callee->closure->form->flags & FORM_LOOPS &&
		       !(result->taints && result->taints->items[0].safe & ALL_FRAGMENTS);
	const struct value *escaped = unclear ? escaped_throughout(e, call, result) : NULL;
	return library_result(e, call, escaped ?: result, !unclear || escaped);
}

static bool has_body(const struct value *function)
{
	return !function->closure->form || form_body(function->closure->form)->kind != FORM_NONE;
}

const struct value *choose_overload(struct engine *e, const struct value *callee,
				    const struct call *call)
{
	if (callee->kind != VALUE_FUNCTION || !callee->self || !callee->self->class ||
	    !callee->closure->form || !callee->closure->form->name ||
	    callee->closure->form->flags & FORM_LAMBDA || !e->does->has_overloads)
		return callee;
	const struct value *overload =
		class_member(e, callee->self->class, callee->closure->form->name, (int)call->count);
	struct value *bound = value_copy(
		e->arena, overload && overload->kind == VALUE_FUNCTION ? overload : callee);
	bound->self = callee->self;
	return bound;
}

static const struct value *make_call(struct engine *e, struct call *call)
{
	const struct value *callee = call->callee = choose_overload(e, call->callee, call),
			   *receiver = call->receiver.value;
	bool defined =
		callee->kind == VALUE_CLASS || (callee->kind == VALUE_FUNCTION && has_body(callee));
	/* A subtype is meant to replace a method that does nothing. */
	if (defined && !(callee->kind == VALUE_FUNCTION && callee->self && callee->self->class &&
			 function_is_abstract(callee)))
		return call_with_overrides(e, call);

	const struct taints *reason = NULL;
	const struct value *made = NULL;
	if (worth_following(e, call, &reason)) {
		unsigned refused = e->files_refused;
		bool followed_change = e->follows_change;
		e->follows_change = followed_change || call_needs_more_files(e, call);
		want_files(e, callee->unread, reason, call->at);
		if (!defined)
			want_inherited(e, call, reason);
		const struct value *owner = callee->self ? callee->self : receiver;
		const struct value *result = call_handed_on(e, call) ?: call_on_model(e, call);
		if (!result && owner && call->path)
			result = call_elsewhere(e, call, owner, reason);
		e->follows_change = followed_change;
		if (e->files_refused != refused)
			note_unfollowed(e, call);

		if (result)
			return result;
	} else if ((made = call_for_result(e, call))) {
		return made;
	}
	return with_declared_result(e, call,
				    defined ? call_defined(e, call)
					    : with_model(e, call, library_call(e, call)));
}

const struct value *call_value(struct engine *e, struct call *call)
{
	return e->is_probe ? probe_call(e, call, make_call) : make_call(e, call);
}

const struct value *call_back(struct engine *e, const struct value *function,
			      const struct value *first, const struct value *second,
			      const struct form *at)
{
	struct call call = {.at = &(struct form){.kind = FORM_CALL},
			    .path = function->path,
			    .callee = function};
	call.at = at->flags & FORM_NEW ? at->kids[0] : at;
	if (first)
		call_add(&call, first, NULL, NULL);
	if (first && second)
		call_add(&call, second, NULL, NULL);
	return call_value(e, &call);
}

static bool is_constructor_call(const struct engine *e, const struct form *callee)
{
	return callee->kind == FORM_FIELD && callee->name == NAME("new") &&
	       e->does->constructs_by_method;
}

/* f.call(self, ...) and its like stand for the function itself. */
static bool calls_receiver(const struct engine *e, const struct value *receiver, const char *name)
{
	if (receiver->kind != VALUE_FUNCTION || value_member(receiver, name))
		return false;
	/* Where variables have types, a lambda is the one method of some interface. */
	return words_contain("call apply accept test get run invoke", name) ||
	       (e->does->variables_keep_their_type && receiver->closure->form &&
		receiver->closure->form->flags & FORM_LAMBDA && !receiver->self &&
		!words_contain("andThen compose negate and or equals toString", name));
}

/* `f.bind(self, ...)`. */
static const struct value *eval_bind(struct engine *e, const struct value *function,
				     const struct form *form)
{
	struct call call = {.at = form};
	for (uint32_t i = 2; i < form->count; i++)
		add_operand(e, &call, form->kids[i]);
	return with_bound_operands(e, function, call.operands, call.count);
}

const struct value *eval_call(struct engine *e, const struct form *form)
{
	const struct form *callee = with_implied_receiver(e, form->kids[0]);
	struct call call = {.at = form, .written = callee};
	uint32_t first = 1;
	if (callee->kind == FORM_FIELD) {
		const struct value *receiver = eval(e, form_object(callee));
		if (callee->name == NAME("bind") &&
		    (receiver->kind == VALUE_FUNCTION ||
		     (e->does->has_dynamic_this && receiver->unread && form->count > 2 &&
		      !(receiver->flags & VALUE_RESULT))))
			return eval_bind(e, receiver, form);
		if ((is_constructor_call(e, callee) && receiver->kind == VALUE_CLASS) ||
		    calls_receiver(e, receiver, callee->name)) {
			call.callee = receiver;
			first += e->does->has_dynamic_this;
		} else {
			call.receiver = (struct operand){receiver, form_object(callee), NULL};
			call.callee = read_member(e, receiver, callee->name, callee, true);
		}
	} else {
		call.callee =
			callee->kind == FORM_NAME ? read_name(e, callee, true) : eval(e, callee);
	}
	if (call.callee->kind == VALUE_OBJECT && call.callee->class && e->does->call_method &&
	    class_member(e, call.callee->class, name_of(e->does->call_method), -1))
		call.callee =
			read_member(e, call.callee, name_of(e->does->call_method), form, true);
	if (callee->kind != FORM_FIELD && call.callee->taints)
		library_assign(e, path_child(NULL, NAME("<callee>")),
			       &(struct operand){call.callee, callee, NULL}, form);
	call.path = call.callee->path;
	add_bound_operands(&call);
	for (uint32_t i = first; i < form->count; i++)
		add_operand(e, &call, form->kids[i]);
	if (!current(e)->live)
		return &value_unknown;
	follow_into_template(e, &call);
	choose_extension(e, &call);
	if (e->does->calls_without_parentheses && call.receiver.value && !call.count &&
	    call.callee->kind != VALUE_FUNCTION) {
		const struct value *attribute = value_member(call.receiver.value, callee->name);
		attribute = attribute ? attribute
				      : value_member(call.receiver.value,
						     name_of(arena_format(e->arena, "@%s",
									  callee->name)));
		if (attribute)
			return attribute;
	}
	return call_indirectly(e, &call) ?: call_with_rivals(e, &call);
}

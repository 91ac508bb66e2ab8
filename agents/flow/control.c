/* Blocks, branches, loops and jumps. A branch that constants rule out is not run. */
#include "agents/flow/control.h"

#include <ctype.h>

#include "agents/code/scopes.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/shadow.h"
#include "agents/flow/sink.h"
#include "agents/flow/template.h"
#include "agents/job/words.h"

#define MAX_REPEATED_LOOPS 3
#define MAX_ROUNDS 12
#define MAX_SEARCH_BYTES 600

static bool is_declaration(const struct form *form)
{
	return (form->kind == FORM_FUNCTION && !(form->flags & FORM_LAMBDA)) ||
	       form->kind == FORM_CLASS;
}

static const struct value *eval_block(struct engine *e, const struct form *form)
{
	const struct value *last = &value_unknown;
	hoist(e, e->frame->scope, form);
	for (uint32_t i = 0; i < form->count; i++) {
		arrive_at(e, form->kids[i]);
		/* A script that exits early still defines what follows. */
		if (!current(e)->live && form != current_file(e)->form) {
			if (!e->frame->landings.len)
				break;
			continue;
		}
		current(e)->live = true;
		/* Handlers do not cover a try's `else`. */
		struct attempt *attempt = e->frame->attempt;
		e->frame->attempt = form->kids[i]->flags & FORM_UNGUARDED ? NULL : attempt;
		may_stop_here(e);
		e->frame->statement = form->kids[i];
		if (is_declaration(form->kids[i]))
			run_registering_decorators(e, form->kids[i]);
		last = is_declaration(form->kids[i]) ? &value_unknown : eval(e, form->kids[i]);
		e->frame->attempt = attempt;
	}
	return last;
}

/* A function's own variables outlast its body, since its closures may run later. */
static const struct value *eval_nested_block(struct engine *e, const struct form *form)
{
	if (!(form->flags & FORM_SCOPE) || !e->frame->function ||
	    form == form_body(e->frame->function))
		return eval_block(e, form);
	struct shadows shadows;
	shadows_open(e, &shadows);
	const struct value *value = eval_block(e, form);
	shadows_close(e, &shadows);
	return value;
}

void merge_branch(struct engine *e, struct branch *merged, const struct value *value)
{
	if (!current(e)->live)
		return;
	merged->value = merged->state.live
				? value_join_under(e->arena, merged->value, merged->state.facts,
						   value, current(e)->facts)
				: value;
	state_join(e, &merged->state, current(e));
}

const struct value *continue_from(struct engine *e, struct branch *merged)
{
	if (merged->state.live)
		state_swap(current(e), &merged->state);
	else
		current(e)->live = false;
	vec_release(&merged->state.slots);
	return merged->value ? merged->value : &value_unknown;
}

static const struct value *run_if_live(struct engine *e, const struct form *form)
{
	return current(e)->live ? eval(e, form) : &value_unknown;
}

static const struct value *known_to_be(struct engine *e, const struct value *value, bool truth)
{
	struct value *copy = value_copy(e->arena, truth ? value : &value_unknown);
	copy->truth = truth ? 1 : -1;
	return copy;
}

const struct value *eval_tested(struct engine *e, const struct form *test)
{
	const struct value *value = eval(e, test);
	if (!value->taints || value->taints->count > 1 || value->kind > VALUE_TEXT ||
	    value->search || value->when_true || value->when_false || !is_place(test) ||
	    (test->kind == FORM_INDEX && form_key(test)->kind != FORM_TEXT) ||
	    !is_input_as_given(&value->taints->items[0]))
		return value;
	struct value *tested = value_copy(e->arena, value);
	tested->when_false =
		facts_add(e->arena, NULL, value->taints->items[0].id, e->rules->data_flaws);
	return tested;
}

/* A NULL branch gives the condition's own value, as && and || do. */
static const struct value *eval_choice(struct engine *e, const struct form *test,
				       const struct form *yes, const struct form *no)
{
	const struct value *condition = eval_tested(e, test);
	if (!current(e)->live)
		return condition;
	struct branch first = {.state = state_copy(e, current(e))};
	state_assume(e, condition, true);
	first.value = yes ? run_if_live(e, yes) : known_to_be(e, condition, true);
	state_swap(current(e), &first.state);
	state_assume(e, condition, false);
	const struct value *second = no ? run_if_live(e, no) : known_to_be(e, condition, false);
	merge_branch(e, &first, second);
	return continue_from(e, &first);
}

static unsigned count_uses(struct engine *e, const struct form *form, const char *name)
{
	unsigned uses = form->kind == FORM_NAME && form->name == name;
	for (uint32_t i = 0; i < form->count && uses < 2 && --e->fuel > 0; i++)
		uses += count_uses(e, form->kids[i], name);
	return uses;
}

/* As in `found = true`, in a short loop that does not read it, so that no later round differs. */
static bool is_flag_of(struct engine *e, const struct form *form, const struct form *loop)
{
	return form->kind == FORM_ASSIGN && form_value(form)->kind == FORM_BOOL &&
	       form_target(form)->kind == FORM_NAME && loop->end - loop->start < MAX_SEARCH_BYTES &&
	       count_uses(e, loop, form_target(form)->name) == 1;
}

/* What a loop assigns is no longer a constant when it goes round. */
static void loosen_assigned(struct engine *e, const struct form *form, const struct form *loop)
{
	const struct form *target = form->kind == FORM_ASSIGN ? form->kids[0] : NULL;
	if (form->kind == FORM_CALL && form->kids[0]->kind == FORM_FIELD)
		target = form->kids[0];
	while (target && (target->kind == FORM_FIELD || target->kind == FORM_INDEX))
		target = target->kids[0];
	struct slot *slot = target && target->kind == FORM_NAME
				    ? scope_find(e, e->frame->scope, target->name)
				    : NULL;
	if (slot && slot->value->flags & VALUE_EXACT) {
		struct value *loose = value_copy(e->arena, slot->value);
		loose->flags &= (uint8_t)~VALUE_EXACT;
		loose->truth = 0;
		slot->value = loose;
	} else if (slot) {
		slot->value = value_loosen(e->arena, slot->value);
	}
	for (uint32_t i = 0; i < form->count && --e->fuel > 0; i++)
		if (!is_flag_of(e, form->kids[i], loop))
			loosen_assigned(e, form->kids[i], loop);
}

/* `first_time` asks for a variable that held no input before. */
static bool gained_taint(const struct state *before, const struct state *after, bool first_time)
{
	for (size_t i = 0; after->live && i < MIN_OF(before->slots.len, after->slots.len); i++) {
		const struct value *now = after->slots.items[i].value;
		const struct value *old = before->slots.items[i].value;
		if (now != old && now->flags & VALUE_TAINTED &&
		    !(first_time && old->flags & VALUE_TAINTED))
			return true;
	}
	return false;
}

/* Runs the body once; `done` gathers the states in which the loop ends by itself. */
static const struct value *run_round(struct engine *e, const struct form *form,
				     const struct value *element, struct state *done)
{
	if (element) {
		/* A loop over constants runs at least once. */
		if (!element->among)
			state_join(e, done, current(e));
		assign(e, form->kids[0], element,
		       form->kids[0]->kind == FORM_NONE ? form : form->kids[0]);
	} else if (form->kids[0]->kind != FORM_NONE) {
		const struct value *condition = eval(e, form->kids[0]);
		auto_state struct state inside = state_copy(e, current(e));
		state_assume(e, condition, false);
		state_join(e, done, current(e));
		state_swap(current(e), &inside);
		state_assume(e, condition, true);
	}
	const struct value *value = run_if_live(e, form->kids[element ? 2 : 1]);
	state_join(e, current(e), &e->frame->jump->continued);
	if (!element)
		run_if_live(e, form->kids[2]);
	else if (current(e)->live)
		aliases_store_element(e, form, element);
	return value;
}

/* A check that every round passes holds for the whole collection. */
static const struct fact *facts_of_every_round(struct engine *e, const struct value *collection)
{
	const struct fact *facts = NULL;
	taints_each (taint, collection->taints)
		facts = facts_add_for_items(
			e, facts, taint->id,
			facts_about(current(e)->facts, path_child(taint->id, NAME("[]"))));
	const struct taints *all = value_all_taints(e->arena, collection);
	for (size_t i = 0; collection->count && all && i < all->count; i++)
		facts = facts_add(e->arena, facts, all->items[i].id,
				  facts_about(current(e)->facts, all->items[i].id));
	return current(e)->live ? facts : NULL;
}

/* The same for a loop that counts its way through the items. */
static const struct fact *facts_of_every_index(struct engine *e, const struct form *loop)
{
	const struct fact *facts = NULL;
	if (!current(e)->live || form_step(loop)->kind == FORM_NONE)
		return NULL;
	for (const struct fact *fact = current(e)->facts; fact; fact = fact->next)
		if (fact->id && fact->id->name == NAME("[]") && fact->id->parent)
			facts = facts_add(e->arena, facts, fact->id->parent, fact->safe);
	return facts;
}

/* Go ranges over a function by handing it one to call with each item. */
static const struct value *eval_collection(struct engine *e, const struct form *form)
{
	const struct form *ranged = form->kind == FORM_CALL && form->flags & FORM_IMPLIED &&
						    e->does->ranges_over_functions
					    ? form->kids[1]
					    : form;
	const struct value *collection = eval(e, ranged);
	if (collection->kind != VALUE_FUNCTION || !e->does->ranges_over_functions)
		return ranged == form ? collection : eval(e, form);
	const struct value *yield = continuation_new(e);
	call_back(e, collection, yield, NULL, form);
	return value_append(e->arena, value_of_kind(e->arena, VALUE_LIST),
			    yield->closure->resolved ? yield->closure->resolved : &value_unknown);
}

static const struct value *eval_loop(struct engine *e, const struct form *form)
{
	const struct value *collection =
		form->kind == FORM_EACH ? eval_collection(e, form_collection(form)) : NULL;
	const struct value *element =
		collection && e->does->iterates_over_keys ? any_key(e, collection) : NULL;
	if (collection && !element)
		element = library_read(e, value_element(e->arena, collection), collection,
				       form->kids[1]);
	struct jump jump = {.outer = e->frame->jump, .shadows = e->frame->shadows, .loop = true};
	struct branch done = {0};
	e->frame->jump = &jump;
	e->frame->loops++;
	loosen_assigned(e, form, form);
	struct shadows shadows;
	shadows_open(e, &shadows);
	if (collection && (form->flags & (FORM_DECLARES | FORM_HOISTED)) == FORM_DECLARES)
		shadows_note(e, form_target(form));
	/* What the body declares is for its own block to hide. */
	e->frame->shadows = shadows.outer;

	auto_state struct state before = state_copy(e, current(e));
	done.value = run_round(e, form, element, &done.state);
	const struct fact *checked =
		collection ? facts_of_every_round(e, collection) : facts_of_every_index(e, form);
	for (unsigned round = 1;
	     round < MAX_ROUNDS && e->fuel > e->low_fuel &&
	     gained_taint(&before, current(e), round > 1 || e->frame->loops > MAX_REPEATED_LOOPS);
	     round++) {
		if (!element || !element->among)
			state_join(e, current(e), &before);
		vec_release(&before.slots);
		before = state_copy(e, current(e));
		run_round(e, form, element, &done.state);
	}
	if (element || form->kids[0]->kind != FORM_NONE)
		state_join(e, &done.state, current(e));
	done.state.facts = facts_union(e->arena, done.state.facts, checked);
	e->frame->loops--;
	e->frame->jump = jump.outer;
	if (form_else(form)->kind != FORM_NONE) {
		state_swap(current(e), &done.state);
		run_if_live(e, form_else(form));
		state_swap(current(e), &done.state);
	}
	state_join(e, &done.state, &jump.broken);
	vec_release(&jump.broken.slots);
	vec_release(&jump.continued.slots);
	const struct value *value = continue_from(e, &done);
	shadows_close(e, &shadows);
	return value;
}

/* Enters a case from `unmatched`, which then keeps only the ways that miss it. */
static void enter_case(struct engine *e, const struct value *subject, const struct form *labels,
		       struct state *unmatched)
{
	auto_state struct state entered = {0};
	state_swap(current(e), unmatched);
	for (uint32_t i = 0; i < labels->count && current(e)->live; i++) {
		bool binds = subject && labels->kids[i]->kind == FORM_MATCH;
		if (binds)
			assign(e, form_target(labels->kids[i]), subject, labels->kids[i]);
		const struct value *label = binds ? &value_unknown : eval(e, labels->kids[i]);
		const struct value *test =
			subject ? test_values(e,
					      label->kind == VALUE_REGEX ? TEST_PATTERN
									 : TEST_EQUALS,
					      subject, label)
				: label;
		if (subject && !(label->flags & VALUE_CONSTANT) && !label->path)
			test = &value_unknown;
		auto_state struct state missed = state_copy(e, current(e));
		state_assume(e, test, true);
		state_join(e, &entered, current(e));
		state_swap(current(e), &missed);
		state_assume(e, test, false);
	}
	state_swap(current(e), unmatched);
	state_join(e, current(e), labels->count ? &entered : unmatched);
}

static const struct value *eval_switch(struct engine *e, const struct form *form)
{
	const struct value *subject =
		form->kids[0]->kind == FORM_NONE ? NULL : eval(e, form->kids[0]);
	auto_state struct state unmatched = state_copy(e, current(e));
	struct jump jump = {.outer = e->frame->jump, .shadows = e->frame->shadows};
	struct branch done = {0};
	bool has_default = false;
	if (file_does(e)->break_leaves_switch)
		e->frame->jump = &jump;
	current(e)->live = false;
	for (uint32_t i = 1; i < form->count && e->fuel > 0; i++) {
		const struct form *clause = form->kids[i];
		has_default |= !form_labels(clause)->count && form_guard(clause)->kind == FORM_NONE;
		enter_case(e, subject, clause->kids[0], &unmatched);
		if (form_guard(clause)->kind != FORM_NONE)
			state_assume(e, run_if_live(e, form_guard(clause)), true);
		const struct value *value = run_if_live(e, form_body(clause));
		if (!(clause->flags & FORM_FALLS) || i + 1 == form->count) {
			merge_branch(e, &done, value);
			current(e)->live = false;
		}
	}
	e->frame->jump = jump.outer;
	if (!has_default)
		state_join(e, &done.state, &unmatched);
	state_join(e, &done.state, &jump.broken);
	vec_release(&jump.broken.slots);
	return continue_from(e, &done);
}

void leave_function(struct engine *e, const struct value *result)
{
	struct frame *frame = e->frame;
	if (!current(e)->live)
		return;
	frame->result = frame->result ? value_join_under(e->arena, frame->result, frame->exit.facts,
							 result, current(e)->facts)
				      : result;
	state_join(e, &frame->exit, current(e));
}

/* A body may come with a status and with headers, which may set another type. */
static const struct value *body_of(const struct value *response, const struct form *written)
{
	if (written->kind != FORM_LIST || response->count < 2 || response->count > 3)
		return response;
	for (size_t i = 1; i < response->count; i++) {
		const struct value *more = response->members[i].value;
		const struct value *type = value_member(more, NAME("Content-Type"))
						   ?: value_member(more, NAME("content-type"));
		if (type ? !type->text || !strstr(type->text, "html")
			 : more->kind != VALUE_NUMBER && more->kind != VALUE_OBJECT)
			return response;
	}
	return response->members[0].value;
}

void check_response(struct engine *e, const struct value *value, const struct form *written,
		    const struct form *at)
{
	if (!e->frame->handler || !e->frame->handler->flaw)
		return;
	struct call call = {.at = at, .path = path_child(NULL, NAME("return"))};
	call_add(&call, body_of(value, written), written, NULL);
	check_sink(e, e->frame->handler, &call);
}

const struct value *named_results(struct engine *e)
{
	const struct value *null = value_of_number(e->arena, VALUE_NULL, 0);
	const struct form *results = form_results(e->frame->function ?: form_none());
	if (!results->count || form_target(results->kids[0])->kind != FORM_NAME)
		return null;
	const struct value *all = value_of_kind(e->arena, VALUE_LIST);
	form_each_item (result, results) {
		const struct form *name = form_target(result);
		all = value_append(e->arena, all,
				   scope_find(e, e->frame->scope, name->name) ? eval(e, name)
									      : null);
	}
	return all->count == 1 ? all->members[0].value : all;
}

/* As in `return badRequest("no such name")`, before the function's end. */
static bool is_complaint(struct engine *e, const struct form *call)
{
	const struct form *function = e->frame->function ?: form_none(),
			  *body = form_body(function), *results = form_results(function);
	while (body->kind == FORM_BLOCK && body->count)
		body = body->kids[body->count - 1];
	if (!results->count || call->end >= body->start ||
	    form_type(results->kids[results->count - 1])->name != NAME("error"))
		return false;
	form_each_item (operand, call)
		if (operand->kind == FORM_TEXT && strchr(operand->name, ' '))
			return true;
	return false;
}

/* As in `ErrNotFound`, `NewValidationError(...)` and `&Problem{}`. */
static bool is_error(struct engine *e, const struct form *form)
{
	const char *name = form_last_name(form) ?: "";
	if (form->kind == FORM_CALL)
		return name_has_word(name, "errorf") || is_complaint(e, form) ||
		       (name_has_word(name, "new make") && name_has_word(name, "err error")) ||
		       (form_object(form_callee(form))->name == NAME("errors") &&
			name_has_word(name, "newf wrap wrapf"));
	return form->kind == FORM_MAP || form->kind == FORM_LIST ||
	       (is_place(form) && !strncasecmp(name, "err", 3) && isupper((unsigned char)name[3]) &&
		(form->kind != FORM_NAME || !scope_find(e, e->frame->scope, name)));
}

const struct value *known_if_error(struct engine *e, const struct form *written,
				   const struct value *value)
{
	return e->does->returns_status_last && written->kind != FORM_MAP &&
			       written->kind != FORM_LIST && is_error(e, written)
		       ? known_to_be(e, value, true)
		       : value;
}

/* An error that is returned is not nil, so the caller's test tells which way the function took. */
static const struct value *eval_returned(struct engine *e, const struct form *returned)
{
	const struct value *value = eval(e, returned);
	bool are_several = returned->kind == FORM_LIST && value->kind == VALUE_LIST &&
			   returned->count > 1 &&
			   form_results(e->frame->function ?: form_none())->count != 1;
	if (!e->does->returns_status_last ||
	    !is_error(e, are_several ? returned->kids[returned->count - 1] : returned))
		return value;
	if (!are_several)
		return known_to_be(e, value, true);
	return value->count && value_status(value) == value->members[value->count - 1].value
		       ? value_with_status(e->arena, value,
					   known_to_be(e, value_status(value), true))
		       : value;
}

static void eval_return(struct engine *e, const struct form *form)
{
	const struct value *value = form->kids[0]->kind == FORM_NONE
					    ? named_results(e)
					    : eval_returned(e, form->kids[0]);
	const struct rule *handler = e->frame->handler;
	if (e->frame->entry)
		render_named(e, value, form);
	render_returned(e, value, form);
	check_response(e, value, form->kids[0], form);
	if (handler)
		library_assign(e, path_child(NULL, NAME("<response>")),
			       &(struct operand){value, form->kids[0], NULL}, form);
	if (value->taints)
		library_assign(e, path_child(NULL, NAME("return")),
			       &(struct operand){.value = value}, form);
	check_named_sink(e, e->frame->scope->symbol, value, form);
	leave_function(e, e->frame->entry ? value
					  : with_step(e, value, STEP_RETURN, form,
						      e->frame->scope->symbol));
	current(e)->live &= (form->flags & FORM_YIELDS) != 0;
}

static const struct value *yield_to_block(struct engine *e, const struct form *form)
{
	const struct form *given = form_value(form);
	bool are_several = given->kind == FORM_MIX && given->count > 1;
	const struct value *first = eval(e, are_several ? given->kids[0] : given),
			   *second = are_several ? eval(e, given->kids[1]) : NULL;
	return call_back(e, find_variable(e, GIVEN_BLOCK, false), first, second, form);
}

static void eval_jump(struct engine *e, const struct form *form)
{
	struct jump *jump = e->frame->jump;
	while (jump && form->kind == FORM_CONTINUE && !jump->loop)
		jump = jump->outer;
	if (jump) {
		shadows_leave(e, jump->shadows);
		state_join(e, form->kind == FORM_BREAK ? &jump->broken : &jump->continued,
			   current(e));
	} else {
		leave_function(e, &value_unknown);
	}
	current(e)->live = false;
}

const struct value *eval_control(struct engine *e, const struct form *form)
{
	switch (form->kind) {
	case FORM_BLOCK:
		return eval_nested_block(e, form);
	case FORM_WITH:
		return eval_suppressing(e, form) ?: eval_nested_block(e, form);
	case FORM_GOTO:
		eval_goto(e, form);
		break;
	case FORM_IF:
		return eval_choice(e, form->kids[0], form->kids[1], form->kids[2]);
	case FORM_AND:
		return eval_choice(e, form->kids[0], form->kids[1], NULL);
	case FORM_OR:
		return eval_choice(e, form->kids[0], NULL, form->kids[1]);
	case FORM_LOOP:
	case FORM_EACH:
		return eval_loop(e, form);
	case FORM_SWITCH:
		return eval_switch(e, form);
	case FORM_TRY:
		return eval_try(e, form);
	case FORM_RETURN:
		if (form->flags & FORM_YIELDS && e->does->yields_to_block &&
		    find_variable(e, GIVEN_BLOCK, false))
			return yield_to_block(e, form);
		eval_return(e, form);
		break;
	/* A goroutine may read a channel that is written only later. */
	case FORM_GO:
	case FORM_DEFER:
		eval_defer(e, form);
		break;
	case FORM_THROW:
		eval_throw(e, form);
		break;
	case FORM_BREAK:
	case FORM_CONTINUE:
		eval_jump(e, form);
		break;
	default:
		break;
	}
	return &value_unknown;
}

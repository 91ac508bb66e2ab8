/* The same key, label, condition, operand or store twice, so that one of the two has no effect. */

#include "agents/code/role.h"
#include "agents/correctness/plain_types.h"

#define RULE "correctness/repeated-code"
/* How many statements apart two stores may be. */
#define MAX_STORE_GAP 8
#define PAIRING_CALLS \
	"*.equals:2 *.compare:2 *.Equal*:2 *.Compare:2 *.DeepEqual:2 *.m[ia][nx]:2 m[ia][nx]:2"

static struct finding *report(struct inspection *in, const struct form *again,
			      const struct form *first, const char *effect)
{
	struct finding *found = bug(in, RULE, again, NULL, "`%s` is written twice, so %s.",
				    quote(in, again), effect);
	bug_show(found, in->source, first, "the first");
	return found;
}

/* Gives the form that was noted under the same key before, or NULL. */
static const struct form *note(struct inspection *in, struct map *seen, const struct form *key,
			       const struct form *form)
{
	if (!(is_literal(key) || is_location(key)) ||
	    (key->kind == FORM_TEXT && key->flags & FORM_INEXACT))
		return NULL;
	struct map_entry *entry =
		map_insert(seen, in->source->code + key->start, key->end - key->start);
	const struct form *first = entry->value;
	entry->value = (void *)form;
	return first;
}

static void check_keys(struct inspection *in, const struct form *map)
{
	auto_map struct map seen = {0};
	if (map->kind == FORM_MAP &&
	    (scopes_is_written(in->scopes, map) || map == form_target(parent_of(in, map))))
		return;
	form_each_item (pair, map) {
		const struct form *first =
			pair->kind == FORM_PAIR && !(form_value(pair)->flags & FORM_ACCESSOR)
				? note(in, &seen, form_key(pair), pair)
				: NULL;
		if (first && !same_code(in, form_value(first), form_value(pair)))
			report(in, form_key(pair), first, "the first value is lost");
	}
}

static void check_labels(struct inspection *in, const struct form *choice)
{
	auto_map struct map seen = {0};
	form_each_item (clause, choice)
		form_each_item (label, form_labels(clause)) {
			const struct form *first =
				exists(form_guard(clause)) ? NULL : note(in, &seen, label, clause);
			if (first && first != clause && statement_count(form_body(clause)) &&
			    !same_code(in, form_body(first), form_body(clause)))
				report(in, label, first, "this case never runs for it");
		}
}

static void check_definitions(struct inspection *in, const struct form *class)
{
	auto_map struct map seen = {0};
	form_each_item (method, form_body(class)) {
		if (method->kind != FORM_FUNCTION || !method->name ||
		    method->flags & (FORM_ACCESSOR | FORM_STATIC | FORM_LAMBDA) ||
		    form_decorators(method)->count || !statement_count(form_body(method)))
			continue;
		const struct form *first = map_get(&seen, method->name);
		map_put(&seen, method->name, (void *)method);
		if (first && !same_code(in, first, method) && !in->does->calls_without_parentheses)
			bug_show(bug(in, RULE, method, method->name,
				     "`%s` is defined twice, so the first never runs.",
				     method->name),
				 in->source, first, "the first");
	}
}

static void check_branches(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice), *later = form_else(choice);
	if (statement_count(later) && same_code(in, form_then(choice), later) &&
	    !has_comment(in, choice->start, choice->end) && !form_mentions(in, choice, "clone") &&
	    form_else(parent_of(in, choice)) != choice)
		bug(in, RULE, choice, NULL,
		    "Both branches are `%s`, so the test of `%s` decides nothing.",
		    quote(in, later), quote(in, test))
			->severity = SEVERITY_LOW;
	for (unsigned i = 0; later->kind == FORM_IF && i < MAX_FOLLOWED;
	     i++, later = form_else(later))
		if (same_code(in, test, form_condition(later)) && !may_vary(in, test)) {
			report(in, form_condition(later), test, "this branch never runs");
			return;
		}
}

struct omission {
	const struct form *test, *repeated;
};

static bool is_subject(struct inspection *in, const struct form *form, const void *context)
{
	return is_location(form) && !scopes_is_called(in->scopes, form);
}

static bool is_untested_peer(struct inspection *in, const struct form *form, const void *context)
{
	const struct omission *omission = context;
	const struct form *repeated = omission->repeated;
	if (form->kind != repeated->kind || form->start < omission->test->end ||
	    !is_subject(in, form, NULL) || exists(find_code(in, omission->test, form)))
		return false;
	return form->kind == FORM_NAME
		       ? symbol_of(in->source, form).kind == SYMBOL_PARAMETER &&
				 symbol_of(in->source, repeated).kind == SYMBOL_PARAMETER
		       : same_code(in, form_object(form), form_object(repeated));
}

/* What follows the test uses another parameter, or field of that object, which it does not ask
 * about. */
static bool leaves_one_out(struct inspection *in, const struct form *operation)
{
	const struct form *test = operation;
	while (parent_of(in, test)->kind == FORM_AND || parent_of(in, test)->kind == FORM_OR)
		test = parent_of(in, test);
	struct omission omission = {test, find_form(in, form_right(operation), is_subject, NULL)};
	return exists(omission.repeated) &&
	       exists(find_form(in, function_around(in, test), is_untested_peer, &omission));
}

static void check_operands(struct inspection *in, const struct form *form)
{
	const struct form *left = form_left(form), *right = form_right(form);
	if (form->kind != FORM_BINARY) {
		/* `a && b && a` gives `a` as its value. */
		if (is_location(right) && !is_tested(in->scopes, right))
			return;

		for (unsigned i = 0; i < MAX_STORE_GAP && exists(left);
		     i++, left = left->kind == form->kind ? form_left(left) : form_none())
			if (same_code(in, left->kind == form->kind ? form_right(left) : left,
				      right) &&
			    !may_vary(in, form) && !source_is_test(in->source))
				report(in, right, left, "whatever else was meant is not tested")
					->severity =
					leaves_one_out(in, form) ? SEVERITY_MEDIUM : SEVERITY_LOW;
		return;
	}
	/* A number that differs from itself is NaN. */
	if (is_operation(form, (left->kind == FORM_NAME && !is_error_name(left) &&
				!plain_type_of(in, left)) ||
					       in->source->code[left->start] == '+'
				       ? "< > <= >= -"
				       : "== < > <= >= -") &&
	    !is_literal(left) && same_code(in, left, right) && !may_vary(in, form) &&
	    !source_is_test(in->source))
		report(in, right, left, "the result does not depend on it");
}

/* What a statement sets: a place, or a setter with any key before its value. */
static const struct form *stored_by(const struct form *statement)
{
	if (statement->kind == FORM_ASSIGN &&
	    !(statement->flags & (FORM_COMPOUND | FORM_DECLARES)) &&
	    exists(form_object(form_target(statement))) &&
	    statement->start == form_target(statement)->start &&
	    is_location(form_target(statement)))
		return form_target(statement);
	/* A second seed may add to the first. */
	if (call_fits("*.setSeed", statement))
		return form_none();
	return call_fits("*.set[A-Z]*:1 *.Set[A-Z]*:1", statement) ||
			       (call_fits("*.set:2 *.put:2 *.Set:2", statement) &&
				statement->kids[2]->kind != FORM_CALL &&
				(is_literal(statement->kids[1]) || is_location(statement->kids[1])))
		       ? form_callee(statement)
		       : form_none();
}

static const struct form *stored_value(const struct form *statement)
{
	return statement->kind == FORM_CALL ? statement->kids[statement->count - 1]
					    : form_value(statement);
}

/* Any use of the place's object may, but for a read of another plain field. */
static bool may_read(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *place = context, *user = parent_of(in, form);
	return same_code(in, form, place_root(place)) &&
	       !(user->kind == FORM_FIELD && place->kind == FORM_FIELD &&
		 same_code(in, form, form_object(place)) && !scopes_is_called(in->scopes, place) &&
		 !scopes_is_called(in->scopes, user) && !in->does->calls_without_parentheses &&
		 !scopes_receiver(in->scopes, form) && user->name != place->name &&
		 symbol_of(in->source, user).kind != SYMBOL_FUNCTION);
}

static void check_stores(struct inspection *in, const struct form *block, uint32_t at)
{
	const struct form *first = block->kids[at], *place = stored_by(first);
	if (!is_location(place))
		return;
	for (uint32_t i = at + 1; i < MIN_OF(block->count, at + MAX_STORE_GAP); i++) {
		const struct form *again = block->kids[i], *other = stored_by(again);
		if (!exists(other) || !same_code(in, form_object(other), form_object(place)) ||
		    exists(find_form(in, stored_value(again), may_read, place)))
			return;
		if (!same_code(in, other, place) || first->count != again->count ||
		    (again->kind == FORM_CALL && again->count > 2 &&
		     !same_code(in, first->kids[1], again->kids[1])))
			continue;
		/* A reader gives the first value back, and overloads set different things. */
		if ((place->kind == FORM_FIELD && in->does->calls_without_parentheses &&
		     form_mentions(in, stored_value(again), place->name)) ||
		    (in->does->has_overloads && again->kind == FORM_CALL && again->count == 2 &&
		     symbol_of(in->source, place).kind == SYMBOL_VARIABLE))
			return;
		/* A setter may pass over null, and what is awaited does more than store. */
		if (again->kind == FORM_CALL && (again->flags & FORM_AWAITED ||
						 form_else(stored_value(again))->kind == FORM_NULL))
			return;
		/* Clearing first is a way to make a setter notice the change. */
		const struct form *value = stored_value(first);
		if (!is_literal(value) && value->kind != FORM_ASSIGN &&
		    !(first->kind == FORM_CALL && value->kind == FORM_CONCAT) &&
		    !(value->flags & FORM_IMPLIED) &&
		    value->count + (value->kind == FORM_NAME) > (value->kind == FORM_MAP) &&
		    !exists(find_code(in, stored_value(again), value)) &&
		    form_last_name(form_object(place)) != NAME("exports") &&
		    !is_literal(stored_value(again)) && !(may_vary(in, form_key(place))) &&
		    !memmem(in->source->code + first->start, again->end - first->start, "++", 2) &&
		    !source_is_test(in->source))
			bug_show(bug(in, RULE, again, NULL,
				     "This sets `%s` again, so the first value is lost.",
				     quote(in, again->kind == FORM_CALL && again->count > 2
						       ? again->kids[1]
						       : other)),
				 in->source, first, "the first");
		return;
	}
}

/* `a = b; b = a` */
static void check_swap(struct inspection *in, const struct form *before, const struct form *first,
		       const struct form *second)
{
	if (first->kind != FORM_ASSIGN || second->kind != FORM_ASSIGN ||
	    !is_location(form_target(first)) ||
	    form_target(first)->kind != form_target(second)->kind ||
	    !same_code(in, form_target(first), form_value(second)) ||
	    !same_code(in, form_value(first), form_target(second)))
		return;
	struct finding *found = bug(in, RULE, second, NULL,
				    "`%s` was just overwritten with `%s`, so this writes the same "
				    "value back and nothing is swapped.",
				    quote(in, form_target(first)), quote(in, form_value(first)));
	bug_show(found, in->source, first, "it is overwritten here");
	if (same_code(in, form_value(before), form_target(first)) &&
	    form_target(before)->kind == FORM_NAME)
		bug_suggest(in, found, form_value(second)->start, form_value(second)->end,
			    form_target(before)->name);
}

/* `name = name`, where a field was meant. */
static void check_self_assignment(struct inspection *in, const struct form *form)
{
	const struct form *target = form_target(form), *function = function_around(in, form);
	const struct variable *variable = local_variable(in, target);
	if (form->kind == FORM_ASSIGN && !(form->flags & FORM_DECLARES) && variable &&
	    same_code(in, target, form_value(form)) &&
	    form->end - form->start <= 2 * strlen(target->name) + strlen(" = ") &&
	    variable->sites->form->kind == FORM_PARAMETER &&
	    parent_of(in, form) == form_body(function) && function->name &&
	    name_fits("__init__ initialize __construct constructor set* Set*", function->name) &&
	    parent_of(in, parent_of(in, function))->kind == FORM_CLASS)
		bug(in, RULE, form, NULL, "This assigns `%s` to itself, so no field gets it.",
		    target->name);
	/* Where no setter can be waiting for it. */
	const struct form *value = form_value(form);
	if (form->kind != FORM_ASSIGN || target->kind != FORM_FIELD ||
	    !in->scopes->rules->is_compiled || form->flags & FORM_COMPOUND ||
	    !is_location(target) || value->flags & FORM_BY_REFERENCE ||
	    form->start != target->start)
		return;
	const struct variable *read =
		value->kind == FORM_NAME ? scopes_variable(in->scopes, value) : NULL;
	bool is_own_field = value->name == target->name && value->kind == FORM_NAME &&
			    form_object(target)->name == NAME("this") && read &&
			    read->region == scopes_receiver(in->scopes, form_object(target));
	/* Two receivers may have one form, and only a label tells them apart. */
	bool is_same = same_code(in, target, value) &&
		       target->end - target->start == value->end - value->start;
	if ((is_own_field || is_same) && !source_is_test(in->source))
		bug(in, RULE, form, NULL, "This assigns `%s` to itself, so it keeps its old value.",
		    quote(in, target));
}

static void check_equals(struct inspection *in, const struct form *call)
{
	const struct form *object = form_object(form_callee(call));
	if (call_fits("*.equals:1 *.equalsIgnoreCase:1 *.compareTo:1 *.Equal:1", call) &&
	    same_code(in, object, call->kids[1]) && !source_is_test(in->source))
		report(in, call->kids[1], object, "the result does not depend on it");
	if (call_fits(PAIRING_CALLS, call) && !is_literal(call->kids[1]) &&
	    same_code(in, call->kids[1], call->kids[2]) && !may_vary(in, call->kids[1]) &&
	    !source_is_test(in->source))
		report(in, call->kids[2], call->kids[1], "nothing else is compared with it");
}

static void visit(struct inspection *in, const struct form *form)
{
	bool may_repeat = !pitfalls_of(in)->refuses_repeats;
	if ((form->kind == FORM_MAP || (form->kind == FORM_CALL && in->does->gathers_keywords)) &&
	    may_repeat)
		check_keys(in, form);
	if (form->kind == FORM_SWITCH && may_repeat)
		check_labels(in, form);
	if (form->kind == FORM_CLASS && may_repeat)
		check_definitions(in, form);
	if (form->kind == FORM_IF)
		check_branches(in, form);
	if (form->kind == FORM_CALL)
		check_equals(in, form);
	if (exists(form_right(form)))
		check_operands(in, form);
	for (uint32_t i = 0; form->kind == FORM_BLOCK && i < form->count; i++) {
		check_stores(in, form, i);
		check_self_assignment(in, form->kids[i]);
		if (i)
			check_swap(in, i > 1 ? form->kids[i - 2] : form_none(), form->kids[i - 1],
				   form->kids[i]);
	}
}

const struct check check_repeated_code = {
	.kinds = KIND(FORM_MAP) | KIND(FORM_SWITCH) | KIND(FORM_CLASS) | KIND(FORM_IF) |
		 KIND(FORM_BINARY) | KIND(FORM_AND) | KIND(FORM_OR) | KIND(FORM_BLOCK) |
		 KIND(FORM_CALL),
	.visit = visit};

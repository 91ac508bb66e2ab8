/* A tuple that is taken apart into another number of names than it has values. */
#include "agents/code/definers.h"
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

/* 0 unless the form lists a fixed number. */
static uint32_t count_of(const struct form *list)
{
	uint32_t count = 0;
	form_each_item (item, list->kind == FORM_LIST ? list : form_none()) {
		if (item->kind == FORM_SPREAD || item->kind == FORM_UNKNOWN)
			return 0;
		count += exists(item);
	}
	return count;
}

struct unpacking {
	const struct form *function;
	uint32_t wanted;
};

static bool returns_other_count(struct inspection *in, const struct form *form, const void *context)
{
	const struct unpacking *unpacking = context;
	const struct form *value = form_value(form);
	return form->kind == FORM_RETURN && value->flags & FORM_TUPLE && count_of(value) &&
	       count_of(value) != unpacking->wanted &&
	       function_around(in, form) == unpacking->function;
}

/* An argument may choose the shape of the result. */
static bool depends_on_flag(struct inspection *in, const struct form *form, const void *function)
{
	const struct form *test = form_condition(form);
	test = test->kind == FORM_NOT ? form_value(test) : test;
	bool is_mode = is_operation(test, "==") && form_right(test)->kind == FORM_TEXT;
	const struct variable *variable = local_variable(in, is_mode ? form_left(test) : test);
	return variable && variable->sites->form->kind == FORM_PARAMETER &&
	       form_default(variable->sites->form)->kind == (is_mode ? FORM_TEXT : FORM_BOOL);
}

static bool returns_fitting(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_RETURN && !returns_other_count(in, form, context);
}

static void visit(struct inspection *in, const struct form *assignment)
{
	const struct form *targets = form_target(assignment), *call = form_value(assignment);
	struct signature callee = {0};
	if (!pitfalls_of(in)->on_wrong_unpacking || !count_of(targets) ||
	    !call_signature(in->source, call, &callee) || callee.is_wrapped)
		return;
	struct inspection there = inspection_of(in, callee.function.source);
	struct unpacking unpacking = {callee.function.form, count_of(targets)};
	const struct form *function = unpacking.function,
			  *leave = find_form(&there, function, returns_other_count, &unpacking);
	if (!exists(leave) || function->flags & FORM_GENERATOR ||
	    (exists(find_form(&there, function, depends_on_flag, NULL)) &&
	     exists(find_form(&there, function, returns_fitting, &unpacking))) ||
	    source_is_test(in->source))
		return;
	const struct definer *definer =
		view_definers(in->source->view, in->scopes->language->family, function->name ?: "");
	if (definer && definer->next && scopes_around(there.scopes, function)->kind == REGION_CLASS)
		return;
	struct finding *found = bug(in, "correctness/wrong-type", assignment, NULL,
				    "`%s` returns %u values and this takes %u, so this line %s.",
				    quote(in, form_callee(call)), count_of(form_value(leave)),
				    unpacking.wanted, pitfalls_of(in)->on_wrong_unpacking);
	if (exists(find_form(&there, function, returns_fitting, &unpacking)))
		found->severity = SEVERITY_MEDIUM;
	bug_show(found, callee.function.source, leave, "it returns here");
}

const struct check check_wrong_unpacking = {.kinds = KIND(FORM_ASSIGN), .visit = visit};

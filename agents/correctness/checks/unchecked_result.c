/* A result that may be null, and is used as it is, though other code tests it. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/callers.h"

#define FEWEST_CALLERS 3

/* An error may come after it. */
static const struct form *result_target(struct inspection *in, const struct form *assignment)
{
	const struct form *target = form_target(assignment);
	return in->does->returns_status_last && target->count == 2 && is_error_name(last_of(target))
		       ? first_of(target)
		       : target;
}

/* The variable that takes a call's result, and nothing else. */
static const struct variable *holder_of(struct inspection *in, const struct form *call)
{
	const struct form *parent = parent_of(in, call);
	const struct variable *variable = parent->kind == FORM_ASSIGN && form_value(parent) == call
						  ? local_variable(in, result_target(in, parent))
						  : NULL;
	return variable && variable->sites->form == parent ? variable : NULL;
}

/* The call itself, or the first read of the variable that takes its result. */
static const struct form *first_use(struct inspection *in, const struct form *call)
{
	const struct variable *variable = holder_of(in, call);
	auto_vec form_list reads = {0};
	if (!variable || is_tested(in->scopes, parent_of(in, call)))
		return variable ? parent_of(in, call) : call;
	return variable_reads(in, variable, &reads) && reads.len ? reads.items[0] : form_none();
}

static enum conduct judge(struct inspection *in, const struct form *call)
{
	const struct form *use = first_use(in, call), *user = parent_of(in, use);
	if (!exists(use))
		return CONDUCT_UNCLEAR;
	if (is_tested(in->scopes, use) || exists(null_tested(in, user)) ||
	    exists(null_tested(in, parent_of(in, user))) || user->flags & FORM_OPTIONAL)
		return CONDUCT_CAREFUL;
	if (is_iterated(in, use))
		return CONDUCT_CARELESS;
	return form_object(user) == use && !(user->kind == FORM_FIELD &&
					     name_fits(pitfalls_of(in)->null_members, user->name))
		       ? CONDUCT_CARELESS
		       : CONDUCT_UNCLEAR;
}

static const struct custom testing = {"tests", judge};

static bool returns_null(struct inspection *in, const struct form *form, const void *function)
{
	const struct form *value = form_value(form);
	bool is_pair = in->does->returns_status_last && value->count == 2;
	return form->kind == FORM_RETURN &&
	       (is_pair ? first_of(value) : value)->kind == FORM_NULL &&
	       (!is_pair || last_of(value)->kind == FORM_NULL) &&
	       function_around(in, form) == function;
}

/* An earlier test or store of the same object or key may have made sure of the result. */
static bool prepares(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *call = context, *object = form_object(form_callee(call));
	if (form->start >= call->start)
		return false;
	if (same_code(in, form, call))
		return true;
	const struct form *asked =
		form->kind == FORM_EACH                           ? form_collection(form)
		: form->kind == FORM_AND || form->kind == FORM_OR ? form_left(form)
		: form->kind == FORM_CALL && !form_holds(form, call) && !only_logs(form)
			? form
			: form_condition(form);
	if (form_holds(asked, call))
		return false;
	form_each_item (argument, call)
		if (exists(find_code(in, asked, argument)))
			return true;
	return exists(object) && object->name != NAME("this") &&
	       exists(find_code(in, asked, object));
}

/* No condition stands between the two, and no handler waits for the failure. */
static bool follows_plainly(struct inspection *in, const struct form *call, const struct form *use)
{
	const struct form *block = parent_of(in, parent_of(in, call));
	for (const struct form *form = use, *parent; exists(form) && form->kind != FORM_FUNCTION;
	     form = parent) {
		parent = parent_of(in, form);
		bool branches = (parent->kind == FORM_IF && form != form_condition(parent)) ||
				((parent->kind == FORM_AND || parent->kind == FORM_OR) &&
				 form != form_left(parent)) ||
				parent->kind == FORM_CASE || parent->kind == FORM_FUNCTION;
		if ((branches && !form_holds(form, call)) ||
		    (parent->kind == FORM_TRY && form == form_body(parent)) ||
		    call_fits(pitfalls_of(in)->null_probes, parent))
			return false;
	}
	form_each_item (statement, use == call ? form_none() : block)
		if (statement->kind == FORM_IF && statement->start >= call->end &&
		    statement->end <= use->start &&
		    !is_error_name(presence_tested(in, form_condition(statement))))
			return false;
	return true;
}

static bool tests_for_null(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, null_tested(in, form), name);
}

static void visit(struct inspection *in, const struct form *call)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	const struct form *function = function_around(in, call);
	const struct variable *variable = holder_of(in, call);
	if (call->flags & (FORM_NEW | FORM_IMPLIED) || !exists(function) || !form_last_name(call) ||
	    (variable && variable->site_count != 1) || source_is_named_for_tests(in->source) ||
	    judge(in, call) != CONDUCT_CARELESS)
		return;
	struct signature callee = {0};
	const struct form *origin = form_none(), *use = first_use(in, call);
	if (call_signature(in->source, call, &callee)) {
		struct inspection there = inspection_of(in, callee.function.source);
		origin = find_form(&there, form_body(callee.function.form), returns_null,
				   callee.function.form);
		if (!exists(origin) || callee.is_wrapped ||
		    (callee.function.form->flags & FORM_ASYNC && !(call->flags & FORM_AWAITED)))
			return;
	} else if (!call_fits(pitfalls->lookup_calls, call) &&
		   !call_fits(pitfalls->keyed_calls, call)) {
		return;
	}
	if (function->end - function->start > MAX_SEARCHED_BYTES ||
	    !follows_plainly(in, call, use) || exists(find_form(in, function, prepares, call)))
		return;
	const struct form *late =
		variable ? find_form(in, function, tests_for_null, use) : form_none();
	const struct survey *survey =
		exists(late) ? NULL : breaks_custom(in, call, &testing, FEWEST_CALLERS);
	if ((!exists(late) && !survey) || source_is_test(in->source) ||
	    bugs_have(in->bugs, "correctness/null-use", use->line))
		return;
	struct finding *found = bug(
		in, "correctness/null-use", parent_of(in, use), NULL,
		"`%s` can give %s, and this line then %s. %s.", quote(in, form_callee(call)),
		pitfalls->null, pitfalls->on_null_use,
		survey ? "Its other callers test for that" : "The test for that comes too late");
	found->severity = survey && !exists(origin) ? SEVERITY_LOW : SEVERITY_MEDIUM;
	bug_show(found, exists(origin) ? callee.function.source : NULL, origin, "it returns here");
	if (survey)
		bug_show_custom(found, survey, "test it, as here");
	else
		bug_show(found, in->source, late, "the test");
}

const struct check check_unchecked_result = {.kinds = KIND(FORM_CALL), .visit = visit};

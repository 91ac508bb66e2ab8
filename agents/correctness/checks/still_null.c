/* A variable that starts as null, and is used where what was to set it may not have run. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"

#define RULE "correctness/null-use"

static void report(struct inspection *in, const struct form *start, const struct form *use,
		   const char *when)
{
	if (!exists(use) || failure_is_expected(in, use, NULL) ||
	    bugs_have(in->bugs, RULE, use->line) || source_is_test(in->source))
		return;
	struct finding *found =
		bug(in, RULE, use, NULL, "`%s` is still %s %s, and this line then %s.",
		    form_target(start)->name, pitfalls_of(in)->null, when,
		    pitfalls_of(in)->on_null_use);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, start, "it starts here");
}

static const struct form *use_in(struct inspection *in, const struct form *body,
				 const struct form *name)
{
	return find_sure_from(in, first_statement(body), body, name, needs_object, name);
}

static const struct form *use_after(struct inspection *in, const struct form *statement,
				    const struct form *name)
{
	return find_sure_from(in, statement_after(in, statement), parent_of(in, statement), name,
			      needs_object, name);
}

static bool goes_on_without(struct inspection *in, const struct form *branch,
			    const struct form *name)
{
	return !exists(find_code(in, branch, name)) && !may_leave(in, branch);
}

static void check_attempt(struct inspection *in, const struct form *start,
			  const struct form *attempt, const struct form *setter)
{
	const struct form *name = form_target(start), *value = form_value(setter);
	/* A constructor seldom fails, unless it opens something. */
	if (!is_within(setter, form_body(attempt)) || value->kind != FORM_CALL ||
	    (value->flags & FORM_NEW && !call_fits(pitfalls_of(in)->opening_calls, value) &&
	     !call_fits(pitfalls_of(in)->wrapping_calls, value)))
		return;
	const char *when =
		arena_format(in->arena, "when `%s` fails", quote(in, form_callee(value)));
	bool is_mended = false;
	form_each_item (handler, attempt) {
		is_mended |= changes(in, handler, name);
		if (attempt->count == form_first_item(attempt) + 1 &&
		    statement_count(form_body(attempt)) == 1)
			report(in, start, use_in(in, form_body(handler), name), when);
		if (goes_on_without(in, form_body(handler), name) &&
		    !exists(find_code(in, form_finally(attempt), name)))
			report(in, start, use_after(in, attempt, name), when);
	}
	if (!is_mended)
		report(in, start, use_in(in, form_finally(attempt), name), when);
}

/* The cases of a chain are often all that there are, so only a lone `if` counts. */
static void check_choice(struct inspection *in, const struct form *start, const struct form *choice)
{
	const struct form *name = form_target(start), *other = form_else(choice);
	if (exists(find_code(in, form_condition(choice), name)) ||
	    first_statement(other)->kind == FORM_IF)
		return;
	if (goes_on_without(in, other, name) || goes_on_without(in, form_then(choice), name))
		report(in, start, use_after(in, choice, name), "after one branch of this `if`");
}

static bool starts_null(struct inspection *in, const struct form *assignment)
{
	const struct form *value = form_value(assignment), *type = form_annotation(assignment);
	if (exists(value))
		return value->kind == FORM_NULL;
	return in->does->copies_structs ? exists(type) && *type->name == '*'
					: in->runtime->missing_argument_is_empty && !exists(type) &&
						  (assignment->flags &
						   (FORM_DECLARES | FORM_HOISTED)) == FORM_DECLARES;
}

static bool stores_in(struct inspection *in, const struct form *form, const void *name)
{
	return form->kind == FORM_INDEX && scopes_is_written(in->scopes, form) &&
	       same_code(in, form_object(form), name);
}

static bool is_referred_to(struct inspection *in, const struct form *form, const void *name)
{
	return form->flags & FORM_BY_REFERENCE && exists(find_code(in, form, name));
}

/* `var m map[string]int`, which can be read, and takes no entry. */
static void check_map(struct inspection *in, const struct form *start)
{
	const struct form *name = form_target(start), *function = function_around(in, start),
			  *store = find_form(in, parent_of(in, parent_of(in, start)), stores_in,
					     name);
	if (exists(store) &&
	    scopes_variable(in->scopes, form_object(store)) == local_variable(in, name) &&
	    !exists(find_form(in, function, is_referred_to, name)))
		report(in, start, store, "here, since nothing makes the map");
}

static void visit(struct inspection *in, const struct form *start)
{
	const struct variable *variable = local_variable(in, form_target(start));
	if (!variable || variable->sites->form != start)
		return;
	if (variable->site_count == 1 && in->does->copies_structs && !exists(form_value(start)) &&
	    exists(form_annotation(start)) &&
	    text_starts_with(form_annotation(start)->name, "map["))
		check_map(in, start);
	if (variable->site_count == 1 || !starts_null(in, start))
		return;
	const struct form *setter = variable->sites->next->form, *statement = start;
	for (unsigned i = 0; i < MAX_FOLLOWED; i++) {
		statement = statement_after(in, statement);
		if (!exists(statement) || exists(find_code(in, statement, form_target(start))))
			break;
		/* A condition that leaves may have settled the later one. */
		if (may_leave(in, statement))
			return;
	}
	if (!is_within(setter, statement))
		return;
	if (statement->kind == FORM_TRY)
		check_attempt(in, start, statement, setter);
	else if (statement->kind == FORM_IF)
		check_choice(in, start, statement);
}

const struct check check_still_null = {.kinds = KIND(FORM_ASSIGN), .visit = visit};

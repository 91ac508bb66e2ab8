/* A value that is used where the way it was got says that it may be missing: `v, ok := m[k]` when
 * `ok` is false or has not been asked, and `a?.b` where null cannot stand. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"

#define RULE "correctness/null-use"

static struct finding *report(struct inspection *in, const struct form *use,
			      const struct form *value, const char *when)
{
	struct finding *found =
		bug(in, RULE, use, NULL, "`%s` is %s when %s, and this line then %s.",
		    quote(in, value), pitfalls_of(in)->null, when, pitfalls_of(in)->on_null_use);
	found->severity = SEVERITY_MEDIUM;
	return found;
}

static bool gives_pointer(struct inspection *in, const struct form *value)
{
	if (value->kind == FORM_CAST)
		return strstr(quote(in, value), ".(*");
	struct symbol map = value->kind == FORM_INDEX ? symbol_of(in->source, form_object(value))
						      : UNKNOWN_SYMBOL;
	const struct form *type = map.form ? form_annotation(map.form) : form_none();
	const char *bracket = exists(type) ? strchr(type->name, ']') : NULL;
	return bracket && bracket[1] == '*';
}

static void check_pair(struct inspection *in, const struct form *assignment)
{
	const struct form *targets = form_target(assignment), *name = first_of(targets),
			  *flag = last_of(targets);
	if (!in->does->returns_status_last || targets->kind != FORM_LIST || targets->count != 2 ||
	    !local_variable(in, name) || flag->name == NAME("_") ||
	    !gives_pointer(in, form_value(assignment)))
		return;
	const struct form *next = statement_after(in, assignment), *test = form_condition(next),
			  *use = form_none();
	if (next->kind != FORM_IF || !exists(find_code(in, test, flag))) {
		use = exists(find_code(in, next, flag)) ? use : sure_use(in, next, name);
	} else if (same_code(in, test->kind == FORM_NOT ? form_value(test) : test, flag)) {
		const struct form *branch =
			test->kind == FORM_NOT ? form_then(next) : form_else(next);
		use = find_sure_from(in, first_statement(branch), branch, name, needs_object, name);
		if (!exists(use) && !exists(find_code(in, branch, name)) && !may_leave(in, branch))
			use = find_sure_from(in, statement_after(in, next), parent_of(in, next),
					     name, needs_object, name);
	}
	if (exists(use) && !bugs_have(in->bugs, RULE, use->line) && !source_is_test(in->source))
		bug_show(report(in, use, name,
				arena_format(in->arena, "`%s` is false", quote(in, flag))),
			 in->source, assignment, "it is set here");
}

static void check_chain(struct inspection *in, const struct form *link)
{
	const struct form *chain = link, *user = parent_of(in, link);
	for (; form_object(user) == chain || form_callee(user) == chain;
	     user = parent_of(in, user)) {
		if (user->flags & FORM_OPTIONAL)
			return;
		chain = user;
	}
	bool is_unpacked = user->kind == FORM_ASSIGN && form_value(user) == chain &&
			   form_target(user)->kind == FORM_MAP;
	if (pitfalls_of(in)->type_names && (is_unpacked || is_iterated(in, chain)) &&
	    !source_is_test(in->source))
		report(in, chain, chain,
		       arena_format(in->arena, "`%s` is", quote(in, link->kids[0])));
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_ASSIGN)
		check_pair(in, form);
	else if (form->flags & FORM_OPTIONAL)
		check_chain(in, form);
}

const struct check check_missed_lookup = {.kinds = KIND(FORM_ASSIGN) | KIND(FORM_FIELD),
					  .visit = visit};

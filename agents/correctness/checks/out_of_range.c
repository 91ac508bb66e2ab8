/* An index that the test of the length just before it does not cover. */
#include "agents/code/role.h"
#include "agents/correctness/nulls.h"

#define RULE "correctness/out-of-range"
#define MAX_LENGTH 1000

/* What `len(a)`, `a.size()` or `a.length` measures. */
static const struct form *measured(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_FIELD && words_contain(pitfalls_of(in)->size_members, form->name))
		return form_object(form);
	if (!call_fits(pitfalls_of(in)->size_calls, form) || form_last_name(form) == NAME("cap"))
		return form_none();
	return form->count > 1 ? form->kids[1] : form_object(form_callee(form));
}

/* Its keys may be any numbers. */
static bool is_map(struct inspection *in, const struct form *list)
{
	const struct variable *variable = symbol_of(in->source, list).variable;
	const char *type = variable && variable->sites
				   ? form_last_name(form_type(variable->sites->form))
				   : NULL;
	return type && name_has_word(type, "map table hashtable dictionary cache");
}

/* The index with which the form reads an item of `list`. */
static const struct form *index_in(struct inspection *in, const struct form *form,
				   const struct form *list)
{
	if (form->kind == FORM_INDEX && same_code(in, form_object(form), list))
		return scopes_is_written(in->scopes, form) && !in->scopes->rules->is_compiled
			       ? form_none()
			       : form_key(form);
	return in->scopes->rules->is_compiled && call_fits("*.get:1 *.charAt:1", form) &&
			       same_code(in, form_object(form_callee(form)), list) &&
			       !is_map(in, list)
		       ? form->kids[1]
		       : form_none();
}

/* Where a read past the end only gives null, that must then be used. */
static bool does_harm(struct inspection *in, const struct form *item)
{
	return in->scopes->rules->is_compiled || !pitfalls_of(in)->false_members ||
	       is_dereferenced(in->scopes, item);
}

static bool is_small_number(const struct form *form)
{
	return form->kind == FORM_NUMBER && !(form->flags & FORM_INEXACT) && form->number >= 0 &&
	       form->number < MAX_LENGTH;
}

struct reach {
	const struct form *list;
	const struct form *index; /* the one that is sought; with none, any from `first` on */
	int64_t first;
};

static bool reaches(struct inspection *in, const struct form *form, const void *context)
{
	const struct reach *reach = context;
	const struct form *index = index_in(in, form, reach->list);
	return exists(index) && does_harm(in, form) &&
	       (reach->index ? same_code(in, index, reach->index)
			     : is_small_number(index) && index->number >= reach->first);
}

static void report(struct inspection *in, const struct form *item, const struct form *test,
		   const char *fault)
{
	if (exists(item) && !source_is_test(in->source))
		bug_show(bug(in, RULE, item, NULL, "%s, so `%s` is past its end.", fault,
			     quote(in, item)),
			 in->source, test, "the test");
}

/* The first such read on the side of a choice where its test has this outcome. */
static const struct form *read_when(struct inspection *in, const struct form *choice, bool outcome,
				    const struct reach *reach)
{
	const struct form *branch = outcome ? form_then(choice) : form_else(choice),
			  *other = outcome ? form_else(choice) : form_then(choice),
			  *start = first_statement(branch), *last = last_statement(other);
	if (!exists(branch) && last->kind >= FORM_RETURN && last->kind <= FORM_CONTINUE)
		start = statement_after(in, choice);
	const struct form *item =
		find_sure_from(in, start, exists(branch) ? branch : parent_of(in, choice),
			       reach->list, reaches, reach);
	/* It may have been stepped on the way. */
	for (const struct form *at = start;
	     reach->index && exists(item) && exists(at) && at->start <= item->start;
	     at = statement_after(in, at))
		if (changes(in, at, reach->index) || may_vary(in, reach->index))
			return form_none();
	return item;
}

static void check_most(struct inspection *in, const struct form *choice, bool outcome,
		       const struct form *list, int64_t most)
{
	struct reach reach = {list, NULL, most};
	report(in, read_when(in, choice, outcome, &reach), form_condition(choice),
	       most ? arena_format(in->arena, "`%s` has at most %d here", quote(in, list),
				   (int)most)
		    : arena_format(in->arena, "`%s` is empty here", quote(in, list)));
}

static void check_choice(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice);
	bool outcome = test->kind != FORM_NOT;
	test = outcome ? test : form_value(test);
	const struct form *left = form_left(test), *right = form_right(test),
			  *list = measured(in, left);
	if (call_fits("*.isEmpty:0 *.empty?:0", test) &&
	    is_location(form_object(form_callee(test))))
		check_most(in, choice, outcome, form_object(form_callee(test)), 0);
	if (test->kind != FORM_BINARY)
		return;
	if (is_location(list) && is_small_number(right)) {
		bool is_upper = is_operation(test, "== < <=");
		if (is_upper || is_operation(test, "> >="))
			check_most(in, choice, outcome == is_upper, list,
				   right->number - is_operation(test, "< >="));
		return;
	}
	/* `i > len(a)` and `len(a) < i` let the length itself pass. */
	bool is_first = exists(list);
	struct reach reach = {is_first ? list : measured(in, right), is_first ? right : left, 0};
	if (is_location(reach.list) && is_location(reach.index) &&
	    is_operation(test, is_first ? "< >=" : "> <="))
		report(in, read_when(in, choice, outcome == is_operation(test, "<= >="), &reach),
		       test,
		       arena_format(in->arena, "`%s` may equal the length of `%s`",
				    quote(in, reach.index), quote(in, reach.list)));
}

static void check_loop(struct inspection *in, const struct form *loop)
{
	const struct form *test = form_condition(loop), *body = form_body(loop);
	struct reach reach = {measured(in, form_right(test)), form_left(test), 0};
	if (is_operation(test, "<=") && is_location(reach.list) &&
	    local_variable(in, reach.index) && !changes(in, body, reach.index))
		report(in,
		       find_sure_from(in, first_statement(body), body, reach.list, reaches, &reach),
		       test,
		       arena_format(in->arena, "In the last round `%s` is the length of `%s`",
				    reach.index->name, quote(in, reach.list)));
}

static void visit(struct inspection *in, const struct form *form)
{
	(form->kind == FORM_IF ? check_choice : check_loop)(in, form);
}

const struct check check_out_of_range = {.kinds = KIND(FORM_IF) | KIND(FORM_LOOP), .visit = visit};

/* Errors that are results: one is tested and another is used, or one is lost. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"
#include "agents/flow/cfg.h"

#define COMPLAINTS "error errorf errorln fatal fatalf fatalln panic panicf warn warnf"

static bool is_other_error(struct inspection *in, const struct form *form, const void *error)
{
	return is_error_name(form) && !same_code(in, form, error) &&
	       !scopes_is_called(in->scopes, form) && !scopes_is_written(in->scopes, form) &&
	       (parent_of(in, form)->kind != FORM_FIELD ||
		parent_of(in, form)->name == NAME("Error")) &&
	       scopes_variable(in->scopes, form);
}

static bool tests_error(struct inspection *in, const struct form *form, const void *error)
{
	return form->start > ((const struct form *)error)->start && exists(form_condition(form)) &&
	       exists(find_code(in, form_condition(form), error));
}

/* The test before `statement` that left the function unless `error` was nil. */
static const struct form *proof_of_nil(struct inspection *in, const struct form *statement,
				       const struct form *error)
{
	const struct form *block = parent_of(in, statement);
	if ((block->kind != FORM_BLOCK && block->kind != FORM_IF) || block->count > MAX_FOLLOWED ||
	    !local_variable(in, error))
		return form_none();
	uint32_t at = block->kind == FORM_BLOCK ? block->count : 0;
	while (at && block->kids[--at] != statement)
		continue;
	while (at--) {
		const struct form *earlier = block->kids[at], *test = last_statement(earlier),
				  *tested = presence_tested(in, form_condition(test)),
				  *leave = last_statement(form_then(test));
		if (test->kind == FORM_IF && same_code(in, tested, error) &&
		    !exists(form_else(test)) &&
		    (leave->kind == FORM_RETURN || leave->kind == FORM_CONTINUE ||
		     call_fits("panic log.Fatal* os.Exit", leave)) &&
		    scopes_variable(in->scopes, tested) == local_variable(in, error))
			return test;
		if (changes(in, earlier, error) || earlier->kind == FORM_LABEL)
			return form_none();
	}
	return proof_of_nil(in, block, error);
}

/* `a := f(); if b != nil` */
static void check_test(struct inspection *in, const struct form *before, const struct form *branch)
{
	const struct form *tested = presence_tested(in, form_condition(branch)),
			  *given = last_of(form_target(before));
	if (!is_error_name(tested) || exists(find_code(in, before, tested)))
		return;
	const struct form *proof = proof_of_nil(in, branch, tested), *block = parent_of(in, branch);
	bool is_heading = block->start == branch->start;
	if (is_error_name(given) && form_value(before)->kind == FORM_CALL &&
	    !exists(find_form(in, block, tests_error, given)) &&
	    (exists(proof) || (before->flags & FORM_DECLARES && is_heading &&
			       exists(find_code(in, form_then(branch), given))))) {
		struct finding *found = bug(in, "correctness/wrong-error", tested, NULL,
					    "The call's error is in `%s`, but this tests `%s`, so "
					    "a failure goes unnoticed.",
					    given->name, tested->name);
		bug_show(found, in->source, given, "`%s` is set here", given->name);
		bug_suggest_name(in, found, tested, given->name);
	} else if ((exists(proof) || is_heading) &&
		   (before->kind == FORM_CALL ||
		    (given->kind == FORM_NAME && given->name == NAME("_"))) &&
		   !only_logs(before)) {
		struct finding *found = bug(in, "correctness/lost-error", before, NULL,
					    "This call does not set `%s`, so the test after it "
					    "sees an earlier value and never notices a failure.",
					    tested->name);
		bug_show(found, in->source, exists(proof) ? proof : NULL, "`%s` is nil after this",
			 tested->name);
	}
}

static bool is_handling(struct inspection *in, const struct form *form, const struct form *error)
{
	for (; exists(form); form = parent_of(in, form))
		if (form->kind == FORM_DEFER || exists(find_code(in, form_condition(form), error)))
			return true;
	return false;
}

/* `if a != nil { return b }` */
static void check_use(struct inspection *in, const struct form *branch, const struct form *tested)
{
	const struct form *body = form_then(branch),
			  *used = find_form(in, body, is_other_error, tested);
	if (!exists(used) ||
	    (parent_of(in, branch)->start == branch->start &&
	     exists(find_code(in, form_target(first_statement(parent_of(in, branch))), used))) ||
	    exists(find_code(in, body, tested)) || changes(in, body, used))
		return;
	const struct form *proof = proof_of_nil(in, branch, used), *block = parent_of(in, branch);
	bool is_only_tested = block->count == 2 && block->start == branch->start &&
			      !exists(find_code(in, form_else(branch), tested));
	/* What fails while another error is handled may well give way to that one. */
	if (!exists(proof) &&
	    !(is_only_tested && is_within(used, first_statement(body)) &&
	      (only_logs(first_statement(body)) ||
	       (local_variable(in, used) && !is_handling(in, branch, used) &&
		!name_has_word(quote(in, first_statement(block)), "close rollback remove")))))
		return;
	struct finding *found =
		bug(in, "correctness/wrong-error", used, NULL,
		    "This branch runs when `%s` is set, but it reports `%s`%s.", tested->name,
		    used->name, exists(proof) ? ", which is nil here" : ", so the cause is lost");
	bug_show(found, in->source, exists(proof) ? proof : branch, "`%s` is tested here",
		 exists(proof) ? used->name : tested->name);
	bug_suggest_name(in, found, used, tested->name);
}

static bool returns_as_last(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *value = last_of(form_value(form));
	return form->kind == FORM_RETURN && exists(value) && value->kind != FORM_NULL;
}

static bool is_zero(const struct form *form)
{
	return form->kind == FORM_NULL || (form->kind == FORM_TEXT && !*form->name) ||
	       (form->kind == FORM_NUMBER && !form->number) ||
	       (form->kind == FORM_MAP && form->count == 1 && form_type(form)->kind != FORM_NONE);
}

/* That fails when the client has gone, which is no error of the server's. */
static bool writes_to_client(struct inspection *in, const struct form *call)
{
	const struct form *writer = call_fits("io.WriteString fmt.Fprint*", call) && call->count > 1
					    ? call->kids[1]
				    : call_fits("*.Write", call) ? form_object(form_callee(call))
								 : form_none();
	return writer->kind == FORM_NAME &&
	       words_contain(pitfalls_of(in)->responders, writer->name) &&
	       form_mentions(in, function_around(in, call), "Header");
}

/* `if err != nil { return nil }`, with no word of why. */
static void check_swallowed(struct inspection *in, const struct form *branch,
			    const struct form *tested)
{
	const struct form *body = form_then(branch), *leave = last_statement(body),
			  *null = last_of(form_value(leave)),
			  *function = function_around(in, branch),
			  *caller = parent_of(in, function);
	if (statement_count(body) != 1 || leave->kind != FORM_RETURN || null->kind != FORM_NULL ||
	    !is_zero(first_of(form_value(leave))) || !returns_error(in, function) ||
	    caller->kind == FORM_CALL || has_comment(in, branch->start, branch->end))
		return;
	/* A probe's failure is an answer. */
	const struct variable *variable = local_variable(in, tested);
	const struct form *origin = form_none();
	for (const struct binding_site *site = variable ? variable->sites : NULL; site;
	     site = site->next)
		if (site->form->start < tested->start && site->form->start >= origin->start)
			origin = site->form;
	if (form_value(origin)->kind != FORM_CALL ||
	    call_fits("*.Stat *.Lstat *.Look* *.Cookie user.Current", form_value(origin)) ||
	    writes_to_client(in, form_value(origin)))
		return;
	struct finding *found =
		bug(in, "correctness/lost-error", leave, quote(in, form_callee(form_value(origin))),
		    "When `%s` fails, this returns nil as its error, so the caller takes the "
		    "failure for success.",
		    quote(in, form_callee(form_value(origin))));
	bug_show(found, in->source, origin, "`%s` is set here", tested->name);
	if (!exists(find_form(in, form_body(function), returns_as_last, NULL)) && function->name)
		found->severity = SEVERITY_LOW;
	bug_suggest(in, found, null->start, null->end, tested->name);
}

/* `errors.Wrap(err, ...)` where `err` is nil. */
static void check_wrapped(struct inspection *in, const struct form *leave)
{
	const struct form *call = last_of(form_value(leave));
	if (!call_fits(pitfalls_of(in)->error_wrappers, call))
		return;
	const struct form *branch = parent_of(in, leave);
	while (branch->kind == FORM_BLOCK)
		branch = parent_of(in, branch);
	if (is_error_name(presence_tested(in, form_condition(branch))))
		return;
	form_each_item (argument, call) {
		const struct form *proof = is_error_name(argument) && local_variable(in, argument)
						   ? proof_of_nil(in, leave, argument)
						   : form_none();
		if (exists(proof))
			bug_show(bug(in, "correctness/wrong-error", argument, NULL,
				     "`%s` is always nil here, so `%s` has no cause to report.",
				     argument->name, quote(in, form_callee(call))),
				 in->source, proof, "any other `%s` is returned here",
				 argument->name);
	}
}

static bool logs_error(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_CALL && only_logs(form) &&
	       name_has_word(form_last_name(form), "error errorf errorln");
}

/* The branch logs or handles an error, or returns no value at all where one was missing. */
static bool gives_up(struct inspection *in, const struct form *branch, const struct form *leave)
{
	const struct form *values = form_value(leave), *test = form_condition(branch),
			  *type = form_annotation(
				  first_statement(form_results(function_around(in, leave))));
	const struct form *other = presence_tested(in, test);
	if (exists(find_form(in, form_then(branch), logs_error, NULL)) ||
	    (is_error_name(other) && exists(find_code(in, form_then(branch), other)) &&
	     !has_comment(in, branch->start, branch->end)))
		return true;
	return values->kind == FORM_LIST && values->count == 2 &&
	       values->kids[0]->kind == FORM_NULL && !has_comment(in, branch->start, branch->end) &&
	       exists(type) && *type->name == '*' && !exists(find_code(in, test, last_of(values)));
}

/* `err.Error()`, or `if !ok { return nil, err }`, where `err` is nil. */
static void check_stale(struct inspection *in, const struct form *name)
{
	const struct form *user = parent_of(in, name), *statement = name;
	if (!is_error_name(name) || !local_variable(in, name))
		return;
	while (exists(statement) && parent_of(in, statement)->kind != FORM_BLOCK)
		statement = parent_of(in, statement);
	const struct form *branch = parent_of(in, parent_of(in, statement)),
			  *test = form_condition(branch);
	while (branch->kind == FORM_BLOCK)
		test = form_condition(branch = parent_of(in, branch));
	bool is_called = user->kind == FORM_FIELD && user->name == NAME("Error"),
	     is_returned = statement->kind == FORM_RETURN &&
			   last_of(form_value(statement)) == name && branch->kind == FORM_IF &&
			   is_within(statement, form_then(branch)) && test->kind == FORM_NOT &&
			   (form_value(test)->name == NAME("ok") ||
			    form_mentions(in, test, "StatusCode"));
	is_returned |= statement->kind == FORM_RETURN && last_of(form_value(statement)) == name &&
		       branch->kind == FORM_IF && is_within(statement, form_then(branch)) &&
		       gives_up(in, branch, statement);
	const struct form *proof = (is_called || is_returned) && statement->kind != FORM_IF
					   ? proof_of_nil(in, statement, name)
					   : form_none();
	if (exists(proof) && !is_handling(in, statement, name))
		bug_show(bug(in, "correctness/wrong-error", name, NULL,
			     "`%s` is always nil here, so %s.", name->name,
			     is_called ? "this line panics"
				       : "the caller takes the failure for success"),
			 in->source, proof, "any other `%s` has left here", name->name);
}

static bool is_tried_again(struct inspection *in, const struct form *branch)
{
	const struct form *form = branch, *function = function_around(in, branch);
	while (exists(form) && form != function && form->kind != FORM_LOOP &&
	       form->kind != FORM_EACH)
		form = parent_of(in, form);
	const struct form *last = last_statement(form_body(function));
	return has_comment(in, branch->start, statement_after(in, branch)->start ?: branch->end) ||
	       form->kind == FORM_LOOP || last->kind != FORM_RETURN ||
	       form_value(last)->kind != FORM_NULL;
}

/* The branch leaves with the error and no result, or hands it to a call, and what follows has no
 * more use for it. */
static bool treats_as_failure(struct inspection *in, const struct form *branch,
			      const struct form *error)
{
	const struct form *body = form_then(branch), *first = first_statement(body),
			  *values = form_value(first),
			  *call = first->kind == FORM_RETURN ? last_of(values) : first;
	if (!is_error_name(error) || exists(form_else(branch)) || changes(in, body, error) ||
	    last_statement(body)->kind != FORM_RETURN)
		return false;
	bool fails = first->kind == FORM_RETURN && values->kind == FORM_LIST && values->count > 1 &&
		     same_code(in, call, error);
	for (uint32_t i = 0; fails && i + 1 < values->count; i++)
		fails = is_zero(values->kids[i]);
	form_each_item (argument, call->kind == FORM_CALL ? call : form_none())
		fails |= same_code(in, argument, error);
	const struct form *next = statement_after(in, branch);
	/* Success is seldom written so, unless another try follows. */
	fails |= same_code(in, values, error) && !is_tried_again(in, branch);
	return fails && (changes(in, next, error) || !exists(find_code(in, next, error)));
}

/* `if err == nil { return wrap(err) }` */
static void check_inverted(struct inspection *in, const struct form *branch)
{
	const struct form *test = form_condition(branch), *error = null_tested(in, test),
			  *first = first_statement(form_then(branch)),
			  *call = last_of(form_value(first));
	const struct form *next = statement_after(in, branch);
	bool hides_failure = same_code(in, call, error) && !exists(form_else(branch)) &&
			     next->kind == FORM_RETURN &&
			     last_of(form_value(next))->kind == FORM_NULL &&
			     same_code(in, first_of(form_value(first)), first_of(form_value(next)));
	call = first->kind == FORM_RETURN ? call : first;
	bool complains = call->kind == FORM_CALL && form_last_name(call) &&
			 (call_fits(pitfalls_of(in)->error_wrappers, call) ||
			  name_has_word(form_last_name(call), COMPLAINTS)) &&
			 exists(find_code(in, call, error)) && !changes(in, call, error);
	if (is_error_name(error) && ((first->kind == FORM_RETURN && hides_failure) || complains ||
				     treats_as_failure(in, branch, error)))
		bug_suggest(in,
			    bug(in, "correctness/wrong-error", test, NULL,
				"This reports `%s` when it is nil, and goes on when the call has "
				"failed.",
				error->name),
			    form_left(test)->end, form_right(test)->start, " != ");
}

struct reading {
	struct inspection *in;
	const struct cfg_node *start;
	const struct form *error, *overwritten;
	bool is_read;
};

static int find_read(const struct cfg_node *from, const struct cfg_edge *edge, int state,
		     void *context)
{
	struct reading *reading = context;
	struct inspection *in = reading->in;
	const struct form *form = from->form;
	if (edge->kind == EDGE_EXCEPTION || reading->is_read)
		return CFG_STOP;
	if (from->kind != CFG_STEP || from == reading->start)
		return state;
	const struct variable *variable = scopes_variable(in->scopes, reading->error);
	if (form->kind == FORM_ASSIGN &&
	    same_code(in, last_of(form_target(form)), reading->error) &&
	    scopes_variable(in->scopes, last_of(form_target(form))) == variable) {
		reading->overwritten = form;
		return CFG_STOP;
	}
	reading->is_read =
		(same_code(in, form, reading->error) &&
		 scopes_variable(in->scopes, form) == variable) ||
		(form->kind == FORM_RETURN && !exists(form_value(form))) ||
		(form->kind == FORM_FUNCTION && exists(find_code(in, form, reading->error)));
	return state;
}

/* A callback of a call whose own error is taken has run when that returns. */
static bool runs_at_once(struct inspection *in, const struct form *function)
{
	const struct form *call = parent_of(in, function);
	return call->kind == FORM_CALL && is_error_name(form_target(parent_of(in, call)));
}

/* A `return` with values sets a named result anew before what is deferred can read it. */
static bool waits_for_result(struct inspection *in, const struct form *form,
			     const struct form *name)
{
	while (exists(form) && form->kind != FORM_DEFER)
		form = parent_of(in, form);
	return exists(form) && exists(find_code(in, form_results(function_around(in, name)), name));
}

static bool captures(struct inspection *in, const struct form *form, const void *name)
{
	return ((form->kind == FORM_FUNCTION && !runs_at_once(in, form)) ||
		form->flags & FORM_BY_REFERENCE) &&
	       exists(find_code(in, form, name)) && !waits_for_result(in, form, name);
}

/* Callbacks may set it too, but it is no outer function's. */
static bool is_own(struct inspection *in, const struct form *name, const struct form *function)
{
	const struct variable *variable = scopes_variable(in->scopes, name);
	const struct region *home =
		variable ? region_enclosing(variable->region, REGION_FUNCTION) : NULL;
	return home && home->form == function;
}

static void check_unread(struct inspection *in, const struct form *function)
{
	auto_cfg struct cfg cfg = {0};
	unsigned followed = 0;
	if (!cfg_build(&cfg, in->scopes->language, function, 0))
		return;
	vec_each (node, &cfg.nodes) {
		const struct form *form = (*node)->form, *error = last_of(form_target(form));
		if ((*node)->kind != CFG_STEP || form->kind != FORM_ASSIGN ||
		    form_value(form)->kind != FORM_CALL || !is_error_name(error) ||
		    !is_own(in, error, function) || followed++ > MAX_FOLLOWED)
			continue;
		struct reading reading = {in, *node, error, NULL, false};
		cfg_explore(&cfg, *node, 0, find_read, &reading);
		if (reading.is_read ||
		    exists(find_form(in, form_body(function), captures, error)) ||
		    source_is_test(in->source))
			continue;
		const char *callee = quote(in, form_callee(form_value(form)));
		bug_show(bug(in, "correctness/lost-error", form, callee,
			     "Nothing reads the `%s` that `%s` gives, so the code goes on after a "
			     "failure.",
			     error->name, callee),
			 in->source, reading.overwritten, "it is overwritten here");
	}
}

static void visit(struct inspection *in, const struct form *form)
{
	if (!in->does->returns_status_last || source_is_named_for_tests(in->source))
		return;
	const struct form *tested = presence_tested(in, form_condition(form));
	if (form->kind == FORM_FUNCTION)
		check_unread(in, form);
	if (form->kind == FORM_IF)
		check_inverted(in, form);
	if (form->kind == FORM_NAME)
		check_stale(in, form);
	if (form->kind == FORM_RETURN)
		check_wrapped(in, form);
	if (form->kind == FORM_IF && is_error_name(tested)) {
		check_use(in, form, tested);
		check_swallowed(in, form, tested);
	}
	for (uint32_t i = 1; form->kind == FORM_BLOCK && i < MIN_OF(form->count, MAX_FOLLOWED); i++)
		if (form->kids[i]->kind == FORM_IF)
			check_test(in, form->kids[i - 1], form->kids[i]);
}

const struct check check_wrong_error = {.kinds = KIND(FORM_FUNCTION) | KIND(FORM_IF) |
						 KIND(FORM_BLOCK) | KIND(FORM_RETURN) |
						 KIND(FORM_NAME),
					.visit = visit};

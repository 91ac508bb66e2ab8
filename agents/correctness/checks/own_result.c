/* A function of the project and its caller disagree on whether there is a result. */
#include "agents/code/definers.h"
#include "agents/code/role.h"
#include "agents/correctness/callers.h"

#define RULE "correctness/dropped-result"
#define FEWEST_CALLERS 1
#define FEWEST_TAKERS 1
#define ACTING_WORDS                                                                             \
	"append assert call check create delete dispatch emit ensure exec execute insert mkdir " \
	"next poll pop push put read register remove require run save send set store update "    \
	"validate verify visit walk write"

static bool returns_value(struct inspection *in, const struct form *form, const void *function)
{
	return form->kind == FORM_RETURN && exists(form_value(form)) &&
	       function_around(in, form) == function;
}

static bool has_result(struct inspection *in, const struct form *function)
{
	return function->flags & (FORM_YIELDS | FORM_GENERATOR) ||
	       exists(find_form(in, form_body(function), returns_value, function));
}

/* Its one statement returns a value that it works out with no effect. */
static bool only_computes(struct inspection *in, const struct form *function)
{
	const struct form *leave = last_statement(form_body(function)), *value = form_value(leave);
	return statement_count(form_body(function)) == 1 && leave->kind == FORM_RETURN &&
	       (value->kind == FORM_CALL || value->kind == FORM_BINARY ||
		value->kind == FORM_CONCAT) &&
	       !is_operation(value, "<<") && !may_vary(in, value);
}

/* A part of a collection that the function has just written out. */
static bool is_in_own_literal(struct inspection *in, const struct form *place)
{
	const struct variable *variable = local_variable(in, form_object(place));
	const struct form *value =
		variable && variable->site_count == 1 ? variable->sites->value : NULL;
	return value && (value->kind == FORM_MAP || value->kind == FORM_LIST);
}

static bool acts(struct inspection *in, const struct form *form, const void *context)
{
	if (form->kind == FORM_ASSIGN)
		return !is_in_own_literal(in, form_target(form)) &&
		       !local_variable(in, first_of(form_target(form))) &&
		       !local_variable(in, last_of(form_target(form)));
	if (form->kind == FORM_CALL)
		return !call_fits("append str int String", form) && !(form->flags & FORM_IMPLIED) &&
		       !call_fits(pitfalls_of(in)->pure_calls, form) &&
		       !call_fits(pitfalls_of(in)->size_calls, form) &&
		       !call_fits(pitfalls_of(in)->boolean_calls, form);
	return form->kind == FORM_THROW || form->kind == FORM_DELETE ||
	       form->kind == FORM_UNKNOWN || form->kind == FORM_GO || form->kind == FORM_GLOBAL ||
	       form->flags & FORM_AWAITED || form->flags & FORM_BY_REFERENCE ||
	       is_operation(form, "<< <-") || form->kind == FORM_FUNCTION;
}

/* It gives back a changed value for one that it gets, and does nothing else. */
static bool only_transforms(struct inspection *in, const struct form *function)
{
	const struct form *body = form_body(function), *value = form_value(last_statement(body));
	const char *code = in->source->code + body->start;
	size_t size = body->end - body->start;
	return form_parameters(function)->count && last_statement(body)->kind == FORM_RETURN &&
	       exists(value) && !is_literal(value) && !(function->flags & FORM_GENERATOR) &&
	       !in->does->calls_without_parentheses && !memmem(code, size, "<-", 2) &&
	       !memmem(code, size, "++", 2) && !memmem(code, size, "--", 2) &&
	       !form_mentions(in, body, "assert") && statement_count(body) > 1 &&
	       !exists(find_form(in, body, acts, NULL));
}

static bool returns_copy(struct inspection *in, const struct form *form, const void *class)
{
	return form->kind == FORM_RETURN && form_value(form)->flags & FORM_NEW &&
	       form_last_name(form_value(form)) == class;
}

static bool acts_outside(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *place = form->kind == FORM_ASSIGN ? form_target(form)
				   : form->kind == FORM_CALL && is_statement(in, form) ? form
										       : NULL;
	const struct variable *variable = place ? local_variable(in, place_root(place)) : NULL;
	return place && (!variable || (place->kind != FORM_NAME &&
				       variable->sites->form->kind == FORM_PARAMETER));
}

/* A method of an immutable class, which gives a changed copy. */
static bool only_copies(struct inspection *in, const struct form *method)
{
	const struct region *class = scopes_around(in->scopes, method);
	return class->form->kind == FORM_CLASS && !(method->flags & FORM_STATIC) &&
	       exists(find_form(in, form_body(method), returns_copy, class->form->name)) &&
	       !exists(find_form(in, form_body(method), acts_outside, NULL));
}

static bool returns_parameter(struct inspection *in, const struct form *form, const void *context)
{
	const struct variable *variable =
		form->kind == FORM_RETURN ? local_variable(in, form_value(form)) : NULL;
	return variable && variable->sites->form->kind == FORM_PARAMETER &&
	       !(variable->sites->form->flags & (FORM_SELF | FORM_BY_REFERENCE)) &&
	       (variable->site_count > 1 ||
		last_statement(form_body(function_around(in, form))) != form ||
		find_form(in, function_around(in, form), returns_value,
			  function_around(in, form)) != form);
}

static bool is_step(struct inspection *in, const struct form *form, const void *context)
{
	/* What it ends by calling may be the very work that is wanted. */
	if (form->kind == FORM_RETURN && form_value(form)->kind == FORM_CALL)
		return acts(in, form_value(form), NULL) &&
		       !call_fits("*.sub *.format *.join", form_value(form));
	return form->kind == FORM_THROW || form->kind == FORM_DELETE || form->kind == FORM_GO ||
	       form->kind == FORM_DEFER || form->kind == FORM_GLOBAL ||
	       form->flags & FORM_AWAITED || is_operation(form, "<< <-") ||
	       (form->kind == FORM_CALL &&
		(!form_last_name(form) || name_has_word(form_last_name(form), ACTING_WORDS))) ||
	       (acts_outside(in, form, NULL) && !only_logs(form) &&
		first_of(form_target(form)) == form_target(form));
}

/* It gives back its argument, or a better one in its place, and leaves the argument alone. */
static bool only_refines(struct inspection *in, const struct form *function)
{
	const struct form *body = form_body(function);
	return function->name && !name_has_word(function->name, ACTING_WORDS) &&
	       !(function->flags & FORM_GENERATOR) && form_results(function)->count <= 1 &&
	       exists(find_form(in, body, returns_parameter, NULL)) &&
	       !exists(find_form(in, body, is_step, NULL)) && !form_mentions(in, body, "assert");
}

static enum conduct judge(struct inspection *in, const struct form *call)
{
	return is_statement(in, call) ? CONDUCT_CARELESS : CONDUCT_CAREFUL;
}

static const struct custom using = {"uses", judge};

static bool is_in_cleanup(struct inspection *in, const struct form *form)
{
	for (; exists(form) && form->kind != FORM_FUNCTION; form = parent_of(in, form))
		if (form->kind == FORM_TRY ||
		    is_error_name(presence_tested(in, form_condition(form))))
			return true;
	return false;
}

/* It ends a path through a function whose other paths return what they call. */
static bool ends_path(struct inspection *in, const struct form *call)
{
	const struct form *function = function_around(in, call), *form = call;
	if (in->scopes->rules->is_compiled || !exists(function) ||
	    function->flags & (FORM_LAMBDA | FORM_GENERATOR) || exists(statement_after(in, call)))
		return false;
	while (form->kind != FORM_LOOP && form->kind != FORM_EACH && form->kind != FORM_CASE &&
	       form->kind != FORM_WITH && form != function)
		form = parent_of(in, form);
	const struct form *value = form_value(find_form(in, function, returns_value, function));
	return form == function && exists(value) && !is_literal(value);
}

/* It returns something that it works out, and does not end without a result. */
static bool returns_data(struct inspection *in, const struct form *function)
{
	const struct form *last = last_statement(form_body(function));
	while (last->kind == FORM_IF)
		last = last_statement(form_else(last));
	const struct form *value = form_value(
		last->kind == FORM_THROW ? find_form(in, function, returns_value, function) : last);
	return (last->kind == FORM_RETURN || last->kind == FORM_THROW) && exists(value) &&
	       !is_literal(value) &&
	       !words_contain("this self", value->kind == FORM_NAME ? value->name : "");
}

static bool is_overridden(struct symbol method)
{
	const struct definer *definer = view_definers(
		method.source->view, source_language(method.source)->family, method.form->name);
	size_t definitions = 0;
	form_each_item (class, source_form(method.source))
		form_each_item (member, form_body(class))
			definitions +=
				member->kind == FORM_FUNCTION && member->name == method.form->name;
	return (definer ? definer->next != NULL
			: !source_scopes(method.source)->rules->is_compiled) ||
	       definitions > 1;
}

static bool precedes_failure(struct inspection *in, const struct form *call)
{
	const struct form *next = statement_after(in, call);
	return next->kind == FORM_RETURN &&
	       call_fits(pitfalls_of(in)->unthrown, last_of(form_value(next)));
}

static void check_dropped(struct inspection *in, const struct form *call, struct symbol callee)
{
	struct inspection there = inspection_of(in, callee.source);
	bool fails = returns_error(&there, callee.form);
	if (is_in_cleanup(in, call) || callee.form->flags & FORM_ASYNC)
		return;
	if (!fails &&
	    (only_computes(&there, callee.form) || only_transforms(&there, callee.form) ||
	     only_copies(&there, callee.form) || only_refines(&there, callee.form)) &&
	    (scopes_around(there.scopes, callee.form)->kind != REGION_CLASS || !callee.form->name ||
	     !is_overridden(callee)) &&
	    !source_is_test(in->source)) {
		bug_show(bug(in, RULE, call, NULL,
			     "`%s` changes nothing: it gives a value, which this line drops.",
			     form_last_name(call)),
			 callee.source, callee.form, "it is defined here");
		return;
	}
	const struct survey *takers = returns_data(&there, callee.form) && ends_path(in, call)
					      ? breaks_custom(in, call, &using, FEWEST_TAKERS)
					      : NULL;
	if (takers && !source_is_test(in->source)) {
		struct finding *found = bug(in, RULE, call, NULL,
					    "This path drops the result of `%s` and gives %s, "
					    "though other paths return a value.",
					    form_last_name(call), pitfalls_of(in)->null);
		bug_show_custom(found, takers, "use it, as here");
		bug_suggest(in, found, call->start, call->start, "return ");
		return;
	}
	struct span remarks = remarks_on(in, call);
	/* Another function is often called for its effect, so only its failure must be heard. */
	const struct survey *survey =
		fails && !has_comment(in, remarks.start, remarks.end) &&
				returns_error(in, function_around(in, call)) &&
				!precedes_failure(in, call) &&
				!name_has_word(quote(in, call), "close stop remove cleanup")
			? breaks_custom(in, call, &using, FEWEST_CALLERS)
			: NULL;
	if (survey && !source_is_test(in->source))
		bug_show_custom(
			bug(in, "correctness/lost-error", call, NULL,
			    "The error of `%s` is dropped, so this function can report success "
			    "after it fails. Its other callers take it.",
			    quote(in, form_callee(call))),
			survey, "take it, as here");
}

static bool throws(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_THROW || call_fits(in->scopes->rules->exiting_calls, form);
}

static void check_absent(struct inspection *in, const struct form *call, struct symbol callee)
{
	struct inspection there = inspection_of(in, callee.source);
	const struct form *function = callee.form, *last = last_statement(form_body(function));
	const struct region *home = scopes_around(there.scopes, function);
	/* A stub does no work, and a subclass's method may be the one that runs. */
	if (has_result(&there, function) || !exists(last) || is_literal(last) ||
	    last->kind == FORM_UNKNOWN || last->kind == FORM_RETURN || throws(&there, last, NULL) ||
	    (function->flags & FORM_ASYNC && !(call->flags & FORM_AWAITED)) ||
	    (home->kind == REGION_CLASS && (!function->name || is_overridden(callee))) ||
	    source_is_test(in->source))
		return;
	struct finding *found =
		bug(in, RULE, call, NULL, "`%s` returns nothing, so this always gets %s.",
		    form_last_name(call), pitfalls_of(in)->null);
	bug_show(found, callee.source, last, "it ends here, with no `return`");
}

/* `items.filter((item) => { item.ok; })` */
static void check_callback(struct inspection *in, const struct form *call)
{
	const struct form *callback = call->count > 1 ? call->kids[1] : form_none(),
			  *last = last_statement(form_body(callback));
	bool is_value = last->kind == FORM_BINARY || last->kind == FORM_NOT || is_location(last) ||
			call_fits(pitfalls_of(in)->boolean_calls, last);
	if (callback->kind != FORM_FUNCTION || !is_value || last->flags & FORM_AWAITED ||
	    may_vary(in, last) || !call_fits(pitfalls_of(in)->valued_callbacks, call) ||
	    has_result(in, callback))
		return;
	bug_suggest(in,
		    bug(in, RULE, last, NULL, "Nothing returns this value, so `%s` always gets %s.",
			form_last_name(call), pitfalls_of(in)->null),
		    last->start, last->start, "return ");
}

/* A variable takes it, and nothing else, and is then used as an object. */
static bool is_kept_as_object(struct inspection *in, const struct form *call)
{
	const struct form *parent = parent_of(in, call);
	const struct variable *variable =
		parent->kind == FORM_ASSIGN ? local_variable(in, form_target(parent)) : NULL;
	auto_vec form_list reads = {0};
	return variable && variable->site_count == 1 && variable_reads(in, variable, &reads) &&
	       reads.len && is_dereferenced(in->scopes, reads.items[0]);
}

static void visit(struct inspection *in, const struct form *call)
{
	if (call->flags & (FORM_NEW | FORM_IMPLIED) || !form_last_name(call) ||
	    source_is_named_for_tests(in->source))
		return;
	check_callback(in, call);
	bool is_dropped = is_statement(in, call),
	     is_needed =
		     !in->scopes->rules->is_compiled &&
		     (is_condition(in->scopes, call) || is_dereferenced(in->scopes, call) ||
		      form_collection(parent_of(in, call)) == call || is_kept_as_object(in, call));
	if (!is_dropped && !is_needed)
		return;
	struct symbol callee = symbol_of(in->source, form_callee(call));
	if (callee.kind != SYMBOL_FUNCTION ||
	    !is_undecorated(source_scopes(callee.source)->rules, callee.form) ||
	    callee.form->flags & FORM_ACCESSOR)
		return;
	(is_dropped ? check_dropped : check_absent)(in, call, callee);
}

const struct check check_own_result = {.kinds = KIND(FORM_CALL), .visit = visit};

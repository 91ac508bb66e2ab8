/* A function that ends by working out its result, and does not return it. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/stated_types.h"

#define RULE "correctness/dropped-result"
#define NO_RESULTS "None void undefined NoReturn Never never any Any mixed null object unknown *"

static bool returns_value(struct inspection *in, const struct form *form, const void *function)
{
	return form->kind == FORM_RETURN && exists(form_value(form)) &&
	       function_around(in, form) == function;
}

/* Its result goes into an operation, another call or a variable. */
static bool takes_result(struct inspection *in, const struct form *call, const void *context)
{
	const struct form *function = context;
	if (call->kind != FORM_CALL || form_last_name(call) != function->name)
		return false;
	const struct form *user = parent_of(in, call);
	bool is_taken = user->kind == FORM_CONCAT || user->kind == FORM_BINARY ||
			(user->kind == FORM_ASSIGN && form_value(user) == call) ||
			(user->kind == FORM_PAIR && form_value(user) == call) ||
			(user->kind == FORM_CALL && !(user->flags & FORM_IMPLIED) &&
			 !name_has_word(form_last_name(user), "resolve expect"));
	return is_taken && (!(function->flags & FORM_ASYNC) || call->flags & FORM_AWAITED) &&
	       symbol_of(in->source, form_callee(call)).form == function;
}

/* A call that gives something, as far as can be told. */
static bool has_value(struct inspection *in, const struct form *last)
{
	if (last->kind != FORM_CALL || last->flags & FORM_IMPLIED || only_logs(last) ||
	    !form_last_name(last))
		return false;
	struct symbol callee = symbol_of(in->source, form_callee(last));
	if (callee.kind != SYMBOL_FUNCTION)
		return call_fits("*.get *.get[A-Z_]* *.find* *.join *.format *.map *.filter", last);
	struct inspection there = inspection_of(in, callee.source);
	return exists(find_form(&there, form_body(callee.form), returns_value, callee.form));
}

static void visit(struct inspection *in, const struct form *function)
{
	const struct form *last = last_statement(form_body(function));
	if (in->scopes->rules->is_compiled || !function->name || last->kind != FORM_CALL ||
	    function->flags & (FORM_YIELDS | FORM_GENERATOR) ||
	    !is_undecorated(in->scopes->rules, function) ||
	    text_equal(function->name, in->does->constructor) ||
	    exists(find_form(in, form_body(function), returns_value, function)) ||
	    bugs_have(in->bugs, RULE, last->line) || !has_value(in, last))
		return;
	const char *type = stated_result_of(in, function);
	const struct form *taker =
		source_size(in->source) <= MAX_SEARCHED_BYTES
			? find_form(in, source_form(in->source), takes_result, function)
			: form_none();
	bool is_declared = type &&
			   exists(form_annotation(first_statement(form_results(function)))) &&
			   !words_contain(NO_RESULTS, type);
	if ((!is_declared && !exists(taker)) || source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, last, function->name,
				    "`%s` ends without returning this value, so callers get %s.",
				    function->name, pitfalls_of(in)->null);
	bug_show(found, in->source, exists(taker) ? taker : function,
		 exists(taker) ? "this takes the result" : "it declares a result");
	if (!(last->flags & FORM_AWAITED))
		bug_suggest(in, found, last->start, last->start, "return ");
}

const struct check check_forgotten_return = {.kinds = KIND(FORM_FUNCTION), .visit = visit};

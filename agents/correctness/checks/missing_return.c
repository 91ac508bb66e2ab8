/* A branch that answers a request with an error, and then lets the handler go on. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define FIRST_ERROR_STATUS 400
#define LAST_ERROR_STATUS 599
#define REFUSALS                                                                       \
	"error err forbidden unauthorized not-found bad-request not-allowed conflict " \
	"unprocessable"

static bool is_refusal(struct inspection *in, const struct form *form, const void *context)
{
	if (form->kind == FORM_NUMBER)
		return form->number >= FIRST_ERROR_STATUS && form->number <= LAST_ERROR_STATUS;
	return (form->kind == FORM_NAME || form->kind == FORM_FIELD) && form->name &&
	       name_has_word(form->name, REFUSALS);
}

static bool is_responder(struct inspection *in, const struct form *form)
{
	return form->kind == FORM_NAME && words_contain(pitfalls_of(in)->responders, form->name);
}

static bool is_parameter(struct inspection *in, const struct form *name, const char *type)
{
	const struct variable *variable =
		name->kind == FORM_NAME ? scopes_variable(in->scopes, name) : NULL;
	const struct form *site = variable && variable->sites ? variable->sites->form : form_none();
	return site->kind == FORM_PARAMETER &&
	       (!type || (exists(form_annotation(site)) &&
			  name_has_word(form_annotation(site)->name, type)));
}

/* The response or the callback that `call` is done with, if it reports a failure to it. */
static const struct form *refused_by(struct inspection *in, const struct form *call,
				     const struct form *branch)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	const struct form *callee = form_callee(call), *root = place_root(callee),
			  *first = call->count > 1 ? call->kids[1] : form_none();
	if (call_fits(pitfalls->continuations, call))
		return is_parameter(in, callee, NULL) &&
				       (is_error_name(first) || first->flags & FORM_NEW)
			       ? callee
			       : form_none();
	bool is_final = call_fits(pitfalls->final_replies, call);
	if (is_final &&
	    (pitfalls->replies_once || exists(find_form(in, branch, is_refusal, NULL)))) {
		if (is_responder(in, root) || !pitfalls->responders)
			return root;
		return is_responder(in, first) ? first : form_none();
	}
	return is_parameter(in, first, "response-writer") && is_refusal(in, callee, NULL) &&
			       !only_logs(call)
		       ? first
		       : form_none();
}

static bool answers(struct inspection *in, const struct form *call, const void *context)
{
	const struct form *responder = context;
	const struct pitfalls *pitfalls = pitfalls_of(in);
	if (call->kind != FORM_CALL || only_logs(call))
		return false;
	if (call_fits(pitfalls->final_replies, call) &&
	    (!pitfalls->responders || same_code(in, place_root(call), responder)))
		return true;
	if (same_code(in, form_callee(call), responder) ||
	    (same_code(in, place_root(call), responder) && call_fits("*.Write", call)))
		return true;
	form_each_item (argument, call)
		if (same_code(in, argument, responder) &&
		    (in->does->enforces_declared_types && responder->name != NAME("ctx")))
			return true;
	return false;
}

static bool asks_if_answered(struct inspection *in, const struct form *form, const void *context)
{
	return form_last_name(form) &&
	       name_has_word(form_last_name(form),
			     "sent performed committed written aborted ended");
}

static void check_branch(struct inspection *in, const struct form *choice,
			 const struct form *branch)
{
	const struct form *reply = last_statement(branch);
	const struct form *responder =
		reply->kind == FORM_CALL ? refused_by(in, reply, branch) : form_none();
	if (!exists(responder))
		return;
	const struct form *next = statement_after(in, choice);
	for (unsigned i = 0; exists(next) && i < MAX_FOLLOWED;
	     i++, next = statement_after(in, next)) {
		/* A later test of the same thing may be what keeps the two apart. */
		const struct form *test = form_condition(next);
		if (exists(find_code(in, test, form_condition(choice))) ||
		    exists(find_form(in, test, asks_if_answered, NULL)))
			return;
		const struct form *again = next->kind == FORM_IF
						   ? form_none()
						   : find_form(in, next, answers, responder);
		if (exists(again) && !source_is_test(in->source)) {
			struct finding *found = bug(in, "correctness/missing-return", reply, NULL,
						    "Nothing returns after `%s`, so the function "
						    "goes on and answers a second time.",
						    quote(in, reply));
			found->end_line = MIN_OF(reply->end_line, in->source->file->lines);
			bug_show(found, in->source, again, "this runs too");
			return;
		}
		if (next->kind >= FORM_RETURN && next->kind <= FORM_GOTO)
			return;
	}
}

static void visit(struct inspection *in, const struct form *form)
{
	if (!is_statement(in, form))
		return;
	if (form->kind == FORM_HANDLER) {
		check_branch(in, form, form_body(form));
	} else if (!exists(form_else(form))) {
		check_branch(in, form, form_then(form));
	}
}

const struct check check_missing_return = {.kinds = KIND(FORM_IF) | KIND(FORM_HANDLER),
					   .visit = visit};

/* A branch that answers a request with an error, and then lets the handler go on. */
#include <strings.h>

#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/shapes.h"

#define FIRST_ERROR_STATUS 400
#define LAST_ERROR_STATUS 599
#define FEWEST_RETURNS 2
#define FEWEST_RETURNS_IN_FILE 3
#define REPLY_WORDS "send reply respond response render write abort"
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
	if (is_final && (pitfalls->replies_once || call_fits("*.redirect", call) ||
			 exists(find_form(in, branch, is_refusal, NULL)))) {
		if (is_responder(in, root) || !pitfalls->responders)
			return root;
		return is_responder(in, first) ? first : form_none();
	}
	return is_parameter(in, first, "response-writer") && is_refusal(in, callee, NULL) &&
			       !only_logs(call)
		       ? first
		       : form_none();
}

static bool is_continuation(struct inspection *in, const struct form *name)
{
	return name->kind == FORM_NAME &&
	       words_contain(pitfalls_of(in)->continuations, name->name) &&
	       is_parameter(in, name, NULL);
}

static bool answers(struct inspection *in, const struct form *call, const void *context)
{
	const struct form *responder = context, *root = place_root(call);
	const struct pitfalls *pitfalls = pitfalls_of(in);
	if (call->kind != FORM_CALL || only_logs(call))
		return false;
	/* A middleware either answers or hands on, with an error or without. */
	bool is_same = same_code(in, root, responder) ||
		       (responder->name == NAME("next") && is_responder(in, root) &&
			is_parameter(in, root, NULL));
	if (call_fits(pitfalls->final_replies, call) && (!pitfalls->responders || is_same))
		return true;
	if (same_code(in, form_callee(call), responder) ||
	    ((is_same || !pitfalls->responders) && call_fits(pitfalls->reply_parts, call)) ||
	    (is_responder(in, responder) && is_continuation(in, form_callee(call)) &&
	     root->name == NAME("next") && !strstr(in->source->code, "restify")))
		return true;
	form_each_item (argument, call)
		if (same_code(in, argument, responder) &&
		    (in->does->enforces_declared_types && responder->name != NAME("ctx")))
			return true;
	return false;
}

/* The second answer that a statement gives, whichever way it branches. */
static const struct form *answer_in(struct inspection *in, const struct form *statement,
				    const struct form *responder)
{
	if (statement->kind != FORM_IF)
		return find_form(in, statement, answers, responder);
	return exists(find_form(in, form_else(statement), answers, responder))
		       ? find_form(in, form_then(statement), answers, responder)
		       : form_none();
}

static bool leaves(const struct form *statement)
{
	return statement->kind >= FORM_RETURN && statement->kind <= FORM_GOTO;
}

/* `_ = reply()` */
static const struct form *past_discard(const struct form *statement)
{
	const struct form *target = form_target(statement);
	return target->kind == FORM_NAME && target->name == NAME("_") ? form_value(statement)
								      : statement;
}

/* A branch's last statement but for those that log. */
static const struct form *last_action(const struct form *branch)
{
	for (uint32_t at = branch->kind == FORM_BLOCK ? branch->count : 0; at--;)
		if (!only_logs(last_statement(branch->kids[at])))
			return past_discard(last_statement(branch->kids[at]));
	return last_statement(branch);
}

static void report(struct inspection *in, const struct form *reply, const struct form *again,
		   const char *effect)
{
	struct finding *found = bug(in, "correctness/missing-return", reply, NULL,
				    "Nothing returns after `%s`, so %s.", quote(in, reply), effect);
	found->end_line = MIN_OF(reply->end_line, in->source->file->lines);
	bug_show(found, in->source, again, "this runs too");
}

static bool is_location_header(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_TEXT &&
	       !strncasecmp(form->name, "location:", strlen("location:"));
}

/* `header("Location: ...")`, and `http.Error`, let the work go on for a request that was refused.
 */
static void check_goes_on(struct inspection *in, const struct form *choice,
			  const struct form *reply, bool refuses)
{
	bool redirects = call_fits(pitfalls_of(in)->header_calls, reply) &&
			 exists(find_form(in, reply, is_location_header, NULL));
	if ((!redirects && !refuses) || exists(form_else(choice)) || choice->kind != FORM_IF)
		return;
	const struct form *next = statement_after(in, choice);
	if (exists(next) && !leaves(next) && !only_logs(next) && next->kind != FORM_FUNCTION &&
	    next->kind != FORM_CLASS && !call_fits(in->scopes->rules->exiting_calls, next) &&
	    !words_contain(in->scopes->rules->exiting_calls,
			   next->kind == FORM_NAME ? next->name : "") &&
	    !call_fits("*.Close header", next) && !source_is_test(in->source))
		report(in, reply, next, "the refused request is handled all the same");
}

static bool asks_if_answered(struct inspection *in, const struct form *form, const void *context)
{
	return form_last_name(form) &&
	       name_has_word(form_last_name(form),
			     "sent performed committed written aborted ended");
}

struct habit {
	struct inspection *in;
	const struct form *reply;
	unsigned returning, others;
};

static bool note_reply(const struct form *form, void *context)
{
	struct habit *habit = context;
	if (form->kind == FORM_CALL && form != habit->reply &&
	    same_code(habit->in, form_callee(form), form_callee(habit->reply))) {
		const struct form *next = statement_after(habit->in, form);
		bool returns = next->kind == FORM_RETURN ||
			       parent_of(habit->in, form)->kind == FORM_RETURN;
		habit->returning += returns;
		habit->others += !returns && exists(next);
	}
	return true;
}

static bool is_habit(struct inspection *in, const struct form *reply, const struct form *scope,
		     unsigned fewest)
{
	struct habit habit = {.in = in, .reply = reply};
	if (scope->end - scope->start <= MAX_SEARCHED_BYTES)
		form_walk(scope, note_reply, &habit);
	return habit.returning >= fewest && !habit.others;
}

/* The project's own way to refuse, after which this function, or this file, returns everywhere
 * else. */
static void check_habit(struct inspection *in, const struct form *choice, const struct form *reply)
{
	if (reply->kind != FORM_CALL || !form_last_name(reply) || only_logs(reply) ||
	    exists(form_else(choice)) || !exists(find_form(in, reply, is_refusal, NULL)))
		return;
	const struct form *next = statement_after(in, choice);
	bool is_reply = name_has_word(form_last_name(reply), REPLY_WORDS),
	     is_named = is_refusal(in, form_callee(reply), NULL) &&
			(is_reply || is_responder(in, place_root(reply)));
	struct span remarks = remarks_on(in, reply);
	if (!exists(next) || leaves(next) ||
	    !((is_reply && is_habit(in, reply, function_around(in, choice), FEWEST_RETURNS)) ||
	      (is_named && !has_comment(in, remarks.start, choice->end) &&
	       is_habit(in, reply, source_form(in->source), FEWEST_RETURNS_IN_FILE))) ||
	    source_is_test(in->source))
		return;
	report(in, reply, next, "the function goes on, unlike after its other such replies");
}

static void check_branch(struct inspection *in, const struct form *choice,
			 const struct form *branch)
{
	const struct form *reply = last_action(branch);
	const struct form *responder =
		reply->kind == FORM_CALL ? refused_by(in, reply, branch) : form_none();
	const struct form *next = exists(responder) ? statement_after(in, choice) : form_none();
	bool is_renewed = false;
	for (unsigned i = 0; exists(next) && i < MAX_FOLLOWED;
	     i++, next = statement_after(in, next)) {
		/* A later test of the same thing may be what keeps the two apart. */
		const struct form *test = form_condition(next);
		const struct form *asked = form_condition(choice);
		if ((!is_renewed &&
		     exists(find_code(in, test,
				      asked->kind == FORM_NOT ? form_value(asked) : asked))) ||
		    exists(find_form(in, test, asks_if_answered, NULL)))
			return;
		is_renewed |= next->kind == FORM_ASSIGN && overwrites(in, next, asked);
		const struct form *again = answer_in(in, next, responder);
		if (exists(again) && !source_is_test(in->source)) {
			report(in, reply, again, "the function goes on and answers a second time");
			return;
		}
		if (leaves(next))
			break;
	}
	check_goes_on(in, choice, reply,
		      call_fits("http.Error:3", reply) ||
			      (exists(responder) && !is_continuation(in, responder) &&
			       !pitfalls_of(in)->replies_once &&
			       exists(find_form(in, reply, is_refusal, NULL))));
	if (!bugs_have(in->bugs, "correctness/missing-return", reply->line))
		check_habit(in, choice, reply);
}

/* `if bad { w.WriteHeader(400) }; w.WriteHeader(200)`. A body may follow either status. */
static void check_status(struct inspection *in, const struct form *choice)
{
	const struct form *reply = last_action(form_then(choice)),
			  *next = statement_after(in, choice);
	if (call_fits("*.WriteHeader:1", reply) && next->kind == FORM_CALL &&
	    same_code(in, form_callee(reply), form_callee(next)))
		report(in, reply, next, "the function goes on and answers a second time");
}

static void visit(struct inspection *in, const struct form *form)
{
	if (!is_statement(in, form))
		return;
	if (form->kind == FORM_HANDLER) {
		check_branch(in, form, form_body(form));
		return;
	}
	check_status(in, form);
	/* With an answer in each branch, what follows is meant for both. */
	if (!exists(form_else(form)) ||
	    !call_fits(pitfalls_of(in)->final_replies, last_action(form_else(form))))
		check_branch(in, form, form_then(form));
}

const struct check check_missing_return = {.kinds = KIND(FORM_IF) | KIND(FORM_HANDLER),
					   .visit = visit};

/* A statement whose only purpose is a value that nothing takes. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"
#include "agents/correctness/spelling.h"

#define RULE "correctness/dropped-result"
#define MIN_SLIP_BYTES 5
#define PARTS_OF_TIME "year month day hour minute second microsecond tzinfo"
#define QUERY_NAMES "get[A-Z_]* find* search* lookup* is[A-Z_]* has[A-Z_]*"

static bool is_function(struct inspection *in, const struct form *form, const void *context)
{
	return form->kind == FORM_FUNCTION;
}

/* Code in a `try` may be run only to see whether it fails. */
static bool is_trial(struct inspection *in, const struct form *form)
{
	const struct form *holder = parent_of(in, parent_of(in, form));
	for (unsigned i = 0; i < 2; i++, holder = parent_of(in, holder))
		if ((holder->kind == FORM_TRY || holder->kind == FORM_WITH) &&
		    is_within(form, form_body(holder)) && statement_count(form_body(holder)) <= 2)
			return true;
	return source_is_test(in->source);
}

static bool is_receiver(const struct form *form)
{
	return form->kind == FORM_NAME && words_contain("this self", form->name);
}

static bool is_overloaded(struct inspection *in, const struct form *function)
{
	/* A receiver counts among the parameters, and need not be written in the call. */
	bool extends = form_parameters(function)->count &&
		       form_parameters(function)->kids[0]->flags & FORM_EXTENDS;
	form_each_item (other, parent_of(in, function))
		if (other != function && other->kind == FORM_FUNCTION &&
		    other->name == function->name &&
		    (extends || form_parameters(other)->count == form_parameters(function)->count))
			return true;
	return false;
}

static bool gives_value(struct inspection *in, const struct form *form, const void *function)
{
	return form->kind == FORM_RETURN && exists(form_value(form)) &&
	       !is_literal(form_value(form)) && function_around(in, form) == function;
}

static bool calls_itself(struct inspection *in, const struct form *call,
			 const struct form *function)
{
	const struct form *callee = form_callee(call), *object = form_object(callee);
	return call->kind == FORM_CALL && function->name &&
	       form_last_name(callee) == function->name &&
	       (exists(object)
			? is_receiver(object)
			: in->scopes->rules->methods_see_members ||
				  scopes_around(in->scopes, function)->kind != REGION_CLASS) &&
	       (!in->does->has_overloads || call->count - 1 == form_parameters(function)->count);
}

/* Anything that the function could do besides giving its result. */
static bool has_effect(struct inspection *in, const struct form *form, const void *function)
{
	if (form->kind == FORM_ASSIGN)
		return !local_variable(in, first_of(form_target(form)));
	if (form->kind == FORM_CALL && calls_itself(in, form, function))
		return false;
	if (form->kind == FORM_CALL && !is_statement(in, form)) {
		const char *name = form_last_name(form);
		return !name || name_has_word(name, "add put set push pop remove delete next read "
						    "write save create update");
	}
	return form->kind == FORM_CALL || form->kind == FORM_THROW || form->kind == FORM_DELETE ||
	       form->kind == FORM_UNKNOWN || form->flags & FORM_AWAITED ||
	       is_operation(form, "<<") || (is_location(form) && is_statement(in, form));
}

static bool forwards(struct inspection *in, const struct form *call, const struct form *function)
{
	return call->kind == FORM_CALL && exists(form_object(form_callee(call))) &&
	       function->name && form_last_name(call) == function->name;
}

static bool returns_forwarded(struct inspection *in, const struct form *form, const void *target)
{
	const struct form *call = form_value(form);
	return form->kind == FORM_RETURN && forwards(in, call, function_around(in, form)) &&
	       same_code(in, form_object(form_callee(call)), target);
}

/* A function that is named as a question, and whose one statement asks another. */
static bool drops_answer(struct inspection *in, const struct form *call,
			 const struct form *function)
{
	if (in->scopes->rules->is_compiled || statement_count(form_body(function)) != 1 ||
	    last_statement(form_body(function)) != call || call->flags & FORM_AWAITED ||
	    !name_fits(QUERY_NAMES, function->name) ||
	    !name_fits(QUERY_NAMES, form_last_name(call)))
		return false;
	struct symbol callee = symbol_of(in->source, form_callee(call));
	const struct form *leave = callee.kind == SYMBOL_FUNCTION
					   ? last_statement(form_body(callee.form))
					   : form_none();
	/* What a library's class inherits to look things up has no other use either. */
	return (exists(leave) ? leave->kind == FORM_RETURN && exists(form_value(leave))
			      : callee.is_unseen && name_fits("find*", form_last_name(call))) &&
	       !text_has_word(quote(in, call), "cb callback done next function");
}

static void check_in_function(struct inspection *in, const struct form *call,
			      const struct form *function)
{
	const struct form *body = form_body(function);
	if (calls_itself(in, call, function)) {
		const struct form *result = find_form(in, body, gives_value, function);
		if (exists(result) && !(function->flags & FORM_GENERATOR) &&
		    !is_overloaded(in, function) &&
		    !exists(find_form(in, body, has_effect, function)))
			bug_show(bug(in, RULE, call, NULL,
				     "`%s` only gives a result, and this recursive call drops it.",
				     function->name),
				 in->source, result, "it returns a value");
	} else if (forwards(in, call, function) && last_statement(body) == call &&
		   words_contain(pitfalls_of(in)->valued_methods, function->name)) {
		const struct form *sibling =
			find_form(in, parent_of(in, function), returns_forwarded,
				  form_object(form_callee(call)));
		if (!exists(sibling) && function->name[0] != '_')
			return;
		struct finding *found =
			bug(in, RULE, call, NULL,
			    "`%s` passes the call on but drops its result, so callers get %s.",
			    function->name, pitfalls_of(in)->null);
		bug_show(found, in->source, exists(sibling) ? sibling : NULL,
			 "this one returns it");
		if (!(call->flags & FORM_AWAITED))
			bug_suggest(in, found, call->start, call->start, "return ");
	} else if (drops_answer(in, call, function)) {
		bug_suggest(in,
			    bug(in, RULE, call, NULL,
				"`%s` only calls `%s` and drops its result, so callers get %s.",
				function->name, form_last_name(call), pitfalls_of(in)->null),
			    call->start, call->start, "return ");
	} else if (returns_error(in, function) && call_fits(pitfalls_of(in)->error_calls, call)) {
		const struct form *next = statement_after(in, call);
		if (next->kind != FORM_RETURN || last_of(form_value(next))->kind == FORM_NULL)
			bug(in, "correctness/lost-error", call, NULL,
			    "The error of `%s` is dropped, so this function can report success "
			    "after it fails.",
			    quote(in, form_callee(call)));
	}
}

static bool is_own(struct inspection *in, const struct form *call)
{
	struct symbol symbol = symbol_of(in->source, form_callee(call));
	return symbol.kind == SYMBOL_FUNCTION ||
	       (symbol.kind == SYMBOL_PARAMETER && form_callee(call)->kind == FORM_NAME) ||
	       class_of(in->source, form_object(form_callee(call))).kind == SYMBOL_CLASS;
}

/* What a factory makes, such as a store or an image, may have a `trim` that changes it. */
static bool is_from_factory(struct inspection *in, const struct form *object)
{
	const struct variable *variable =
		object->kind == FORM_NAME ? scopes_variable(in->scopes, object) : NULL;
	const struct form *value = variable && variable->site_count == 1
					   ? form_value(variable->sites->form)
					   : form_none();
	return value->kind == FORM_CALL &&
	       (value->flags & FORM_NEW ? !call_fits("String", value)
					: call_fits("create* *.create*", value));
}

/* A builder may have such a method too, which takes text or is reached through a member. */
static bool is_pure_on(struct inspection *in, const struct variable *variable,
		       const struct form *call)
{
	const struct form *last = call->kids[call->count - 1],
			  *type = form_annotation(variable->sites->form);
	if (!call_fits(pitfalls_of(in)->pure_on_variables, call) ||
	    symbol_of(in->source, form_callee(call)).kind == SYMBOL_FUNCTION ||
	    (call_fits("*.replace", call) && !words_contain(PARTS_OF_TIME, form_key(last)->name)) ||
	    name_has_word(variable->name, "builder spec specification config options") ||
	    (exists(type) && type->name && name_has_word(type->name, "builder")))
		return false;
	return last->kind == FORM_PAIR ||
	       (last->kind == FORM_FUNCTION && !may_vary(in, form_body(last)));
}

static bool is_pure(struct inspection *in, const struct form *call)
{
	const struct form *object = form_object(form_callee(call));
	const struct variable *variable = local_variable(in, object);
	const struct form *type = variable ? form_annotation(variable->sites->form) : form_none();
	if (exists(type) && words_contain(pitfalls_of(in)->immutable_types, type->name))
		return !call_fits("*.intern *.get* *.wait *.notify* *.*Exact *.length *.charAt",
				  call);
	if (variable && is_pure_on(in, variable, call))
		return true;
	/* What only selects has no other purpose, unless its callback acts. */
	if (pitfalls_of(in)->valued_callbacks && call_fits("*.filter:1", call) &&
	    (call->kids[1]->flags & (FORM_YIELDS | FORM_ASYNC)) == FORM_YIELDS &&
	    !may_vary(in, form_body(call->kids[1])))
		return !is_own(in, call);
	if (!call_fits(pitfalls_of(in)->pure_calls, call) ||
	    exists(find_form(in, call, is_function, NULL)) || call->flags & FORM_AWAITED)
		return false;
	/* A class's method of that name, such as `GC.compact`. */
	if (in->does->calls_without_parentheses && object->kind == FORM_NAME &&
	    isupper((unsigned char)*object->name))
		return false;
	/* Where types are not written, any object may be of the project's class that has such a
	 * method. */
	if (in->does->calls_without_parentheses &&
	    view_definers(in->source->view, in->scopes->language->family, form_last_name(call)))
		return false;
	if (call_fits("*.bind", call) && call->kids[1]->name != NAME("this"))
		return false;
	if (in->does->has_dynamic_this &&
	    strstr(in->source->code, arena_format(in->arena, "%s: function", form_last_name(call))))
		return false;
	if (call_fits("*.trim", call) && is_from_factory(in, object))
		return false;
	/* Other things than text have a `replace`, or take one of these as an assertion. */
	if (call_fits("*.replace", call) && call->kids[1]->kind != FORM_REGEX &&
	    (call->kids[1]->kind != FORM_TEXT || call->kids[2]->kind != FORM_TEXT ||
	     name_has_word(quote(in, object), "class-list headers")))
		return false;
	return !is_receiver(object->kind == FORM_CALL ? place_root(object) : object) &&
	       !is_own(in, call);
}

static bool is_unsent_reply(struct inspection *in, const struct form *call)
{
	const struct form *parent = parent_of(in, call);
	/* `jsonify(...), 403` */
	bool has_status = parent->count == 2 && parent->kids[0] == call &&
			  parent->kids[1]->kind == FORM_NUMBER;
	if (!pitfalls_of(in)->reply_makers || !is_statement(in, has_status ? parent : call) ||
	    call->flags & FORM_AWAITED)
		return false;
	struct symbol maker = symbol_of(in->source, form_callee(call));
	return maker.kind == SYMBOL_LIBRARY &&
	       patterns_match(pitfalls_of(in)->reply_makers, maker.name) && !is_trial(in, call);
}

/* Of a class that is an error by its bases, and not by its name. */
static bool makes_own_error(struct inspection *in, const struct form *call)
{
	auto_vec symbols classes = {0};
	class_ancestry(symbol_of(in->source, form_callee(call)), &classes);
	vec_each (class, &classes)
		form_each_item (base, form_bases(class->form))
			if (name_fits("*Error *Exception", form_last_name(base)))
				return true;
	return false;
}

static void check_call(struct inspection *in, const struct form *call)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	const char *name = form_last_name(call);
	if (!name || call->flags & FORM_IMPLIED)
		return;
	if (is_unsent_reply(in, call)) {
		struct finding *found = bug(in, RULE, call, NULL,
					    "`%s` only makes a response, and this line drops it, "
					    "so the request goes on.",
					    name);
		if (islower((unsigned char)*name))
			bug_suggest(in, found, call->start, call->start, "return ");
		return;
	}
	if (!is_statement(in, call)) {
		const struct form *parent = parent_of(in, call);
		if (parent->kind == FORM_ASSIGN && call == form_value(parent) &&
		    call_fits(pitfalls->void_calls, call) &&
		    is_location(form_object(form_callee(call))) && !is_own(in, call) &&
		    !source_is_test(in->source))
			bug(in, RULE, call, NULL, "`%s` gives no result, so `%s` becomes %s.", name,
			    quote(in, form_target(parent)), pitfalls->null);
		return;
	}
	bool makes = call->flags & FORM_NEW || !pitfalls->size_members || name == NAME("reject");
	bool is_class = in->does->returns_status_last || call->flags & FORM_NEW ||
			isupper((unsigned char)*name) || name == NAME("reject");
	if (makes && is_class && !(call->flags & FORM_AWAITED) &&
	    (call_fits(pitfalls->unthrown, call) || makes_own_error(in, call)) &&
	    (call->flags & FORM_NEW || !exists(form_object(form_callee(call))) ||
	     place_root(call)->name != NAME("self")) &&
	    symbol_of(in->source, form_callee(call)).kind != SYMBOL_FUNCTION) {
		if (!source_is_test(in->source))
			bug(in, RULE, call, NULL,
			    "`%s` is made but neither raised nor returned, so the code goes on as "
			    "if all were well.",
			    quote(in, call));
	} else if (is_pure(in, call)) {
		if (!is_trial(in, call))
			bug(in, RULE, call, NULL,
			    "`%s` changes nothing: it gives a new value, which this line drops.",
			    name);
	} else if (exists(function_around(in, call)) && !source_is_named_for_tests(in->source)) {
		check_in_function(in, call, function_around(in, call));
	}
}

/* A block that is written in place, as `withContext(a + b) { }` is, holds its arguments too. */
static bool is_argument(struct inspection *in, const struct form *form)
{
	const char *code = in->source->code;
	uint32_t at = form->start;
	while (at && isspace((unsigned char)code[at - 1]))
		at--;
	return at && (code[at - 1] == '(' || code[at - 1] == ',');
}

static void check_comparison(struct inspection *in, const struct form *form)
{
	const struct form *left = form_left(form), *right = form_right(form);
	if (is_operation(form, "+ -") && is_location(left) && !may_vary(in, right) &&
	    parent_of(in, form)->kind == FORM_BLOCK && is_statement(in, form) &&
	    right->start > left->end && !is_argument(in, form) && !is_trial(in, form))
		bug(in, RULE, form, NULL, "This works out `%s` and drops it: `%s` stays as it was.",
		    quote(in, form), quote(in, left));
	if (!is_operation(form, "==") || !is_location(left) ||
	    parent_of(in, form)->kind != FORM_BLOCK || !is_statement(in, form) ||
	    is_trial(in, form))
		return;
	struct finding *found =
		bug(in, RULE, form, NULL,
		    "This compares `%s` and drops the answer: nothing is assigned or checked.",
		    quote(in, left));
	if (right->start - left->end == strlen(" == "))
		bug_suggest(in, found, left->end, right->start, " = ");
}

static void check_uncalled(struct inspection *in, const struct form *form)
{
	if (!pitfalls_of(in)->reads_call_nothing || parent_of(in, form)->kind != FORM_BLOCK ||
	    !is_statement(in, form) || form->flags & FORM_AWAITED)
		return;
	struct symbol symbol = symbol_of(in->source, form);
	bool is_method =
		symbol.kind == SYMBOL_FUNCTION
			? !form_decorators(symbol.form)->count &&
				  !(symbol.form->flags & FORM_ACCESSOR)
			: words_contain(
				  "close commit flush rollback save preventDefault stopPropagation",
				  form->name);
	if (!is_method || is_trial(in, form))
		return;
	struct finding *found =
		bug(in, RULE, form, NULL, "`%s` is named but not called, so it never runs.",
		    quote(in, form));
	bug_show(found, symbol.source, symbol.form, "it is defined here");
	bug_suggest(in, found, form->end, form->end, "()");
}

static bool reads(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, form, name) && !scopes_is_written(in->scopes, form);
}

/* A number, a prefix or an ending makes another name on purpose. */
static bool is_slip_for(const char *name, const char *other)
{
	return spelt_alike(name, other) ||
	       (strlen(other) >= MIN_SLIP_BYTES && !strpbrk(name, "0123456789") &&
		*name == *other && name[1] == other[1] &&
		text_ends_with(name, other + strlen(other) - 1) &&
		text_distance(name, other) == 1 && strlen(name) != strlen(other));
}

/* Where assignment declares, a slip in the name makes a new variable. */
static void check_store(struct inspection *in, const struct form *form)
{
	const struct form *target = form_target(form);
	const struct variable *variable = in->does->assignment_declares && target->kind == FORM_NAME
						  ? scopes_variable(in->scopes, target)
						  : NULL;
	if (!variable || variable->site_count != 1 || variable->region->kind != REGION_FUNCTION ||
	    variable->region->is_open || isupper((unsigned char)*variable->name))
		return;
	unsigned seen = 0;
	for (const struct variable *other = variable->region->variables;
	     other && seen++ < MAX_FOLLOWED; other = other->next) {
		if (other == variable || !other->sites || other->sites->form->start > form->start ||
		    !is_slip_for(variable->name, other->name) ||
		    exists(find_form(in, variable->region->form, reads, target)))
			continue;
		struct finding *found = bug(in, RULE, target, NULL,
					    "Nothing reads `%s`, and `%s` keeps its old value.",
					    variable->name, other->name);
		bug_show(found, in->source, other->sites->form, "`%s` is set here", other->name);
		bug_suggest_name(in, found, target, other->name);
		return;
	}
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_CALL)
		check_call(in, form);
	else if (form->kind == FORM_BINARY)
		check_comparison(in, form);
	else if (form->kind == FORM_FIELD)
		check_uncalled(in, form);
	else
		check_store(in, form);
}

const struct check check_dropped_result = {.kinds = KIND(FORM_CALL) | KIND(FORM_BINARY) |
						    KIND(FORM_FIELD) | KIND(FORM_ASSIGN),
					   .visit = visit};

/* An operation on a value whose type is in plain sight, and does not allow it. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/plain_types.h"

#define RULE "correctness/wrong-type"

static bool gives_data(struct inspection *in, struct symbol getter)
{
	struct inspection there = inspection_of(in, getter.source);
	const struct form *last = last_statement(form_body(getter.form)),
			  *value = last->kind == FORM_RETURN ? form_value(last) : form_none();
	return plain_type_of(&there, value) || value->kind == FORM_LIST ||
	       plain_type_declared(last_statement(form_results(getter.form)));
}

/* A property that is called, and a method that is used as its result. */
static void check_member(struct inspection *in, const struct form *field)
{
	const struct form *user = parent_of(in, field);
	bool is_called = form_callee(user) == field;
	if (!is_called && form_collection(user) != field &&
	    !(user->kind == FORM_INDEX && form_object(user) == field &&
	      in->scopes->rules->passes_receiver) &&
	    !call_fits(pitfalls_of(in)->size_calls, user))
		return;
	struct symbol member = symbol_of(in->source, field);
	if (member.kind != SYMBOL_FUNCTION || failure_is_expected(in, field, NULL))
		return;
	if (is_called && is_property(member.form) && gives_data(in, member)) {
		struct finding *found =
			bug(in, RULE, field, NULL,
			    "`%s` is a property and no method, so calling it is a `TypeError`.",
			    field->name);
		bug_show(found, member.source, member.form, "it is defined here");
		if (user->count == 1)
			bug_suggest(in, found, field->end, user->end, "");
	} else if (!is_called && !is_property(member.form) &&
		   !form_decorators(member.form)->count) {
		struct finding *found =
			bug(in, RULE, field, NULL,
			    "`%s` is not called, so using it as a collection is a `TypeError`.",
			    field->name);
		bug_show(found, member.source, member.form, "it is defined here");
		bug_suggest(in, found, field->end, field->end, "()");
	}
}

static void check_sum(struct inspection *in, const struct form *sum)
{
	if (!is_operation(sum, "+") || plain_type_of(in, form_left(sum)) != PLAIN_TEXT)
		return;
	enum plain_type type = plain_type_of(in, form_right(sum));
	if (type && type != PLAIN_TEXT && !failure_is_expected(in, sum, NULL))
		bug(in, RULE, form_right(sum), NULL,
		    "`%s` is %s, so adding it to text raises a `TypeError`.",
		    quote(in, form_right(sum)), plain_type_name(type));
}

static bool is_words(const struct form *form)
{
	return form->kind == FORM_TEXT &&
	       isalpha((unsigned char)form->name[strspn(form->name, " ")]);
}

static void check_joining(struct inspection *in, const struct form *sum)
{
	const struct form *text = is_words(form_left(sum)) ? form_left(sum) : form_right(sum);
	if (is_operation(sum, "+") && is_words(text))
		bug(in, RULE, text, NULL, "`+` adds numbers, and does not join `%s` to anything.",
		    quote(in, text));
}

static void check_raise(struct inspection *in, const struct form *raise)
{
	const struct form *value = form_value(raise),
			  *name = value->kind == FORM_CALL ? form_callee(value) : value;
	if (plain_type_of(in, value) == PLAIN_TEXT ||
	    (name->kind == FORM_NAME && name->name == NAME("NotImplemented")))
		bug(in, RULE, value, NULL,
		    "`%s` is no exception, so this line raises a `TypeError` in its place.",
		    quote(in, value))
			->severity = SEVERITY_MEDIUM;
}

static void visit(struct inspection *in, const struct form *form)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	if (source_is_named_for_tests(in->source))
		return;
	if (form->kind == FORM_FIELD && pitfalls->reads_call_nothing)
		check_member(in, form);
	else if (form->kind == FORM_BINARY && pitfalls->adds_only_text_to_text)
		check_sum(in, form);
	else if (form->kind == FORM_BINARY && pitfalls->adds_only_numbers)
		check_joining(in, form);
	else if (form->kind == FORM_THROW && pitfalls->throws_only_errors)
		check_raise(in, form);
}

const struct check check_wrong_type = {
	.kinds = KIND(FORM_FIELD) | KIND(FORM_BINARY) | KIND(FORM_THROW), .visit = visit};

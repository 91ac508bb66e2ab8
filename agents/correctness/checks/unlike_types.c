/* A comparison whose outcome the declared types of its operands decide. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/constant-condition"
#define BOXES "String Long Integer"
/* None of these has subtypes. A primitive is boxed as the class with its first three letters. */
#define FINAL_TYPES                                                                               \
	BOXES " Short Byte Character Double Float Boolean long int short byte char double float " \
	      "boolean"

static const char *declared_type(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_TEXT)
		return in->source->code[form->start] == '"' ? "String" : "";
	struct symbol symbol =
		symbol_of(in->source, form->kind == FORM_CALL ? form_callee(form) : form);
	const struct form *declaration = symbol.kind == SYMBOL_FUNCTION && form->kind == FORM_CALL
						 ? last_statement(form_results(symbol.form))
					 : symbol.form && form->kind != FORM_CALL ? symbol.form
										  : form_none();
	return exists(form_annotation(declaration)) ? form_annotation(declaration)->name : "";
}

static void check_identity(struct inspection *in, const struct form *test)
{
	const struct form *left = form_left(test), *right = form_right(test);
	if (!is_operation(test, "==") || is_literal(left) || is_literal(right))
		return;
	const char *type = declared_type(in, left);
	/* A constant may be a marker, and a test of identity may only save a later one. */
	if (words_contain(BOXES, type) && text_equal(type, declared_type(in, right)) &&
	    !name_fits("[A-Z]*", form_last_name(right)) &&
	    !name_fits("[A-Z]*", form_last_name(left)) &&
	    !form_mentions(in, function_around(in, test), "equals") && !source_is_test(in->source))
		bug(in, RULE, test, NULL,
		    "`%s` compares two `%s` references, so it can be false for equal values.",
		    quote(in, test), type);
}

static void check_equals(struct inspection *in, const struct form *call)
{
	if (!call_fits("*.equals:1", call))
		return;
	const char *left = declared_type(in, form_object(form_callee(call))),
		   *right =
			   words_contain(FINAL_TYPES, left) ? declared_type(in, call->kids[1]) : "";
	if (words_contain(FINAL_TYPES, right) && strncasecmp(left, right, strlen("int")) != 0 &&
	    !source_is_test(in->source))
		bug(in, RULE, call, NULL, "`%s` is always false: no `%s` equals any `%s`.",
		    quote(in, call), left, right);
}

/* `Map<Long, User> users; users.get(name)`, which compiles since it takes any object. */
static void check_key(struct inspection *in, const struct form *call)
{
	if (!call_fits("*.get:1 *.remove:1 *.containsKey:1 *.contains:1 *.getOrDefault:2", call))
		return;
	const char *type = declared_type(in, form_object(form_callee(call)));
	if (!name_fits("*Map<* *Set<*", type))
		return;
	const char *start = strchr(type, '<') + 1,
		   *key = name_of_bytes(start, strcspn(start, ",>")),
		   *given = declared_type(in, call->kids[1]);
	if (words_contain(FINAL_TYPES, key) && words_contain(FINAL_TYPES, given) &&
	    strncasecmp(key, given, strlen("int")) != 0 && !source_is_test(in->source))
		bug(in, RULE, call, NULL, "`%s` never finds anything: the keys are `%s`, not `%s`.",
		    quote(in, call), key, given);
}

static void visit(struct inspection *in, const struct form *form)
{
	if (pitfalls_of(in)->compares_text_by_identity)
		check_key(in, form);
	if (pitfalls_of(in)->compares_text_by_identity)
		(form->kind == FORM_CALL ? check_equals : check_identity)(in, form);
}

const struct check check_unlike_types = {.kinds = KIND(FORM_BINARY) | KIND(FORM_CALL),
					 .visit = visit};

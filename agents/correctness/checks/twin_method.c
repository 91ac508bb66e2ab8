/* An accessor or a forwarding method that still has the body of the one that it was copied from. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define MAX_METHODS 500
#define FEWEST_FORWARDERS 3

/* The field or the call that a method of one statement returns, sets or makes. */
static const struct form *subject_of(const struct form *method)
{
	const struct form *statement = last_statement(form_body(method));
	if (method->kind != FORM_FUNCTION || !method->name ||
	    statement_count(form_body(method)) != 1)
		return form_none();
	return statement->kind == FORM_RETURN   ? form_value(statement)
	       : statement->kind == FORM_ASSIGN ? form_target(statement)
						: statement;
}

static bool is_named_for(const struct form *method, const struct form *subject)
{
	return form_last_name(subject) && names_one_thing(method->name, form_last_name(subject));
}

static bool share_verb(const char *a, const char *b)
{
	size_t verb = strspn(a, "abcdefghijklmnopqrstuvwxyz");
	return verb && a[verb] && strncmp(a, b, verb) == 0 && !names_one_thing(a, b);
}

/* Whether the call is on another object, whose class has a method of that name too. */
static bool is_on_another(struct inspection *in, const struct form *call, const char *name)
{
	const struct form *object = form_object(form_callee(call));
	return !scopes_receiver(in->scopes, object) &&
	       class_find(class_of(in->source, object), name, true).kind == SYMBOL_FUNCTION;
}

/* Another name for a method mostly has another verb, or more or fewer words. */
static bool is_variant(const char *a, const char *b)
{
	return share_verb(a, b) && count_name_words(a) == count_name_words(b);
}

static bool others_forward(struct inspection *in, const struct form *members,
			   const struct form *call)
{
	unsigned count = 0;
	form_each_item (other, members) {
		const struct form *forwarded = subject_of(other);
		count += forwarded->kind == FORM_CALL && form_last_name(forwarded) == other->name &&
			 same_code(in, form_object(form_callee(forwarded)),
				   form_object(form_callee(call)));
	}
	return count > FEWEST_FORWARDERS && exists(form_object(form_callee(call)));
}

static const struct variable *field_for(struct inspection *in, const struct form *method)
{
	for (const struct variable *field = scopes_around(in->scopes, method)->variables; field;
	     field = field->next)
		if (field->sites && field->sites->form->kind == FORM_ASSIGN &&
		    names_one_thing(field->name, method->name))
			return field;
	return NULL;
}

static bool is_deprecated(struct inspection *in, const struct form *method)
{
	struct span span = remarks_on(in, method);
	const char *text = in->source->code + span.start;
	return memmem(text, span.end - span.start, "eprecated", strlen("eprecated"));
}

static void visit(struct inspection *in, const struct form *method)
{
	const struct form *subject = subject_of(method), *members = parent_of(in, method);
	if (!form_last_name(subject) || is_named_for(method, subject) ||
	    members->count > MAX_METHODS || scopes_around(in->scopes, method)->kind != REGION_CLASS)
		return;
	form_each_item (twin, members) {
		if (!same_code(in, subject_of(twin), subject) || !is_named_for(twin, subject) ||
		    form_parameters(twin)->count != form_parameters(method)->count ||
		    last_statement(form_body(twin))->kind !=
			    last_statement(form_body(method))->kind)
			continue;
		const struct variable *field = is_location(subject) ? field_for(in, method) : NULL;
		bool has_own =
			     subject->kind == FORM_CALL && is_on_another(in, subject, method->name),
		     forwards = subject->kind == FORM_CALL &&
				(has_own ? share_verb(method->name, twin->name)
					 : is_variant(method->name, twin->name) &&
						   others_forward(in, members, subject));
		if ((!field && !forwards) || is_deprecated(in, method) || is_deprecated(in, twin) ||
		    has_comment(in, form_body(method)->start, method->end) ||
		    source_is_test(in->source))
			return;
		struct finding *found =
			bug(in, "correctness/unedited-copy", subject, method->name,
			    "`%s` does the same as `%s`, and does not use `%s`.", method->name,
			    twin->name, field ? field->name : method->name);
		/* What is forwarded to may have no method of that name. */
		if (forwards && !has_own)
			found->severity = SEVERITY_LOW;
		bug_show(found, in->source, twin, "the original");
		bug_suggest_name(in, found, forwards ? form_callee(subject) : subject,
				 field ? field->name : method->name);
		return;
	}
}

const struct check check_twin_method = {.kinds = KIND(FORM_FUNCTION), .visit = visit};

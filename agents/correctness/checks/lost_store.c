/* Where assignment copies a struct: a field of a method's own copy is set, and nothing reads it. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

static bool is_in_loop(struct inspection *in, const struct form *form)
{
	while (exists(form) && form->kind != FORM_LOOP && form->kind != FORM_EACH)
		form = parent_of(in, form);
	return exists(form);
}

static bool declares_field(struct inspection *in, const struct form *field)
{
	struct symbol class = class_of(in->source, form_object(field));
	const struct scopes *scopes =
		class.kind == SYMBOL_CLASS ? source_scopes(class.source) : NULL;
	return scopes && scopes_find(scopes, scopes_inside(scopes, class.form), field->name);
}

static void visit(struct inspection *in, const struct form *assignment)
{
	const struct form *field = form_target(assignment), *object = form_object(field);
	const struct variable *variable = in->does->copies_structs &&
							  in->does->returns_status_last &&
							  field->kind == FORM_FIELD
						  ? local_variable(in, object)
						  : NULL;
	const struct form *receiver = variable ? variable->sites->form : form_none();
	auto_vec form_list reads = {0};
	if (!(receiver->flags & FORM_SELF) || !exists(form_annotation(receiver)) ||
	    *form_annotation(receiver)->name == '*' || assignment->start != field->start ||
	    in->source->code[assignment->start] == '*' || is_in_loop(in, assignment) ||
	    !variable_reads(in, variable, &reads))
		return;
	vec_each (read, &reads)
		if (((*read)->start > assignment->end &&
		     !scopes_is_written(in->scopes, parent_of(in, *read))) ||
		    (*read)->flags & FORM_BY_REFERENCE ||
		    function_around(in, *read) != function_around(in, assignment))
			return;
	if (declares_field(in, field) && !source_is_test(in->source))
		bug_show(bug(in, "correctness/dropped-result", assignment, NULL,
			     "`%s` is a copy, so the caller never sees this change of `%s`.",
			     object->name, field->name),
			 in->source, receiver, "it is received by value");
}

const struct check check_lost_store = {.kinds = KIND(FORM_ASSIGN), .visit = visit};

/* Where assignment copies a struct: a field of a method's or a loop's copy is set, and nothing
 * reads it. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

static const struct form *loop_around(struct inspection *in, const struct form *form)
{
	while (exists(form) && form->kind != FORM_LOOP && form->kind != FORM_EACH)
		form = parent_of(in, form);
	return form;
}

/* The struct that a loop's variable is a copy of, if the slice is declared to hold such. */
static struct symbol item_class(struct inspection *in, const struct form *loop)
{
	struct symbol slice = symbol_of(in->source, form_collection(loop));
	const struct form *type = slice.form ? form_annotation(slice.form) : form_none();
	if (!exists(type) || !text_starts_with(type->name, "[]") || strpbrk(type->name + 2, "*[."))
		return UNKNOWN_SYMBOL;
	const char *name = name_of(type->name + strlen("[]"));
	return find_in_folder(slice.source, name, name);
}

static bool declares_field(struct symbol class, const struct form *field)
{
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
	bool is_item = receiver->kind == FORM_EACH;
	bool is_copy =
		is_item || (receiver->flags & FORM_SELF && exists(form_annotation(receiver)) &&
			    *form_annotation(receiver)->name != '*');
	if (!is_copy || assignment->start != field->start ||
	    in->source->code[assignment->start] == '*' ||
	    loop_around(in, assignment) != (is_item ? receiver : form_none()) ||
	    !variable_reads(in, variable, &reads))
		return;
	vec_each (read, &reads)
		if (((*read)->start > assignment->end &&
		     !scopes_is_written(in->scopes, parent_of(in, *read))) ||
		    (*read)->flags & FORM_BY_REFERENCE ||
		    function_around(in, *read) != function_around(in, assignment))
			return;
	if (declares_field(is_item ? item_class(in, receiver) : class_of(in->source, object),
			   field) &&
	    !source_is_test(in->source))
		bug_show(bug(in, "correctness/dropped-result", assignment, NULL,
			     "`%s` is a copy, so the %s never sees this change of `%s`.",
			     object->name, is_item ? "slice" : "caller", field->name),
			 in->source, receiver, "it is received by value");
}

const struct check check_lost_store = {.kinds = KIND(FORM_ASSIGN), .visit = visit};

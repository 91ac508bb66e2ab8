#include "agents/correctness/nulls.h"

#include "agents/code/definers.h"

#define MAX_STATEMENTS 12
#define LEAVING_WORDS                                                                             \
	"exit abort fail failure fatal fatalf fatalln panic panicf die raise reraise throw "      \
	"rethrow quit halt skip usage bail redirect assert check ensure require verify validate " \
	"handle error err exception propagate"

const struct form *find_sure(struct inspection *in, const struct form *form, form_test *fits,
			     const void *context)
{
	const char *probes = pitfalls_of(in)->null_probes;
	if (form->kind == FORM_AND || form->kind == FORM_OR)
		return form->flags & FORM_STRICT && probes
			       ? form_none()
			       : find_sure(in, form_left(form), fits, context);
	if (form->kind == FORM_IF)
		return find_sure(in, form_condition(form), fits, context);
	if (form->kind == FORM_EACH)
		return find_sure(in, form_collection(form), fits, context);
	if (form->kind == FORM_SWITCH)
		return find_sure(in, form_subject(form), fits, context);
	if (form->kind == FORM_RETURN || form->kind == FORM_THROW || form->kind == FORM_DEFER)
		return find_sure(in, form_value(form), fits, context);
	if (form->kind >= FORM_FUNCTION || call_fits(probes, form) || !exists(form))
		return form_none();
	if (fits(in, form, context))
		return form;
	/* After `a?.`, the arguments and the rest of the chain may be passed over. */
	for (const struct form *link = form; exists(link);
	     link = link->kind == FORM_CALL ? form_callee(link) : form_object(link))
		if (link->flags & FORM_OPTIONAL && link->count)
			return find_sure(in, link->kids[0], fits, context);
	form_each (part, form) {
		const struct form *found = find_sure(in, part, fits, context);
		if (exists(found))
			return found;
	}
	return form_none();
}

/* A call that gets the object may set its field. */
static bool may_set(struct inspection *in, const struct form *form, const void *place)
{
	const struct form *root = place_root(place);
	return form->kind == FORM_CALL && !only_logs(form) &&
	       (!local_variable(in, root) || exists(find_code(in, form, root)));
}

const struct form *find_sure_from(struct inspection *in, const struct form *statement,
				  const struct form *limit, const struct form *place,
				  form_test *fits, const void *context)
{
	for (unsigned i = 0; i < MAX_STATEMENTS && exists(statement) &&
			     (!exists(limit) || form_holds(limit, statement));
	     i++, statement = statement_after(in, statement)) {
		const struct form *found = find_sure(in, statement, fits, context);
		if (exists(found))
			return changes(in, form_condition(statement), place) ? form_none() : found;
		if (exists(find_code(in, statement, place)) || changes(in, statement, place) ||
		    may_leave(in, statement) ||
		    (!local_variable(in, place) &&
		     exists(find_form(in, statement, may_set, place))))
			break;
	}
	return form_none();
}

static bool is_extension(struct inspection *in, const struct form *form, const void *name)
{
	return form->kind == FORM_FUNCTION && form->name == name && form_parameters(form)->count &&
	       form_parameters(form)->kids[0]->flags & FORM_EXTENDS;
}

bool may_be_extension(struct inspection *in, const struct form *field)
{
	if (!(in->does->has_extensions || in->does->has_static_extensions) ||
	    !scopes_is_called(in->scopes, field))
		return false;
	if (exists(find_form(in, source_form(in->source), is_extension, field->name)))
		return true;
	const char *key = arena_format(in->arena, "%s%s",
				       in->does->has_static_extensions ? "+" : "", field->name);
	for (const struct definer *definer =
		     view_definers(in->source->view, in->scopes->language->family, key);
	     definer; definer = definer->next)
		if (source_scopes(definer->source)) {
			struct inspection there = inspection_of(in, definer->source);
			if (exists(find_form(&there, source_form(there.source), is_extension,
					     field->name)))
				return true;
		}
	return false;
}

bool needs_object(struct inspection *in, const struct form *form, const void *place)
{
	const struct pitfalls *pitfalls = pitfalls_of(in);
	if (form->flags & FORM_OPTIONAL || !exists(form_object(form)) ||
	    !same_code(in, form_object(form), place))
		return false;
	if (form->kind == FORM_INDEX)
		return !pitfalls->null_has_keys;
	/* Such a method may take a null receiver, but those of an error do not. */
	return !name_fits(pitfalls->null_members, form->name) &&
	       (!pitfalls->null_receives || !scopes_is_called(in->scopes, form) ||
		form->name == NAME("Error")) &&
	       !may_be_extension(in, form);
}

const struct form *sure_use(struct inspection *in, const struct form *form,
			    const struct form *place)
{
	return find_sure(in, form, needs_object, place);
}

static bool leaves(struct inspection *in, const struct form *form, const void *outer)
{
	if (form->kind >= FORM_RETURN && form->kind <= FORM_GOTO)
		return function_around(in, form) == function_around(in, outer) ||
		       in->does->blocks_share_variables;
	const char *name = form->kind == FORM_CALL ? form_last_name(form) : NULL;
	return name && !only_logs(form) && name_has_word(name, LEAVING_WORDS) &&
	       (is_statement(in, form) || in->does->calls_without_parentheses);
}

/* The project's own way to refuse or to fail may have any name. */
static bool ends_with_own_call(struct inspection *in, const struct form *branch)
{
	const struct form *last = last_statement(branch), *object = form_object(form_callee(last));
	if (branch->kind != FORM_BLOCK || only_logs(last))
		return false;
	if (last->kind == FORM_NAME)
		return in->does->calls_without_parentheses;
	return last->kind == FORM_CALL && (!exists(object) || scopes_receiver(in->scopes, object) ||
					   symbol_of(in->source, object).kind >= SYMBOL_CLASS);
}

bool may_leave(struct inspection *in, const struct form *form)
{
	return ends_with_own_call(in, form) || ends_with_own_call(in, form_then(form)) ||
	       exists(find_form(in, form, leaves, form));
}

bool is_declared_nullable(const struct form *declaration)
{
	const struct form *type = form_annotation(declaration);
	form_each_item (decorator, form_decorators(declaration))
		if (form_last_name(decorator) == NAME("Nullable"))
			return true;
	if (type->kind != FORM_TYPE)
		return false;
	const char *last = strrchr(type->name, '|');
	return *type->name == '?' || text_starts_with(type->name, "Optional[") ||
	       (last && words_contain("None null undefined", last + 1 + strspn(last + 1, " ")));
}

static bool returns_null(struct inspection *in, const struct form *form, const void *function)
{
	return form->kind == FORM_RETURN && form_value(form)->kind == FORM_NULL &&
	       function_around(in, form) == function;
}

bool may_give_null(struct inspection *in, const struct form *call)
{
	struct signature callee = {0};
	if (call->kind != FORM_CALL || call->flags & FORM_NEW)
		return false;
	if (!call_signature(in->source, call, &callee))
		return call_fits(pitfalls_of(in)->lookup_calls, call) ||
		       (call_fits(pitfalls_of(in)->keyed_calls, call) &&
			call->kids[call->count - 1]->kind != FORM_PAIR);
	struct inspection there = inspection_of(in, callee.function.source);
	const struct form *function = callee.function.form;
	return is_declared_nullable(first_statement(form_results(function))) ||
	       exists(find_form(&there, form_body(function), returns_null, function));
}

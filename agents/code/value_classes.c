/* The class of a value, by its constructor, its declared type or what a function returns. */
#include "agents/code/definers.h"
#include "agents/code/lookup.h"

#define MAX_READ_FUNCTION_BYTES 2000

/* Whether the name at the heart of an annotation is the type itself, or that or nothing. */
static bool is_single_type(const char *text)
{
	const char *bar = strchr(text, '|');
	if (bar && !words_contain("None null undefined", bar + 1 + strspn(bar + 1, " ")))
		return false;
	return !strstr(text, "[]") && !strpbrk(text, "{(&") && !strstr(text, "typeof ") &&
	       !strstr(text, "keyof ");
}

static struct symbol as_class(struct symbol symbol)
{
	symbol = module_as_value(symbol);
	return symbol.kind == SYMBOL_CLASS || symbol.kind == SYMBOL_LIBRARY ||
			       symbol.kind == SYMBOL_BUILTIN
		       ? symbol
		       : UNKNOWN_SYMBOL;
}

bool type_is_only_pretended(struct source *source, const struct form *declaration)
{
	if (form_value(declaration)->kind != FORM_CALL)
		return false;
	const char *start = source->code + declaration->start,
		   *end = strchrnul(source->code + declaration->end, '\n');
	return memmem(start, (size_t)(end - start), "type: ignore", strlen("type: ignore"));
}

/* Of an assignment or a parameter. */
static struct symbol declared_class(struct source *source, const struct form *declaration)
{
	const struct form *annotation = form_annotation(declaration);
	if (annotation->kind == FORM_TYPE &&
	    (!is_single_type(annotation->name) || annotation->name == NAME("var")))
		return UNKNOWN_SYMBOL;
	return declaration->flags & FORM_REST || type_is_only_pretended(source, declaration)
		       ? UNKNOWN_SYMBOL
		       : as_class(symbol_of(source, form_type(declaration)));
}

/* `with Saver() as file` binds what a method of the object gives. */
static bool binds_another(struct source *source, const struct form *site, struct symbol class)
{
	const struct scopes *scopes = source_scopes(source);
	const struct form *parent = scopes_parent(scopes, site);
	while (parent->kind != FORM_WITH && parent->kind != FORM_NONE &&
	       parent->kind != FORM_FUNCTION)
		parent = scopes_parent(scopes, parent);
	if (class.kind != SYMBOL_CLASS || !scopes->rules->passes_receiver ||
	    parent->kind != FORM_WITH || site->end > form_resources(parent)->end)
		return false;
	struct symbol enter = class_find(
		class, parent->flags & FORM_ASYNC ? NAME("__aenter__") : NAME("__enter__"), true);
	if (enter.kind != SYMBOL_FUNCTION)
		return true;
	const char *end = enter.source->code + enter.form->end;
	size_t len = strlen("return self");
	return enter.form->end < len || strncmp(end - len, "return self", len) != 0;
}

static struct symbol class_of_variable(struct symbol variable)
{
	struct symbol class = UNKNOWN_SYMBOL;
	const struct binding_site *first = variable.variable ? variable.variable->sites : NULL;
	if (!first || variable.variable->site_count > MAX_SITES)
		return class;
	bool enforced = source_language(variable.source)->does->enforces_declared_types;
	for (const struct binding_site *site = first; site; site = site->next) {
		bool is_bare = site->form->kind == FORM_ASSIGN &&
			       form_value(site->form)->kind == FORM_NONE &&
			       form_annotation(site->form)->kind == FORM_NONE;
		if ((is_bare || (site->value && site->value->kind == FORM_NULL)) &&
		    form_type(site->form)->kind == FORM_NONE)
			continue;
		bool whole = form_target(site->form)->kind == FORM_NAME ||
			     form_target(site->form)->kind == FORM_FIELD;
		struct symbol one =
			whole ? declared_class(variable.source, site->form) : UNKNOWN_SYMBOL;
		if (one.kind != SYMBOL_UNKNOWN &&
		    (enforced || variable.variable->region->kind == REGION_CLASS))
			return one;
		if (one.kind == SYMBOL_UNKNOWN && site->value && !site->key &&
		    form_type(site->form)->kind == FORM_NONE)
			one = class_of(variable.source, site->value);
		if (binds_another(variable.source, site->form, one))
			return UNKNOWN_SYMBOL;
		if (one.kind == SYMBOL_UNKNOWN && enforced)
			continue;
		if (one.kind == SYMBOL_UNKNOWN ||
		    (class.kind != SYMBOL_UNKNOWN &&
		     (one.form != class.form || one.name != class.name)))
			return UNKNOWN_SYMBOL;
		class = one;
	}
	/* A member that is a descriptor reads as whatever that gives. */
	bool is_descriptor = variable.variable->region->kind == REGION_CLASS &&
			     class.kind == SYMBOL_CLASS &&
			     source_scopes(class.source)->rules->passes_receiver &&
			     (class_gaps(class) & CLASS_HAS_UNKNOWN_BASE ||
			      class_find(class, NAME("__get__"), true).kind == SYMBOL_FUNCTION) &&
			     form_target(first->form)->kind == FORM_NAME;
	return is_descriptor ? UNKNOWN_SYMBOL : class;
}

struct result_search {
	struct symbol function, class;
	bool is_mixed;
};

static bool search_result(const struct form *form, void *context)
{
	struct result_search *search = context;
	const struct form *value = form_value(form);
	if (form->kind == FORM_RETURN && value->kind != FORM_NONE && value->kind != FORM_NULL &&
	    !search->is_mixed) {
		struct symbol one = class_of(search->function.source, value);
		/* The receiver is of whichever subclass the caller had. */
		search->is_mixed = one.kind != SYMBOL_CLASS ||
				   (search->class.form && search->class.form != one.form) ||
				   scopes_receiver(source_scopes(search->function.source), value);
		search->class = one;
	}
	return form->kind != FORM_FUNCTION && !search->is_mixed;
}

/* With no declared type, all that a short function returns must be of one class. */
static struct symbol class_of_result(struct symbol function)
{
	const struct form *results = form_results(function.form);
	if (results->count)
		return results->count == 1 ? declared_class(function.source, results->kids[0])
					   : UNKNOWN_SYMBOL;
	struct result_search search = {.function = function};
	if (function.form->flags & (FORM_GENERATOR | FORM_YIELDS) ||
	    function.form->end - function.form->start > MAX_READ_FUNCTION_BYTES)
		return UNKNOWN_SYMBOL;
	form_walk(form_body(function.form), search_result, &search);
	if (search.is_mixed || search.class.kind != SYMBOL_CLASS)
		return UNKNOWN_SYMBOL;
	/* An override may return another. */
	const struct region *home = scopes_around(source_scopes(function.source), function.form);
	auto_vec sources subtypes = {0};
	if (home->form->kind == FORM_CLASS && home->form->name)
		view_subtypes(function.source->view, source_language(function.source)->family,
			      home->form->name, &subtypes);
	return subtypes.len ? UNKNOWN_SYMBOL : search.class;
}

bool is_property(const struct form *function)
{
	form_each_item (decorator, form_decorators(function))
		if (form_last_name(decorator) &&
		    words_contain("property cached_property", form_last_name(decorator)))
			return true;
	return function->flags & FORM_ACCESSOR;
}

static struct symbol class_of_call(struct source *source, const struct form *call)
{
	const struct form *callee = form_callee(call);
	bool by_method = source_language(source)->does->constructs_by_method;
	struct symbol made = module_as_value(symbol_of(
		source, by_method && call->flags & FORM_NEW ? form_object(callee) : callee));
	if (made.kind == SYMBOL_CLASS) {
		bool is_factory =
			class_find(made, by_method ? NAME("new") : NAME("__new__"), true).kind ==
			SYMBOL_FUNCTION;
		return is_factory ? UNKNOWN_SYMBOL : made;
	}
	if (made.kind != SYMBOL_FUNCTION)
		return call->flags & FORM_NEW ? as_class(made) : UNKNOWN_SYMBOL;
	bool direct = !(made.form->flags & FORM_ASYNC) || call->flags & FORM_AWAITED;
	return direct && !is_property(made.form) &&
			       is_undecorated(source_scopes(made.source)->rules, made.form) &&
			       (!(call->flags & FORM_NEW) || form_results(made.form)->count)
		       ? class_of_result(made)
		       : UNKNOWN_SYMBOL;
}

struct symbol class_of(struct source *source, const struct form *form)
{
	auto_step struct lookup_step step = lookup_enter();
	const struct scopes *scopes = step.allowed ? source_scopes(source) : NULL;
	if (!scopes)
		return UNKNOWN_SYMBOL;
	if (form->kind == FORM_CALL)
		return class_of_call(source, form);
	if (form->kind == FORM_MAP || form->kind == FORM_CAST)
		return as_class(symbol_of(source, form_type(form)));
	const struct region *receiver = scopes_receiver(scopes, form);
	if (receiver)
		return form->name == NAME("super") ? UNKNOWN_SYMBOL
						   : symbol_of_region(source, receiver);
	struct symbol found = symbol_of(source, form);
	if (found.kind == SYMBOL_FUNCTION && form->kind == FORM_FIELD && is_property(found.form) &&
	    !(found.form->flags & FORM_ASYNC))
		return class_of_result(found);
	return found.kind == SYMBOL_VARIABLE || found.kind == SYMBOL_PARAMETER
		       ? class_of_variable(found)
		       : UNKNOWN_SYMBOL;
}

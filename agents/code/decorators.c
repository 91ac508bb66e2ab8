#include "agents/code/decorators.h"

#include "agents/code/lookup.h"

struct wrapper_search {
	const struct form *wrapper;
	unsigned passes;
	bool is_altered;
};

static bool is_parameter_of(const struct form *function, const struct form *name, form_flags flags)
{
	form_each_item (parameter, form_parameters(function))
		if (parameter->flags & flags && form_target(parameter)->name == name->name)
			return true;
	return false;
}

/* Whether the arguments are the function's parameters, in their order. */
static bool passes_all(const struct form *function, const struct form *call)
{
	const struct form *parameters = form_parameters(function);
	if (call->kind != FORM_CALL || form_callee(call)->kind != FORM_NAME ||
	    call->count != parameters->count + 1)
		return false;
	for (uint32_t i = 0; i < parameters->count; i++) {
		const struct form *argument = call->kids[i + 1];
		argument = argument->kind == FORM_SPREAD ? form_value(argument) : argument;
		if (argument->kind != FORM_NAME ||
		    argument->name != form_target(parameters->kids[i])->name ||
		    form_default(parameters->kids[i])->kind != FORM_NONE)
			return false;
	}
	return true;
}

static bool search_passing(const struct form *form, void *context)
{
	struct wrapper_search *search = context;
	if (passes_all(search->wrapper, form)) {
		search->passes++;
		return false;
	}
	search->is_altered |=
		form->kind == FORM_NAME && is_parameter_of(search->wrapper, form, FORM_REST);
	return true;
}

static bool search_wrapper(const struct form *form, void *context)
{
	struct wrapper_search *search = context;
	const struct form *parameters = form_parameters(form);
	if (!parameters->count || !(parameters->kids[parameters->count - 1]->flags & FORM_KEYWORDS))
		return true;
	unsigned before = search->passes;
	search->wrapper = form;
	form_walk(form_body(form), search_passing, search);
	search->is_altered |= search->passes == before;
	return false;
}

/* Each inner function that takes any arguments only hands them on. */
static bool is_passing(struct symbol decorator)
{
	struct wrapper_search search = {0};
	if (decorator.kind == SYMBOL_FUNCTION)
		form_walk(form_body(decorator.form), search_wrapper, &search);
	return search.passes && !search.is_altered;
}

struct identity_search {
	const struct scopes *scopes;
	const char *parameter;
	bool is_returned, is_replaced, is_added_to;
};

static bool search_identity(const struct form *form, void *context)
{
	struct identity_search *search = context;
	if (form->kind == FORM_RETURN)
		*(form_value(form)->kind == FORM_NAME && form_value(form)->name == search->parameter
			  ? &search->is_returned
			  : &search->is_replaced) = true;
	if (form->kind == FORM_NAME && form->name == search->parameter) {
		const struct form *user = scopes_parent(search->scopes, form);
		search->is_replaced |= scopes_is_written(search->scopes, form);
		search->is_added_to |=
			user->kind == FORM_FIELD
				? scopes_is_written(search->scopes, user)
				: user->kind == FORM_CALL && !words_contain("append add issubclass",
									    form_last_name(user));
	}
	return true;
}

/* What a decorator of the project's does with its argument, if it gives that very thing back. */
static struct identity_search identity_of(struct source *source, const struct form *decorator)
{
	bool is_made = decorator->kind == FORM_CALL;
	struct symbol function = symbol_of(source, is_made ? form_callee(decorator) : decorator);
	const struct form *body =
		function.kind == SYMBOL_FUNCTION ? form_body(function.form) : form_none();
	if (is_made && body->count)
		function = symbol_of(function.source, form_value(body->kids[body->count - 1]));
	const struct form *parameters = function.kind == SYMBOL_FUNCTION && body->count
						? form_parameters(function.form)
						: form_none();
	if (!parameters->count)
		return (struct identity_search){0};
	struct identity_search search = {
		.scopes = source_scopes(function.source),
		.parameter = form_target(parameters->kids[parameters->count - 1])->name};
	form_walk(form_body(function.form), search_identity, &search);
	search.is_returned &= !search.is_replaced;
	return search;
}

bool decorators_may_add_members(struct symbol class)
{
	const struct scoping *rules = source_scopes(class.source)->rules;
	/* What a type checker must know of, a decorator cannot add. */
	form_each_item (decorator,
			rules->declares_exports ? form_none() : form_decorators(class.form)) {
		const char *name = form_last_name(decorator);
		if (words_contain(rules->plain_decorators, name) ||
		    words_contain(rules->class_decorators, name))
			continue;
		struct identity_search identity = rules->passes_receiver
							  ? identity_of(class.source, decorator)
							  : (struct identity_search){0};
		if (!identity.is_returned || identity.is_added_to)
			return true;
	}
	return false;
}

bool decorators_pass_arguments(struct symbol function)
{
	const struct scoping *rules = source_scopes(function.source)->rules;
	form_each_item (decorator, form_decorators(function.form)) {
		const char *name = form_last_name(decorator);
		if (name && (words_contain(rules->plain_decorators, name) ||
			     words_contain(rules->passing_decorators, name)))
			continue;
		if (!rules->passes_receiver ||
		    (!is_passing(symbol_of(function.source, decorator->kind == FORM_CALL
								    ? form_callee(decorator)
								    : decorator)) &&
		     !identity_of(function.source, decorator).is_returned))
			return false;
	}
	return true;
}

/* From a call to the parameters that take its arguments. */
#include "agents/code/decorators.h"
#include "agents/code/lookup.h"

static bool has_decorator(const struct form *function, const char *name)
{
	form_each_item (decorator, form_decorators(function))
		if (text_equal(form_last_name(decorator), name))
			return true;
	return false;
}

/* Where the compiler has checked the call, the one overload with as many parameters. */
static struct symbol choose_overload(struct symbol found, const struct form *call)
{
	const struct form *chosen = NULL;
	for (const struct binding_site *site = found.variable->sites; site; site = site->next) {
		const struct form *parameters = form_parameters(site->form);
		bool varies = parameters->count &&
			      parameters->kids[parameters->count - 1]->flags & FORM_REST;
		if (site->form->kind != FORM_FUNCTION ||
		    (!varies && parameters->count != call->count - 1))
			continue;
		if (chosen)
			return UNKNOWN_SYMBOL;
		chosen = site->form;
	}
	return chosen ? symbol_of(found.source, chosen) : UNKNOWN_SYMBOL;
}

/* Declarations of its types, and then the function. */
static struct symbol past_overloads(struct symbol found)
{
	const struct binding_site *site = found.variable->sites;
	while (site->next && has_decorator(site->form, "overload"))
		site = site->next;
	struct symbol last = site->next || site->form->kind != FORM_FUNCTION
				     ? UNKNOWN_SYMBOL
				     : symbol_of(found.source, site->form);
	last.variable = found.variable;
	return last;
}

static bool passes_receiver(struct source *source, const struct form *callee,
			    struct symbol function)
{
	const struct scopes *scopes = source_scopes(function.source);
	const struct form *parameters = form_parameters(function.form);
	if (!parameters->count || parameters->kids[0]->flags & FORM_REST)
		return false;
	if (!scopes->rules->passes_receiver)
		return parameters->kids[0]->flags & FORM_SELF;
	bool is_member =
		function.variable && function.variable->region->kind == REGION_CLASS &&
		scopes_around(scopes, function.variable->sites->form) == function.variable->region;
	if (!is_member || has_decorator(function.form, "staticmethod"))
		return false;
	return !callee || has_decorator(function.form, "classmethod") ||
	       (callee->kind == FORM_FIELD &&
		symbol_of(source, form_object(callee)).kind != SYMBOL_CLASS &&
		form_object(callee)->name != NAME("cls"));
}

static void count_parameters(struct signature *signature)
{
	for (uint32_t i = 0; i < signature->count; i++) {
		form_flags flags = signature->parameters[i]->flags;
		if (flags & FORM_KEYWORDS)
			signature->takes_any_keyword = true;
		else if (flags & FORM_REST)
			signature->allowed = UINT32_MAX;
		if (flags & (FORM_REST | FORM_KEYWORD_ONLY | FORM_TAKES_BLOCK))
			continue;
		signature->required += !(flags & FORM_OPTIONAL);
		signature->allowed += signature->allowed != UINT32_MAX;
	}
}

static bool has_namesake_function(struct symbol class)
{
	form_each_item (other, source_form(class.source))
		if (other->kind == FORM_FUNCTION && other->name == class.form->name)
			return true;
	return false;
}

bool call_signature(struct source *source, const struct form *call, struct signature *out)
{
	auto_step struct lookup_step step = lookup_enter();
	const struct scopes *scopes =
		step.allowed && call->kind == FORM_CALL ? source_scopes(source) : NULL;
	if (!scopes)
		return false;
	const struct form *callee = form_callee(call);
	bool by_method = scopes->language->does->constructs_by_method && call->flags & FORM_NEW;
	return call_signature_to(
		source, call,
		module_as_value(symbol_of(source, by_method ? form_object(callee) : callee)), out);
}

bool call_signature_to(struct source *source, const struct form *call, struct symbol found,
		       struct signature *out)
{
	const struct scopes *scopes = source_scopes(source);
	const struct semantics *does = scopes->language->does;
	const struct form *callee = form_callee(call);
	bool constructs = found.kind == SYMBOL_CLASS, is_wrapped = false;
	/* With overloads, a function that is named as a class may stand beside its constructors. */
	if (constructs && does->has_top_level_members && has_namesake_function(found))
		return false;
	if (!constructs && (does->constructs_by_method || does->has_overloads) &&
	    call->flags & FORM_NEW)
		return false;
	if (constructs) {
		/* A decorator may write the constructor, as `dataclass` does. */
		struct symbol class = found;
		found = class_find(class,
				   name_of(does->constructor ? does->constructor : "constructor"),
				   true);
		auto_vec symbols classes = {0};
		class_ancestry(class, &classes);
		vec_each (ancestor, &classes) {
			if (found.variable && found.variable->region->form == ancestor->form)
				break;
			is_wrapped |= form_decorators(ancestor->form)->count > 0;
		}
		is_wrapped |= class_of(source, call).kind != SYMBOL_CLASS ||
			      !is_undecorated(scopes->rules, class.form);
	}
	if (found.kind == SYMBOL_VARIABLE && found.variable && does->has_overloads)
		found = choose_overload(found, call);
	else if (found.kind == SYMBOL_VARIABLE && found.variable && found.variable->site_count > 1)
		found = past_overloads(found);
	if (found.kind != SYMBOL_FUNCTION || form_parameters(found.form)->kind == FORM_NONE)
		return false;
	const struct form *parameters = form_parameters(found.form);
	uint32_t skipped = passes_receiver(source, constructs ? NULL : callee, found);
	*out = (struct signature){
		.function = found,
		.parameters = (const struct form *const *)parameters->kids + skipped,
		.count = parameters->count - skipped,
		.is_wrapped = is_wrapped || found.form->flags & FORM_ACCESSOR ||
			      !is_undecorated(scopes->rules, found.form),
		.keeps_parameters = !is_wrapped && !(found.form->flags & FORM_ACCESSOR) &&
				    decorators_pass_arguments(found),
	};
	count_parameters(out);
	if (scopes_inside(source_scopes(found.source), found.form)->reads_any_arguments)
		out->allowed = UINT32_MAX;
	/* An overload in a base, or one that the compiler writes, is meant if this does not fit. */
	return !does->has_overloads ||
	       (call->count - 1 >= out->required && call->count - 1 <= out->allowed);
}

static const struct form *parameter_named(const struct signature *signature,
					  const struct form *keyword)
{
	for (uint32_t i = 0; i < signature->count && keyword->kind == FORM_TEXT; i++) {
		const struct form *parameter = signature->parameters[i],
				  *name = form_target(parameter);
		if (parameter->flags & FORM_KEYWORDS ||
		    (name->kind == FORM_NAME &&
		     !(parameter->flags & (FORM_REST | FORM_POSITIONAL_ONLY)) &&
		     text_equal(name->name + (*name->name == '$'), keyword->name)))
			return parameter;
	}
	return NULL;
}

const struct form *signature_parameter(const struct signature *signature, const struct form *call,
				       const struct form *argument)
{
	if (argument->kind == FORM_PAIR)
		return parameter_named(signature, form_key(argument));
	uint32_t position = 0;
	form_each_item (earlier, call) {
		if (earlier->kind == FORM_SPREAD)
			return NULL;
		if (earlier == argument)
			break;
		position += earlier->kind != FORM_PAIR;
	}
	for (uint32_t i = 0; i < signature->count; i++) {
		const struct form *parameter = signature->parameters[i];
		if ((parameter->flags ^ argument->flags) & FORM_TAKES_BLOCK ||
		    parameter->flags & (FORM_KEYWORDS | FORM_KEYWORD_ONLY))
			continue;
		if (parameter->flags & (FORM_REST | FORM_TAKES_BLOCK) || position-- == 0)
			return parameter;
	}
	return NULL;
}

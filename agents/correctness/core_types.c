#include "agents/correctness/core_types.h"

#include "agents/code/definers.h"
#include "agents/correctness/shapes.h"

static const struct core_type *type_of_value(struct inspection *in, const struct form *value)
{
	bool is_literal = value->kind == FORM_TEXT || value->kind == FORM_CONCAT ||
			  (value->kind == FORM_MAP && form_type(value)->kind == FORM_NONE) ||
			  (value->kind == FORM_LIST && !(value->flags & FORM_TUPLE) &&
			   in->source->code[value->start] == '[');
	const struct form *callee = form_callee(value);
	for (const struct core_type *type = in->runtime->core_types; type->name; type++)
		if (is_literal
			    ? strchr(type->openers, in->source->code[value->start]) != NULL
			    : callee->kind == FORM_NAME && text_equal(callee->name, type->name) &&
				      !scopes_variable(in->scopes, callee))
			return type;
	return NULL;
}

/* `list[int]` and `List[int]`, where no compiler holds the code to them. */
static const struct core_type *type_declared(struct inspection *in, const struct form *declaration)
{
	const struct form *name = form_type(declaration),
			  *annotation = form_annotation(declaration);
	if (!in->scopes->rules->passes_receiver || name->kind != FORM_NAME || !exists(annotation) ||
	    declaration->flags & FORM_REST || !text_starts_with(annotation->name, name->name) ||
	    strchr(annotation->name, '|'))
		return NULL;
	struct symbol found = symbol_of(in->source, name);
	for (const struct core_type *type = in->runtime->core_types; type->name; type++)
		if (!strcasecmp(type->name, name->name) &&
		    (found.kind == SYMBOL_BUILTIN ||
		     (found.kind == SYMBOL_LIBRARY && text_starts_with(found.name, "typing."))))
			return type;
	return NULL;
}

static const struct variable *own_field(struct inspection *in, const struct form *field)
{
	const struct region *class = scopes_receiver(in->scopes, form_object(field));
	return class && class->form->kind == FORM_CLASS && class->form->name && !class->is_open
		       ? scopes_find(in->scopes, class, field->name)
		       : NULL;
}

bool core_type_may_vary(struct inspection *in, const struct form *value)
{
	const struct variable *field = value->kind == FORM_FIELD ? own_field(in, value) : NULL;
	if (!field)
		return false;
	auto_vec sources subtypes = {0};
	view_subtypes(in->source->view, in->scopes->language->family, field->region->form->name,
		      &subtypes);
	return subtypes.len ||
	       view_provides_member(in->source->view, in->scopes->language, field->name) ||
	       form_target(field->sites->form)->kind != FORM_FIELD;
}

const struct core_type *core_type_of(struct inspection *in, const struct form *value,
				     bool *is_certain)
{
	const struct variable *variable = value->kind == FORM_NAME
						  ? scopes_variable(in->scopes, value)
					  : value->kind == FORM_FIELD ? own_field(in, value)
								      : NULL;
	if (!variable)
		return type_of_value(in, value);
	const struct core_type *type = NULL;
	if (variable->site_count > MAX_SITES ||
	    (value->kind == FORM_NAME && !region_enclosing(variable->region, REGION_FUNCTION)))
		return NULL;
	for (const struct binding_site *site = variable->sites; site; site = site->next) {
		bool is_declared = exists(form_type(site->form));
		const struct core_type *one = is_declared ? type_declared(in, site->form)
					      : site->value && !site->key
						      ? type_of_value(in, site->value)
						      : NULL;
		if (!one || (type && one != type))
			return NULL;
		*is_certain &= !is_declared && value->kind == FORM_NAME;
		type = one;
	}
	return type;
}

const struct core_type *core_module_of(struct inspection *in, const struct form *object)
{
	for (const struct core_type *module = in->runtime->core_modules; module->name; module++) {
		const char *last = strrchr(module->name, '.');
		if (!text_equal(form_last_name(object), last ? last + 1 : module->name))
			continue;
		struct symbol found = symbol_of(in->source, object);
		if ((found.kind == SYMBOL_LIBRARY || found.kind == SYMBOL_BUILTIN) &&
		    text_equal(found.name, module->name) &&
		    (found.kind == SYMBOL_BUILTIN) == in->scopes->rules->declares_exports)
			return module;
	}
	return NULL;
}

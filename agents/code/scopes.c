#include <ctype.h>

#include "agents/code/scope_tables.h"

static size_t spread(const void *a, const void *b)
{
	return (size_t)((((uintptr_t)a * 31 + (uintptr_t)b) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

struct form_place *scopes_place(const struct scopes *scopes, const struct form *form)
{
	const struct scope_tables *tables = scopes->tables;
	size_t at = spread(NULL, form) & tables->place_mask;
	while (tables->places[at].form && tables->places[at].form != form)
		at = (at + 1) & tables->place_mask;
	return &tables->places[at];
}

struct variable **scopes_slot(const struct scopes *scopes, const struct region *region,
			      const char *name)
{
	const struct scope_tables *tables = scopes->tables;
	for (size_t at = spread(region, name);; at++) {
		struct variable **slot = &tables->variables[at & tables->variable_mask];
		if (!*slot || ((*slot)->region == region && (*slot)->name == name))
			return slot;
	}
}

static bool opens_itself(const struct source *source, const struct scoping *rules)
{
	const char *cursor = rules->file_openers ? rules->file_openers : "", *text = NULL;
	for (size_t len; (len = words_next(&cursor, &text));)
		if (strstr(source->code, name_of_bytes(text, len)))
			return true;
	return false;
}

const struct scopes *source_scopes(struct source *source)
{
	if (source->scopes)
		return source->scopes;
	const struct language *language = source_language(source);
	const struct form *root = language && language->scoping ? source_form(source) : NULL;
	if (!root)
		return NULL;
	struct scopes *scopes = scopes_build(&source->view->index->forms, language, root);
	scopes->file->is_open |= opens_itself(source, language->scoping);
	source->scopes = scopes;
	return source->scopes;
}

const struct region *scopes_around(const struct scopes *scopes, const struct form *form)
{
	return scopes_place(scopes, form)->around;
}

const struct region *scopes_inside(const struct scopes *scopes, const struct form *form)
{
	return scopes_place(scopes, form)->inside;
}

const struct form *scopes_parent(const struct scopes *scopes, const struct form *form)
{
	const struct form *parent = scopes_place(scopes, form)->parent;
	return parent ? parent : form_none();
}

bool scopes_is_written(const struct scopes *scopes, const struct form *form)
{
	return scopes_place(scopes, form)->is_written;
}

bool scopes_is_called(const struct scopes *scopes, const struct form *form)
{
	const struct form *parent = scopes_parent(scopes, form);
	return form_callee(parent) == form && !(parent->flags & FORM_NEW);
}

const struct variable *scopes_find(const struct scopes *scopes, const struct region *region,
				   const char *name)
{
	return *scopes_slot(scopes, region, name);
}

const struct region *region_enclosing(const struct region *region, enum region_kind kind)
{
	while (region && region->kind != kind)
		region = region->parent;
	return region;
}

bool scopes_is_private_name(const struct scopes *scopes, const char *name)
{
	const char *initials = scopes->rules->local_initials;
	return initials && *name && strchr(initials, *name) && !strchr(name, '(');
}

static bool is_declared_later(const struct scopes *scopes, const struct variable *variable,
			      uint32_t at)
{
	const struct form *first = variable->sites ? variable->sites->form : form_none();
	return scopes->rules->declares_in_order && variable->region->kind != REGION_FILE &&
	       variable->region->kind != REGION_CLASS && first->kind == FORM_ASSIGN &&
	       !(first->flags & FORM_IMPLIED) && at < first->end &&
	       (at < form_target(first)->start || at >= form_target(first)->end);
}

/* Only methods assign to it, so the class's body does not see it. Declarations come first. */
static bool is_set_on_objects(const struct variable *member)
{
	return member->sites && form_target(member->sites->form)->kind == FORM_FIELD;
}

struct variable *scopes_lookup(const struct scopes *scopes, const struct region *from,
			       const char *name, uint32_t at)
{
	const struct scoping *rules = scopes->rules;
	bool in_method = false, is_private = scopes_is_private_name(scopes, name);
	for (const struct region *region = from; region; region = region->parent) {
		bool hidden = region->kind == REGION_CLASS &&
			      !(in_method ? rules->methods_see_members : rules->class_body_runs);
		struct variable *found = hidden ? NULL : *scopes_slot(scopes, region, name);
		if (found && region->kind == REGION_CLASS && rules->passes_receiver &&
		    is_set_on_objects(found))
			found = NULL;
		if (found && found->redirect == scopes->file)
			return *scopes_slot(scopes, scopes->file, name);
		if (found && !found->redirect && !is_declared_later(scopes, found, at))
			return found;
		if (region->kind == REGION_FUNCTION && is_private &&
		    !(region->form->flags & FORM_ARROW))
			break;
		/* Another class's methods are not this one's. */
		if (region->kind == REGION_CLASS && rules->reopens_classes && strchr(name, '('))
			break;
		in_method |= region->kind == REGION_FUNCTION || region->kind == REGION_CLASS;
	}
	return NULL;
}

const struct variable *scopes_variable(const struct scopes *scopes, const struct form *name)
{
	const struct region *around = scopes_around(scopes, name);
	const char *key = scopes_is_called(scopes, name) ? scopes_function_key(scopes, name->name)
							 : name->name;
	const struct variable *found = scopes_lookup(scopes, around, key, name->start);
	if (!found && key == name->name && scopes->language->does->calls_without_parentheses)
		return scopes_lookup(scopes, around, scopes_function_key(scopes, key), name->start);
	return found;
}

const struct region *scopes_receiver(const struct scopes *scopes, const struct form *name)
{
	const struct region *region = scopes_around(scopes, name);
	if (name->kind != FORM_NAME)
		return NULL;
	if (scopes->rules->passes_receiver && name->name != NAME("super")) {
		const struct variable *variable = scopes_variable(scopes, name);
		if (!variable || variable->site_count != 1 ||
		    !(variable->sites->form->flags & FORM_SELF))
			return NULL;
		region = variable->region->parent;
		region = region->kind == REGION_BLOCK ? region->parent : region;
		return region->kind == REGION_CLASS ? region : NULL;
	}
	if (name->name != NAME("this") && name->name != NAME("super"))
		return NULL;
	for (; region && region->kind != REGION_CLASS; region = region->parent)
		if (region->kind == REGION_FUNCTION && scopes->language->does->has_dynamic_this &&
		    !(region->form->flags & FORM_ARROW) &&
		    (region->parent->kind != REGION_CLASS ||
		     region->form->flags & (FORM_LAMBDA | FORM_SCOPE)))
			return NULL;
	return region;
}

static const char *joined_name(const char *first, const char *second, const char *third)
{
	auto_free char *key = xformat("%s%s%s", first, second, third);
	return name_of(key);
}

const char *scopes_function_key(const struct scopes *scopes, const char *name)
{
	if (!scopes->rules->keeps_functions_apart || *name == '$')
		return name;
	auto_free char *folded = xstrdup(name);
	for (char *at = folded; *at && scopes->rules->functions_ignore_case; at++)
		*at = (char)tolower((unsigned char)*at);
	return joined_name(folded, "()", "");
}

const char *scopes_probed_key(const char *name)
{
	return joined_name("?", name, "");
}

const char *scopes_passed_key(const char *name)
{
	return joined_name("&", name, "");
}

const char *scopes_method_key(const char *owner, const char *name)
{
	return joined_name(owner, ".", name);
}

const char *form_last_name(const struct form *form)
{
	while (form->kind == FORM_CALL || form->kind == FORM_INDEX)
		form = form->kind == FORM_CALL ? form_callee(form) : form_object(form);
	return form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : NULL;
}

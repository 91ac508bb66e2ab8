/* Finds what another file defines under a name that no import binds. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/module.h"

static struct link *if_promising(struct link *link)
{
	return link->resolved && !link->count && !link->is_ambiguous ? NULL : link;
}

/* A bare call may reach a method of a base or a mixin that another file defines. */
static const struct value *inherited_method(struct engine *e, const struct module *module,
					    const char *name)
{
	struct source *file = current_file(e);
	for (size_t i = 0;
	     e->does->has_implicit_this && e->frame->scope->class && i < module->classes.len; i++) {
		struct class *class = module->classes.items[i];
		const struct slot *slot = class->name ? scope_find(e, class->scope, name) : NULL;
		if (!slot || slot->value->kind != VALUE_FUNCTION)
			continue;
		auto_vec sources heirs = {0};
		view_subtypes(file->view, e->family, class->name, &heirs);
		bool inherits = class->form && class->form->flags & FORM_MIXIN &&
				text_has_word(file->code, class->name);
		vec_each (heir, &heirs)
			inherits |= *heir == file;
		if (!inherits)
			continue;
		struct value *method = value_copy(e->arena, slot->value);
		method->self = class_instance(e, class);
		return method;
	}
	return NULL;
}

/* The class as which other languages of the family see a file's top-level members. */
static const struct value *facade_of(struct engine *e, const struct module *module)
{
	const struct value *facade = value_of_kind(e->arena, VALUE_OBJECT);
	vec_each (slot, &module->scope->state.slots)
		if (slot->value->kind == VALUE_FUNCTION || slot->value->kind == VALUE_TEXT)
			facade = value_with_member(e->arena, facade, slot->name, slot->value);
	return facade;
}

/* Many files reopen a namespace, which is no rival for that. */
static bool has_code(const struct value *value)
{
	const struct form *class = value->kind == VALUE_CLASS ? value->class->form : NULL;
	const struct form *body = class ? form_body(class) : form_none();
	for (uint32_t i = 0; i < body->count; i++)
		if (body->kids[i]->kind == FORM_FUNCTION)
			return true;
	return value->kind == VALUE_FUNCTION;
}

const struct value *find_definition(struct engine *e, const char *scope, const char *name,
				    const struct path *path)
{
	struct link *link = project_link(e->project, LINK_DEFINITION, current_file(e), scope, name);
	const struct value *chosen = NULL;
	unsigned rivals = 0;
	for (size_t i = 0; i < link->count; i++) {
		struct module *module = linked_module(e, link, i);
		const struct slot *slot = module ? scope_find(e, module->scope, name) : NULL;
		const struct value *found = slot               ? slot_seen_from_outside(e, slot)
					    : module && !scope ? inherited_method(e, module, name)
							       : NULL;
		if (!found && module && scope && link->count == 1 &&
		    isupper((unsigned char)*name) &&
		    source_does(module->file)->has_top_level_members)
			found = facade_of(e, module);
		if (!found || (chosen && !has_code(found)))
			continue;
		chosen = rivals++ <= e->project->choice ? found : chosen;
	}
	e->project->choices = MAX_OF(e->project->choices, rivals);
	if (chosen)
		return chosen;
	/* What the rules describe is a library's, unless an import has led to the repository. */
	bool is_own = scope && ecosystem_of(e->family)->packages_are_folders;
	for (const struct rule *const *rule = rules_matching(e->rules, path); !is_own && *rule;
	     rule++)
		if (!(*rule)->own && !(*rule)->guessed)
			return value_of_path(e, path, NULL);
	return value_of_path(e, path,
			     link->wanted == e->project->analyses ? NULL : if_promising(link));
}

const struct value *find_in_other_parts(struct engine *e, const struct class *class,
					const char *name)
{
	/* With no form, only some of its methods are in this file. */
	if (!class || !class->name || (class->form && !(class->form->flags & FORM_PARTIAL)))
		return NULL;
	struct link *link =
		project_link(e->project, LINK_PART, class->scope->module->file, class->name, name);
	link_resolve(e->project, link);
	bool is_unread = false;
	for (size_t i = 0; i < link->count; i++) {
		const struct module *module = linked_module(e, link, i);
		is_unread |= !module;
		for (size_t j = 0; module && j < module->classes.len; j++) {
			struct class *part = module->classes.items[j];
			if (part->name == class->name && class_member(e, part, name, -1))
				return read_member(e, class_instance(e, part), name, e->file->form,
						   true);
		}
	}
	return is_unread ? value_of_path(e, path_unowned(name), link) : NULL;
}

const struct value *find_imported_static(struct engine *e, const char *name)
{
	struct source *file = current_file(e);
	vec_each (import, source_imports(file)) {
		bool takes_all = import->flags & IMPORT_MEMBER && import->flags & IMPORT_WILDCARD;
		struct source *target = takes_all ? import_target(file, import) : NULL;
		const struct path *path = target && text_has_word(source_text(target), name)
						  ? path_parse(import->module)
						  : NULL;
		if (!path || !path->parent)
			continue;
		const char *package = name_of_bytes(import->module, strlen(import->module) -
									    strlen(path->name) - 1);
		return read_member(e, find_definition(e, package, path->name, path), name,
				   file->form, true);
	}
	return NULL;
}

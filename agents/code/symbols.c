/* From an expression to its definition. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/lookup.h"
#include "agents/code/occurrences.h"
#include "agents/code/role.h"

#define MAX_STEPS 2000
#define MAX_NESTED_STEPS 48

static unsigned steps_taken, steps_open;

struct lookup_step lookup_enter(void)
{
	steps_taken = steps_open++ ? steps_taken + 1 : 0;
	if (steps_open > MAX_NESTED_STEPS)
		steps_taken = MAX_STEPS;
	return (struct lookup_step){steps_taken < MAX_STEPS};
}

void lookup_leave(struct lookup_step *step)
{
	steps_open--;
}

/* `import a.b` and `import a.c` both bind `a`. */
static bool has_one_value(const struct variable *variable)
{
	const struct form *first = variable->sites->value;
	for (const struct binding_site *site = variable->sites->next; site; site = site->next)
		if (!first || !site->value || first->kind != FORM_IMPORT ||
		    site->value->kind != FORM_IMPORT || site->value->name != first->name ||
		    form_member(site->value)->name != form_member(first)->name)
			return false;
	return first;
}

struct symbol symbol_of_variable(struct source *source, const struct variable *variable)
{
	auto_step struct lookup_step step = lookup_enter();
	const struct binding_site *site = variable->sites;
	if (!site || !step.allowed)
		return UNKNOWN_SYMBOL;
	struct symbol own = {site->form->kind == FORM_PARAMETER ? SYMBOL_PARAMETER
								: SYMBOL_VARIABLE,
			     variable->name,
			     source,
			     site->form,
			     variable,
			     false};
	if (variable->site_count > MAX_SITES || !has_one_value(variable))
		return own;
	struct symbol value = symbol_of(source, site->value);
	if (site->key)
		value = symbol_member(value, site->key, false);
	if (value.form == site->value)
		value.variable = variable;
	bool is_import = site->value->kind == FORM_IMPORT || site->form->flags & FORM_EXPORT;
	/* A function that is taken from an object has lost or bound its receiver. */
	bool is_method =
		!is_import && value.kind == SYMBOL_FUNCTION && value.form != site->value &&
		scopes_around(source_scopes(value.source), value.form)->kind == REGION_CLASS;
	bool is_call = value.kind == SYMBOL_FUNCTION && value.form != site->value &&
		       source_scopes(source)->language->does->calls_without_parentheses;
	bool is_alias = value.kind >= SYMBOL_FUNCTION || value.kind == SYMBOL_LIBRARY;
	/* What a missing export is bound to exists; the import is at fault. */
	if (is_import && value.kind == SYMBOL_UNDEFINED)
		return UNKNOWN_SYMBOL;
	return is_import || (is_alias && !is_method && !is_call) ? value : own;
}

struct symbol symbol_of_region(struct source *source, const struct region *class)
{
	if (!class || class->form->kind != FORM_CLASS)
		return UNKNOWN_SYMBOL;
	return (struct symbol){.kind = SYMBOL_CLASS,
			       .name = class->form->name,
			       .source = source,
			       .form = class->form};
}

static bool is_failure_caught(const struct scopes *scopes, const struct form *form)
{
	for (; form != form_none(); form = scopes_parent(scopes, form)) {
		const struct form *parent = scopes_parent(scopes, form);
		if (parent->kind != FORM_TRY || form_body(parent) != form)
			continue;
		form_each_item (handler, parent)
			form_each_item (type, form_type(handler))
				if (type->kind == FORM_NAME &&
				    words_contain(scopes->rules->missing_name_errors, type->name))
					return true;
	}
	return false;
}

static bool may_take_references(struct source *source, const char *function)
{
	for (const struct definer *definer =
		     view_definers(source->view, source_language(source)->family, function);
	     definer; definer = definer->next)
		if (strstr(source_text(definer->source), "&$"))
			return true;
	return false;
}

/* A library's method that gets a variable last, which is then read, as with `match($a, $b, $out)`.
 */
static bool looks_filled(struct source *source, const struct binding_site *site)
{
	const struct form *call = site->form;
	const struct region *function =
		region_enclosing(scopes_around(source_scopes(source), call), REGION_FUNCTION);
	return function && form_callee(call)->kind == FORM_FIELD && call->count > 2 &&
	       call->kids[call->count - 1] == site->value && site->value->kind == FORM_NAME &&
	       call->end < function->form->end &&
	       find_word(source->code + call->end, function->form->end - call->end,
			 site->value->name + 1);
}

bool is_filled_by_call(struct source *source, const struct variable *passed)
{
	for (const struct binding_site *site = passed ? passed->sites : NULL; site;
	     site = site->next) {
		auto_step struct lookup_step step = lookup_enter();
		struct signature signature = {0};
		const char *callee = form_last_name(site->form);
		if (!step.allowed ||
		    (callee && patterns_match(source_scopes(source)->rules->filling_calls, callee)))
			return true;
		bool resolved = call_signature(source, site->form, &signature);
		const struct form *parameter =
			resolved ? signature_parameter(&signature, site->form, site->value) : NULL;
		if (parameter ? parameter->flags & FORM_BY_REFERENCE
			      : !resolved &&
					(!callee || *callee == '$' || looks_filled(source, site) ||
					 may_take_references(source, callee)))
			return true;
	}
	return false;
}

static bool may_exist_unwritten(struct source *source, const struct scopes *scopes,
				const struct form *name)
{
	bool is_private = scopes_is_private_name(scopes, name->name);
	for (const struct region *region = scopes_around(scopes, name); region;
	     region = region->parent) {
		if ((region->is_open && region->kind != REGION_CLASS) ||
		    scopes_find(scopes, region, scopes_probed_key(name->name)) ||
		    is_filled_by_call(source,
				      scopes_find(scopes, region, scopes_passed_key(name->name))))
			return true;
		if (is_private && region->kind == REGION_FUNCTION &&
		    !(region->form->flags & FORM_ARROW))
			return false;
	}
	/* A file may be run inside another's variables. */
	return is_private || is_failure_caught(scopes, name);
}

/* A bare name that may be a method of the class around it. A block may be run on any object. */
static struct symbol find_own_member(struct source *source, const struct scopes *scopes,
				     const struct form *name)
{
	const struct region *around = scopes_around(scopes, name),
			    *function = region_enclosing(around, REGION_FUNCTION);
	struct symbol found = UNSEEN_SYMBOL;
	/* The constant may name a mixin, without which the members are not known. */
	if (scopes->rules->reopens_classes && !scopes_is_private_name(scopes, name->name))
		return found;
	for (const struct region *region = region_enclosing(around, REGION_CLASS); region;
	     region = region_enclosing(region->parent, REGION_CLASS)) {
		struct symbol class = symbol_of_region(source, region);
		found = class_find(class, name->name, scopes_is_called(scopes, name));
		if (found.kind > SYMBOL_UNDEFINED)
			return found;
		if (scopes->rules->reopens_classes && scopes_is_private_name(scopes, name->name)) {
			bool certain = found.kind == SYMBOL_UNDEFINED && function &&
				       !(function->form->flags & FORM_ARROW) &&
				       function->parent == region &&
				       !instance_may_have(class, name->name);
			return certain ? found : UNSEEN_SYMBOL;
		}
	}
	return UNSEEN_SYMBOL;
}

static bool names_class(const struct scopes *scopes, const struct form *name)
{
	const struct form *parent = scopes_parent(scopes, name);
	if (!scopes->rules->has_global_functions)
		return isupper((unsigned char)*name->name);
	if (scopes_is_private_name(scopes, name->name) || scopes_is_called(scopes, name))
		return false;
	const struct form *outer = scopes_parent(scopes, parent);
	return name->flags & FORM_IMPLIED || parent->kind == FORM_FIELD ||
	       form_callee(parent) == name || form_bases(outer) == parent ||
	       form_mixins(outer) == parent || form_type(outer) == parent;
}

static struct symbol find_global_function(struct source *source, const struct scopes *scopes,
					  const struct form *name)
{
	const struct definer *definer =
		view_definers(source->view, scopes->language->family, name->name);
	const struct scopes *other =
		definer && !definer->next ? source_scopes(definer->source) : NULL;
	const struct variable *variable =
		other && (!other->namespace || other->namespace == scopes->namespace)
			? scopes_find(other, other->file, scopes_function_key(other, name->name))
			: NULL;
	return variable ? symbol_of_variable(definer->source, variable) : UNKNOWN_SYMBOL;
}

/* A name that its own file does not declare. */
static struct symbol find_free(struct source *source, const struct scopes *scopes,
			       const struct form *name)
{
	const struct scoping *rules = scopes->rules;
	struct symbol found = rules->methods_see_members
				      ? find_own_member(source, scopes, name)
				      : find_in_wildcards(source, scopes->file, name->name);
	if (found.kind > SYMBOL_UNDEFINED)
		return found;
	if (words_contain(rules->builtins, name->name) ||
	    (rules->methods_see_members && words_contain(rules->object_members, name->name)))
		return (struct symbol){.kind = SYMBOL_BUILTIN};
	/* Importing from a package's module also gives the package that name. */
	if (text_equal(source_stem(source), rules->package_stem) &&
	    module_find((struct symbol){.kind = SYMBOL_MODULE, .source = source}, name->name)
			    .kind == SYMBOL_MODULE)
		return UNKNOWN_SYMBOL;
	if (rules->folder_is_scope)
		found = find_in_folder(source, name->name, name->name);
	else if (rules->finds_classes && names_class(scopes, name))
		found = find_class(source, name);
	else if (rules->has_global_functions && !scopes_is_private_name(scopes, name->name))
		return scopes_is_called(scopes, name) ? find_global_function(source, scopes, name)
						      : UNKNOWN_SYMBOL;
	if (found.kind != SYMBOL_UNDEFINED)
		return found;
	if (name->flags & FORM_IMPLIED || patterns_match(rules->maybe_provided, name->name) ||
	    (words_contain(rules->test_globals, name->name) &&
	     (source_is_named_for_tests(source) || source_is_in_test_suite(source) ||
	      source_holds_tests(source))) ||
	    may_exist_unwritten(source, scopes, name))
		return UNKNOWN_SYMBOL;
	/* A script shares its page with others. */
	if (rules->is_compiled || (rules->declares_exports && !scopes->is_module))
		return UNSEEN_SYMBOL;
	if ((rules->global_objects && source_is_given_global(source, name->name)) ||
	    (rules->reopens_classes &&
	     view_definers(source->view, scopes->language->family, name->name)))
		return UNKNOWN_SYMBOL;
	return found;
}

/* A match may make a variable of each. */
static bool is_named_group(struct source *source, const struct form *name)
{
	if (!source_does(source)->calls_without_parentheses || !file_search(source, "(?<"))
		return false;
	auto_free char *group = xformat("(?<%s>", name->name);
	return file_search(source, group);
}

static struct symbol symbol_of_name(struct source *source, const struct scopes *scopes,
				    const struct form *name)
{
	if (name->name == NAME("this") || name->name == NAME("super") ||
	    (scopes->rules->has_global_functions && words_contain("self static", name->name)))
		return name->name != NAME("super") &&
				       (name->flags & FORM_STATIC || name->name != NAME("this"))
			       ? symbol_of_region(source,
						  region_enclosing(scopes_around(scopes, name),
								   REGION_CLASS))
			       : (struct symbol){.kind = SYMBOL_BUILTIN};
	const struct form *parent = scopes_parent(scopes, name);
	if (parent->kind == FORM_IMPORT)
		return UNKNOWN_SYMBOL;
	if (name->flags & FORM_IMPLIED && parent->flags & FORM_IMPLIED && parent->kind == FORM_CALL)
		return (struct symbol){.kind = SYMBOL_BUILTIN};
	if (name->flags & FORM_QUALIFIED)
		return names_class(scopes, name) ? find_class(source, name) : UNKNOWN_SYMBOL;
	/* The name that a member or an export is declared under is in no scope around it. */
	const struct region *around = scopes_around(scopes, name);
	const struct variable *variable = NULL;
	if (scopes_is_written(scopes, name) &&
	    (parent->flags & FORM_EXPORT || around->kind == REGION_CLASS))
		variable = scopes_find(
			scopes, parent->flags & FORM_EXPORT ? scopes->exports : around, name->name);
	variable = variable ? variable : scopes_variable(scopes, name);
	if (variable)
		return symbol_of_variable(source, variable);
	if (parent->kind == FORM_GLOBAL)
		return UNKNOWN_SYMBOL;
	struct symbol found = find_free(source, scopes, name);
	return found.is_unseen && is_named_group(source, name) ? UNKNOWN_SYMBOL : found;
}

struct symbol symbol_member(struct symbol owner, const char *name, bool called)
{
	if (owner.kind == SYMBOL_MODULE)
		return module_find(owner, name);
	if (owner.kind == SYMBOL_CLASS)
		return class_find(owner, name, called);
	if (owner.kind == SYMBOL_LIBRARY)
		return (struct symbol){.kind = SYMBOL_LIBRARY,
				       .name = scopes_method_key(owner.name, name)};
	return UNKNOWN_SYMBOL;
}

static struct symbol symbol_of_field(struct source *source, const struct scopes *scopes,
				     const struct form *field)
{
	const struct form *object = form_object(field);
	bool called = scopes_is_called(scopes, field);
	if (object->kind == FORM_NAME && object->name == NAME("super"))
		return class_find_inherited(
			symbol_of_region(source, scopes_receiver(scopes, object)), field->name,
			called);
	struct symbol owner = symbol_of(source, object);
	if (owner.kind != SYMBOL_MODULE && owner.kind != SYMBOL_CLASS &&
	    owner.kind != SYMBOL_LIBRARY) {
		owner = class_of(source, object);
		if (owner.kind != SYMBOL_CLASS)
			return UNKNOWN_SYMBOL;
	}
	struct symbol found = symbol_member(owner, field->name, called);
	if (found.kind != SYMBOL_UNDEFINED)
		return found;
	if (scopes_is_written(scopes, field) || field->flags & FORM_IMPLIED)
		return UNKNOWN_SYMBOL;
	bool doubtful =
		scopes->rules->is_compiled || *field->name == '@' ||
		(owner.kind == SYMBOL_CLASS
			 ? instance_may_have(owner, field->name)
			 : view_provides_member(source->view, scopes->language, field->name));
	return doubtful ? UNSEEN_SYMBOL : found;
}

struct symbol symbol_of(struct source *source, const struct form *form)
{
	auto_step struct lookup_step step = lookup_enter();
	const struct scopes *scopes = source_scopes(source);
	if (!step.allowed || !scopes || !scopes_around(scopes, form))
		return UNKNOWN_SYMBOL;
	struct symbol found = {.source = source, .form = form};
	switch (form->kind) {
	case FORM_NAME:
		found = symbol_of_name(source, scopes, form);
		break;
	case FORM_FIELD:
		found = symbol_of_field(source, scopes, form);
		break;
	case FORM_IMPORT:
		found = symbol_of_import(source, form);
		break;
	case FORM_FUNCTION:
	case FORM_CLASS:
		found.kind = form->kind == FORM_CLASS ? SYMBOL_CLASS : SYMBOL_FUNCTION;
		break;
	default:
		return UNKNOWN_SYMBOL;
	}
	if (found.kind == SYMBOL_UNDEFINED && steps_taken >= MAX_STEPS)
		return UNKNOWN_SYMBOL;
	found.name = found.name ? found.name : form->name;
	return found;
}

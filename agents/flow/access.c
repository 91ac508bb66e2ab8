/* Reading variables, members and elements. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"

const struct value *find_variable(struct engine *e, const char *name, bool called)
{
	const struct value *self = NULL;
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent) {
		if (scope->kind == SCOPE_CLASS && scope != e->frame->scope) {
			bool visible = e->does->has_implicit_this && name != NAME("this");
			if (visible && ((self && value_member(self, name)) ||
					class_member(e, scope->class, name, -1)))
				return read_member(
					e,
					self && self->class ? self
							    : class_instance(e, scope->class),
					name, e->file->form, true);
			continue;
		}
		const struct slot *slot = scope_find(e, scope, name);

		if (slot && !(called && e->does->keeps_methods_apart &&
			      slot->value->kind < VALUE_FUNCTION && scope->kind >= SCOPE_FUNCTION))
			return scope == e->frame->scope ? slot->value
							: slot_seen_from_outside(e, slot);
		if (!self && scope->class && e->does->has_implicit_this &&
		    (slot = scope_find(e, scope, NAME("this"))))
			self = slot->value;
	}
	return NULL;
}

static const struct value *read_super(struct engine *e)
{
	struct class *class = e->frame->scope->class;
	const struct value *bases = class ? class_bases(e, class) : &value_unknown;
	const struct value *self = find_variable(e, receiver_name(e), false);
	struct class *above = class && self ? class_above(e, class) : NULL;
	if (!above)
		return value_of_path(e, path_unowned(NAME("super")),
				     bases->count ? bases->members[0].value->unread : NULL);
	struct value *super = value_copy(e->arena, self);
	super->class = above;
	super->has_exact_class = true;
	return super;
}

static const struct value *read_free_name(struct engine *e, const char *name, bool is_method)
{
	const struct path *path = path_child(NULL, name);
	if (name == NAME("super"))
		return read_super(e);
	if (name == NAME("this") || (name[0] == '$' && name[1] != '_' && name[1]))
		return value_of_path(e, path_unowned(name_of(name + (name[0] == '$'))), NULL);
	/* A guess at a name must not hide a function that is imported with a star. */
	if (e->does->needs_imports && !isupper((unsigned char)*name) &&
	    (e->frame->scope->module->starred.len ? is_described(e, path)
						  : *rules_matching(e->rules, path) != NULL))
		return value_of_path(e, path, NULL);
	const struct value *shared = find_top_level(e, name);
	if (shared)
		return shared;
	vec_each (module, &e->frame->scope->module->starred) {
		const struct value *found = module_member(e, *module, name);
		if (found->kind != VALUE_UNKNOWN || found->unread ||
		    *rules_matching(e->rules, found->path) || found->flags & VALUE_CARRIER)
			return found;
	}
	if (e->does->needs_imports || words_contain(e->does->package_roots, name))
		return value_of_path(e, path, NULL);
	if (e->does->keeps_methods_apart && (is_method || !isupper((unsigned char)*name))) {
		const struct value *imported = find_in_other_parts(e, e->frame->scope->class, name)
						       ?: find_imported_static(e, name);
		if (imported)
			return imported;
		/* It may be inherited from a class in another file. */
		return value_of_path(e, path_unowned(name),
				     class_outer_base(e, e->frame->scope->class)->unread);
	}
	return find_definition(e, NULL, name, path);
}

static bool is_getter(const struct engine *e, const struct form *function)
{
	const struct form *decorators = form_decorators(function);
	if (!e->does->getter_decorators || !decorators->count)
		return function->flags & FORM_ACCESSOR && e->does->reads_run_getters;
	const struct form *first = decorators->kids[0];
	return (first->kind == FORM_NAME || first->kind == FORM_FIELD) &&
	       words_contain(e->does->getter_decorators, first->name);
}

static const struct value *run_if_getter(struct engine *e, const struct value *value,
					 const struct form *at)
{
	const struct form *function = value->kind == VALUE_FUNCTION ? value->closure->form : NULL;
	if (!function || !is_getter(e, function))
		return value;
	const struct form *results = form_results(function);
	return value_as_type(
		e, call_value(e, &(struct call){.at = at, .path = value->path, .callee = value}),
		results->count ? form_type(results->kids[0]) : form_none());
}

/* Where a property may be named as its type is, only a class or an alias hides a type. */
static const struct value *read_type_name(struct engine *e, const char *name)
{
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent) {
		const struct slot *slot = scope_find(e, scope, name);
		if (slot && (slot->value->kind == VALUE_CLASS ||
			     (slot->constant && scope->kind == SCOPE_MODULE)))
			return slot->value;
	}
	return find_definition(e, NULL, name, path_child(NULL, name));
}

/* The class that a method was called on, if the name makes one of it, as a bare `new` and `new
 * static` do; else NULL. */
static const struct value *own_class_named(struct engine *e, const struct form *form, bool called)
{
	bool is_bare_new = e->does->constructs_by_method && form->name == NAME("new");
	const struct value *self = is_bare_new || (called && form->flags & FORM_STATIC)
					   ? find_variable(e, NAME("this"), false)
					   : NULL;
	if (!self || !self->class)
		return NULL;
	struct value *class = value_of_kind(e->arena, VALUE_CLASS);
	class->class = self->class;
	class->path = self->path;
	return class;
}

static bool declares_reader(const struct class *class, const char *name)
{
	form_each_item (macro, form_body(class->form ?: form_none()))
		if (macro->kind == FORM_CALL &&
		    text_starts_with(form_callee(macro)->name ?: "", "attr_"))
			form_each_item (argument, macro)
				if (argument->kind == FORM_TEXT && argument->name == name)
					return true;
	return false;
}

/* A bare `name` that reads `@name`, as an `attr_reader` does; else NULL. */
static const struct value *read_own_attribute(struct engine *e, const struct form *form)
{
	const struct value *self =
		islower((unsigned char)*form->name) ? find_variable(e, NAME("this"), false) : NULL;
	if (!self || !self->class || self->kind != VALUE_OBJECT)
		return NULL;
	const char *field = name_of(arena_format(e->arena, "@%s", form->name));
	const struct value *value =
		value_member(self, field) ?: value_member(class_instance(e, self->class), field);
	return value && (value->flags & VALUE_TAINTED || value->class || value->unread) &&
			       (declares_reader(self->class, form->name) ||
				declares_reader(e->frame->scope->class ?: self->class, form->name))
		       ? value
		       : NULL;
}

const struct value *read_name(struct engine *e, const struct form *form, bool called)
{
	if (e->does->capitalises_members && form->flags & FORM_IMPLIED)
		return read_type_name(e, form->name);
	const char *written_in = form->flags & FORM_QUALIFIED && strchr(form->aside->name + 1, '\\')
					 ? source_namespace_of(current_file(e), form)
					 : NULL;
	if (form->flags & FORM_QUALIFIED && form->aside->name[0] == ':' &&
	    !scope_find(e, e->frame->scope->module->scope, form->name) &&
	    !is_described(e, path_child(NULL, form->name)))
		written_in = NAME("");
	if (written_in) {
		const struct value *named = find_definition(
			e, written_in, form->name,
			path_child(*written_in ? path_parse(written_in) : NULL, form->name));
		return called ? named : library_read(e, named, NULL, form);
	}
	const struct value *own = own_class_named(e, form, called);
	if (own)
		return called ? own : class_construct(e, own->class, &(struct call){.at = form});
	const struct value *value = find_variable(e, form->name, called);
	if (!value && !called && e->does->calls_without_parentheses)
		value = read_own_attribute(e, form);
	bool known = value;
	if (!known)
		value = read_free_name(e, form->name, called && e->does->capitalises_members);
	if (called)
		return value;
	value = run_if_getter(e, value, form);
	if (e->does->calls_without_parentheses && value->kind == VALUE_FUNCTION &&
	    value->closure->form && value->closure->form->name == form->name)
		return call_value(e,
				  &(struct call){.at = form, .path = value->path, .callee = value});
	if (e->does->calls_without_parentheses && !known && value->unread &&
	    islower((unsigned char)*form->name)) {
		struct value *result = value_copy(e->arena, value);
		result->flags |= VALUE_RESULT;
		value = result;
	}
	bool imported = known && value->kind == VALUE_UNKNOWN && !(value->flags & VALUE_TAINTED) &&
			value->path && value->path->name == form->name;
	return !known || imported ? library_read(e, value, NULL, form) : value;
}

static const struct value *bind_receiver(struct engine *e, const struct value *member,
					 const struct value *owner)
{
	if (member->kind != VALUE_FUNCTION || owner->kind == VALUE_MODULE)
		return member;
	struct value *bound = value_copy(e->arena, member);
	bound->self = owner;
	return bound;
}

static bool is_method(const struct value *member, bool of_class)
{
	return member && member->kind == VALUE_FUNCTION && member->closure->form &&
	       !!(member->closure->form->flags & FORM_STATIC) == of_class;
}

/* Sets *unread when a base that may hold it has not been read. */
static const struct value *find_method(struct engine *e, struct class *class, const char *name,
				       bool of_class, unsigned depth, uint64_t search, bool *unread)
{
	if (!class_first_visit(class, search))
		return NULL;
	e->fuel -= (int64_t)(class->scope->state.slots.len / 32);
	vec_each (slot, &class->scope->state.slots)
		if (slot->name == name && is_method(slot->value, of_class))
			return slot->value;
	const struct value *base = NULL, *found = NULL;
	for (size_t i = 0; !found && depth && (base = class_parent(e, class, i)) && --e->fuel > 0;
	     i++) {
		*unread |= base->unread != NULL;
		if (base->kind == VALUE_CLASS)
			found = find_method(e, base->class, name, of_class, depth - 1, search,
					    unread);
	}
	return found;
}

/* A class and its objects may each have a method of one name, as a service's `call` often is. */
static const struct value *member_for(struct engine *e, const struct value *owner, const char *name)
{
	const struct value *declared = class_member(e, owner->class, name, -1);
	bool of_class = owner->kind == VALUE_CLASS, unread = false;
	if (e->does->has_overloads || !is_method(declared, !of_class))
		return declared;
	const struct value *fitting =
		find_method(e, owner->class, name, of_class, MAX_ANCESTOR_DEPTH,
			    class_search_number(), &unread);
	return fitting || (unread && of_class && e->does->constructs_by_method) ? fitting
										: declared;
}

/* What the class says about a member, with the object's own taints. */
static const struct value *read_declared(struct engine *e, const struct value *owner,
					 const char *name)
{
	const struct value *declared = member_for(e, owner, name);
	if (declared && declared->kind >= VALUE_FUNCTION)
		return bind_receiver(e, declared, owner);
	const struct value *made = owner->kind == VALUE_CLASS
					   ? NULL
					   : value_member(class_instance(e, owner->class), name);
	declared = made ? value_loosen(e->arena, made) : declared;
	if (!declared || !owner->taints)
		return declared;
	const struct taints *taints = taints_refine(e->arena, owner->taints, name);
	taints = taints_mark(
		e->arena, taints,
		declared->flags & VALUE_PLAIN ? e->rules->data_flaws : declared->ensures, 0, 0);
	return value_with_taints(e->arena, value_loosen(e->arena, declared), taints);
}

/* A name that no file defines, before one that some file does, is a namespace. */
static bool is_in_namespace(const struct engine *e, const struct value *owner, const char *name)
{
	if (owner->kind == VALUE_CLASS ||
	    owner->flags & (VALUE_TAINTED | VALUE_TYPED | VALUE_RESULT) || !owner->path ||
	    path_root(owner->path)->name == NAME("?"))
		return false;
	struct view *view = e->project->view;
	for (const struct path *at = owner->path; at; at = at->parent)
		if (*rules_matching(e->rules, at) && !(*rules_matching(e->rules, at))->guessed)
			return false;
	return view_definers(view, e->family, name) &&
	       !view_definers(view, e->family, owner->path->name);
}

static bool may_name_a_class(const struct engine *e, const struct value *owner, const char *name)
{
	if (e->does->capitalises_members)
		return is_in_namespace(e, owner, name);
	/* Where fields are declared, all that a class holds lies in its file, read or not. */
	if (e->does->has_overloads && !owner->class && owner->unread && owner->path &&
	    isupper((unsigned char)*owner->path->name))
		return false;
	return e->does->has_qualified_names && isupper((unsigned char)*name) &&
	       strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && owner->path &&
	       !(owner->flags & VALUE_TAINTED) &&
	       (e->does->package_roots || path_root(owner->path)->name != NAME("?"));
}

static bool may_be_a_module(const struct engine *e, const struct value *owner)
{
	return e->does->paths_name_modules && owner->kind == VALUE_UNKNOWN && owner->path &&
	       !(owner->flags & (VALUE_TAINTED | VALUE_TYPED | VALUE_RESULT)) &&
	       islower((unsigned char)*owner->path->name) &&
	       path_root(owner->path)->name != NAME("?");
}

static const struct value *read_unlisted(struct engine *e, const struct value *owner,
					 const char *name)
{
	const struct path *path = owner->path ? path_child(owner->path, name) : path_unowned(name);
	struct link *unread = owner->unread;
	if (owner->kind == VALUE_CLASS && owner->class && owner->class->name &&
	    may_name_a_class(e, owner, name))
		return find_definition(e, owner->class->name, name, path);
	const struct value *elsewhere = find_in_other_parts(e, owner->class, name);
	if (elsewhere && !owner->taints)
		return elsewhere;
	if (owner->class) {
		/* It belongs to a base that is a library's, or has not been read. */
		const struct value *base = class_outer_base(e, owner->class);
		path = base->path ? path_child(base->path, name) : path;
		unread = base->unread;
	} else if (may_name_a_class(e, owner, name) || may_be_a_module(e, owner)) {
		auto_buf struct buf scope = BUF_INIT(KIB);
		buf_add_path(&scope, owner->path, UINT8_MAX);
		return find_definition(e, name_of(buf_text(&scope)), name, path);
	}
	const struct value *value = value_of_path(e, path, unread);
	if (owner->kind == VALUE_CLASS || owner->model || owner->is_cut) {
		struct value *part = value_copy(e->arena, value);
		part->model = owner->kind == VALUE_CLASS ? owner : owner->model;
		part->is_cut = owner->is_cut;
		value = part;
	}
	return owner->taints ? value_with_taints(e->arena, value,
						 taints_refine(e->arena, owner->taints, name))
			     : value;
}

/* A field that an embedded struct holds, or one of a struct whose literal had no type; or NULL. */
static const struct value *field_of_literal(struct engine *e, const struct value *owner,
					    const char *name)
{
	if (owner->kind == VALUE_LIST)
		return value_element(e->arena, owner);
	const struct value *bases = owner->class ? class_bases(e, owner->class) : &value_unknown;
	for (size_t i = 0; i < bases->count; i++) {
		const struct path *type = bases->members[i].value->path;
		const struct value *base = type ? value_member(owner, type->name) : NULL;
		if (base && value_member(base, name))
			return value_member(base, name);
	}
	return NULL;
}

const struct value *read_member(struct engine *e, const struct value *owner, const char *name,
				const struct form *at, bool called)
{
	const struct value *value = value_member(owner, name);
	if (!value && !called && owner->count && e->does->has_struct_literals)
		value = field_of_literal(e, owner, name);
	/* A join gives a field that one branch set the input of its whole object. */
	if (value && value->taints && owner->taints && owner->class &&
	    e->does->enforces_declared_types &&
	    (class_member(e, owner->class, name, -1) ?: &value_unknown)->flags & VALUE_PLAIN)
		value = value_with_taints(
			e->arena, value,
			taints_mark(e->arena, value->taints, e->rules->data_flaws, 0, 0));
	/* A flag in capitals, as among a script's exports, sets an option as it was written. It
	 * rules out no branch, since other code may switch it. */
	if (value && value->kind == VALUE_BOOL && !(owner->flags & VALUE_EXACT) &&
	    !strpbrk(name, "abcdefghijklmnopqrstuvwxyz")) {
		struct value *flag = value_copy(e->arena, value);
		flag->truth = 0;
		return flag;
	}
	if (value)
		return bind_receiver(
			e, owner->flags & VALUE_EXACT ? value : value_loosen(e->arena, value),
			owner);
	if (owner->class && (value = read_declared(e, owner, name)))
		return called ? value : run_if_getter(e, value, at);
	value = owner->kind == VALUE_MODULE ? module_member(e, owner, name)
					    : read_unlisted(e, owner, name);
	return called || value->kind != VALUE_UNKNOWN ? value : library_read(e, value, owner, at);
}

const struct value *read_index(struct engine *e, const struct value *owner, const struct value *key,
			       const struct form *at)
{
	bool exact = owner->flags & key->flags & VALUE_EXACT && key->kind == VALUE_NUMBER;
	if (exact && owner->kind == VALUE_LIST && key->number >= -owner->count &&
	    key->number < owner->count)
		return owner->members[key->number + (key->number < 0 ? owner->count : 0)].value;
	if (exact && owner->kind == VALUE_TEXT && !e->does->text_is_pointer && key->number >= 0 &&
	    (size_t)key->number < strlen(owner->text))
		return value_of_text(e->arena, name_of_bytes(owner->text + key->number, 1));
	const char *last = exact && owner->kind == VALUE_TEXT && key->number == -1 && *owner->text
				   ? strchr(owner->text, '\0') - 1
				   : "";
	if (isalnum((unsigned char)*last) && !e->does->text_is_pointer &&
	    !strchr(owner->text, '\\'))
		return value_of_text(e->arena, name_of(last));
	const char *name = value_key(key);
	const struct value *item =
		name && !value_member(owner, name) ? value_member(owner, DECLARED_ITEM) : NULL;
	if (item)
		return value_with_taints(e->arena, item,
					 taints_refine(e->arena, owner->taints, name));
	if (name && owner->kind != VALUE_LIST)
		return read_member(e, owner, name, at, false);

	const struct value *element = value_element(e->arena, owner);
	if (!key->taints)
		return element;
	/* Finding an entry in a trusted table shows that the key is one of the table's. */
	const struct taints *random = taints_from(e->arena, key->taints, FROM_RANDOM);
	struct value found = *element;
	found.key_taints = key->taints;
	/* For a parameter's sake, a table in another file is not read. */
	if (!(owner->flags & VALUE_TAINTED) &&
	    (owner->count ||
	     (owner->unread && !taints_without(e->arena, key->taints, FROM_PARAMETER))))
		found.when_true = facts_for(e, key, e->rules->data_flaws);
	/* What is listed in a table of the program's is no path that a request made up. */
	else if (!taints_without(e->arena, owner->taints, FROM_PARAMETER) && !owner->count &&
		 !taints_from(e->arena, key->taints, FROM_PARAMETER))
		found.when_true = facts_for(e, key, flaws_needing(e->rules, ".."));
	return value_with_taints(e->arena, &found, taints_union(e->arena, element->taints, random));
}

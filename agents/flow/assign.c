/* Assignments. An object is changed by storing a new value under the name that reached it. */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/shadow.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"

#define LEADING_STATEMENTS 3

const struct value *eval_quietly(struct engine *e, const struct form *form)
{
	auto_vec hits ignored = {0};
	hits *kept = e->hits;
	e->hits = &ignored;
	const struct value *value = eval(e, form);
	e->hits = kept;
	return value;
}

static bool is_nonlocal(const struct engine *e, const char *name)
{
	const struct form *body = form_body(e->frame->function ?: form_none());
	form_each_item (capture, form_captures(e->frame->function ?: form_none()))
		if (capture->flags & FORM_BY_REFERENCE && capture->name == name)
			return true;
	for (uint32_t i = 0; i < body->count && i < LEADING_STATEMENTS; i++)
		for (uint32_t j = 0;
		     (body->kids[i]->kind == FORM_NONLOCAL || body->kids[i]->kind == FORM_GLOBAL) &&
		     j < body->kids[i]->count;
		     j++)
			if (body->kids[i]->kids[j]->name == name)
				return true;
	return false;
}

static void set_variable(struct engine *e, const char *name, const struct value *value,
			 bool rebinds)
{
	struct scope *scope = e->frame->scope;
	bool local = rebinds && e->does->assignment_declares &&
		     !(e->does->blocks_share_variables && scope->kind == SCOPE_LAMBDA) &&
		     !is_nonlocal(e, name);
	struct scope *outer = scope;
	for (; !local && outer && outer->kind != SCOPE_MODULE; outer = outer->parent) {
		struct slot *slot = outer->kind == SCOPE_CLASS ? NULL : scope_find(e, outer, name);
		struct slot *self = scope_find(e, scope, NAME("this"));
		if (slot && outer != scope)
			slot->value = value_join(e->arena, slot->value, value);
		if (slot)
			break;
		if (outer->kind == SCOPE_CLASS && self && e->does->has_overloads &&
		    class_member(e, outer->class, name, -1)) {
			const struct value *declared = class_member(e, outer->class, name, -1);
			bool vaguer =
				!value->class && !(value->flags & (VALUE_TYPED | VALUE_TAINTED |
								   VALUE_CARRIER | VALUE_CONSTANT));
			self = scope_find(e, scope, NAME("this"));
			self->value = value_with_member(e->arena, self->value, name,
							vaguer ? value_loosen(e->arena, declared)
							       : value);
			return;
		}
	}
	if (!local && outer && outer->kind == SCOPE_MODULE) {
		share_input(e, name, value);
		share_code(e, name, value);
	}
	scope_set(e, scope, name, value)->rebound |= rebinds;
}

/* Input under an unknown key taints the whole object, so an imported key is worth reading. */
static void want_key(struct engine *e, const struct value *key, const struct value *stored,
		     const struct form *at)
{
	if (!e->does->symbol_maker || !key->unread || key->flags)
		return;
	const struct taints *taints = value_all_taints(e->arena, stored);
	if (taints)
		want_files(e, key->unread, taints, at);
}

static const struct value *with_element(struct engine *e, const struct value *owner,
					const struct form *target, const struct value *key,
					const struct value *value)
{
	if (target->kids[1]->kind == FORM_NONE)
		return value_append(e->arena, owner, value);
	const char *name = value_key(key);
	want_key(e, key, value, target);
	/* A key that runs through a list of constants names no other field. */
	const struct value *keys = name ? NULL : key->among;
	if (keys && keys->kind == VALUE_LIST && owner->kind != VALUE_LIST &&
	    value->flags & VALUE_TAINTED) {
		for (size_t i = 0; i < keys->count; i++) {
			name = name_of(keys->members[i].value->text ?: "");
			owner = value_with_member(
				e->arena, owner, name,
				value_join(e->arena, value_member(owner, name), value));
		}
		return owner;
	}
	return name ? value_with_member(e->arena, owner, name, value)
		    : with_unnamed_member(e, &(struct operand){owner, form_object(target), NULL},
					  value);
}

const char *receiver_name(struct engine *e)
{
	const struct form *parameters = form_parameters(e->frame->function ?: form_none());
	bool named = parameters->count && parameters->kids[0]->flags & FORM_SELF &&
		     form_target(parameters->kids[0])->kind == FORM_NAME;
	return named ? form_target(parameters->kids[0])->name : NAME("this");
}

/* A base's method has changed the object, which stays of its own class. */
static void store_through_super(struct engine *e, const struct value *value)
{
	const struct value *self = find_variable(e, receiver_name(e), false);
	struct value *changed = value_copy(e->arena, value);
	changed->class = self && self->class ? self->class : value->class;
	changed->has_exact_class = self && self->has_exact_class;
	set_variable(e, receiver_name(e), changed, false);
}

void store_back(struct engine *e, const struct form *form, const struct value *value)
{
	/* What `map.setdefault(key, []).append(item)` changes stays in the map. */
	if (form && value->flags & VALUE_TAINTED && gets_or_puts(form)) {
		form = form_object(form_callee(form));
		const struct value *map = eval_quietly(e, form);
		store_back(
			e, form,
			value_join(e->arena, map, value_absorb(e->arena, &value_unknown, value)));
		return;
	}
	/* A chain such as text.append(a).append(b) changes its first receiver. */
	while (form && form->kind == FORM_CALL && form->kids[0]->kind == FORM_FIELD &&
	       form->count > 1)
		form = value->kind == VALUE_TEXT ? form->kids[0]->kids[0] : NULL;
	if (!form || !is_place(form))
		return;
	form = with_implied_receiver(e, form);
	aliases_store(e, form, value);
	if (form->kind == FORM_NAME) {
		if (form->name == NAME("super"))
			store_through_super(e, value);
		else
			set_variable(e, form->name, value, false);
		return;
	}
	const struct value *owner = eval_quietly(e, form->kids[0]);
	if (form->kind == FORM_FIELD)
		store_back(e, form->kids[0], value_with_member(e->arena, owner, form->name, value));
	else
		store_back(e, form->kids[0],
			   with_element(e, owner, form, eval_quietly(e, form->kids[1]), value));
}

/* A value that nothing is known about goes by the name that it is given. */
static const struct value *with_name(struct engine *e, const struct value *value, const char *name)
{
	if (value->path || (value->kind != VALUE_UNKNOWN && value->kind != VALUE_NULL) ||
	    value->taints)
		return value;
	struct value *copy = value_copy(e->arena, value);
	copy->path = path_unowned(*name == '$' || *name == '@' ? name_of(name + 1) : name);
	return copy;
}

static void assign_by_unknown_key(struct engine *e, const struct form *target,
				  const struct value *owner, const struct value *key,
				  const struct value *value, const struct form *at)
{
	if (form_key(target)->kind == FORM_NAME)
		check_named_sink(e, form_key(target)->name, value, at);
	if (owner->path && (key->flags | value->flags) & VALUE_TAINTED)
		library_assign(e, path_child(owner->path, NAME("[]")),
			       &(struct operand){.value = value_join(e->arena, key, value)}, at);
}

static void assign_member(struct engine *e, const struct form *target, const struct value *value,
			  const struct form *at)
{
	const struct value *owner = eval(e, target->kids[0]);
	const struct value *key = target->kind == FORM_INDEX ? eval(e, target->kids[1]) : NULL;
	const char *name = key ? value_key(key) : target->name;
	struct operand operand = {value, at->kind == FORM_ASSIGN ? at->kids[1] : NULL, NULL};
	if (name) {
		library_assign(e, owner->path ? path_child(owner->path, name) : path_unowned(name),
			       &operand, at);
		check_named_sink(e, name, value, at);
		write_field(e, owner, name, value, at);
		call_setter(e, owner, target, &operand);
	} else if (key && key->taints && owner->key_taints) {
		/* Both keys of object[a][b] = c come from outside. */
		operand = (struct operand){
			value_with_taints(e->arena, &value_unknown, owner->key_taints), NULL, NULL};
		library_assign(e, path_child(NULL, NAME("[][]")), &operand, at);
	}
	if (!name && key)
		assign_by_unknown_key(e, target, owner, key, value, at);
	value = with_step(e, value, STEP_ASSIGN, at, name);
	if (!key && name && owner->class && !value->class && value->kind == VALUE_UNKNOWN &&
	    !(value->flags & (VALUE_TAINTED | VALUE_TYPED))) {
		const struct value *declared = class_member(e, owner->class, name, -1);
		value = declared && declared->kind < VALUE_FUNCTION && declared->path &&
					path_root(declared->path)->name != NAME("?")
				? value_loosen(e->arena, declared)
				: value;
	}
	if (name && owner->kind != VALUE_LIST)
		store_back(e, target->kids[0],
			   value_with_member(e->arena, owner, name, with_name(e, value, name)));
	else if (key)
		store_back(e, target->kids[0], with_element(e, owner, target, key, value));
}

/* As in `text, ok := table["key"].(string)`, where the entry is a constant. */
static bool is_surely_found(const struct value *value, const struct form *at)
{
	const struct form *read = at->kind == FORM_ASSIGN ? form_value(at) : form_none();
	if (read->kind == FORM_CAST && form_type(read)->name == NAME("string"))
		read = form_value(read);
	return read->kind == FORM_INDEX && form_key(read)->kind == FORM_TEXT &&
	       value->kind == VALUE_TEXT && value->flags & VALUE_EXACT;
}

static void assign_items(struct engine *e, const struct form *target, const struct value *value,
			 const struct form *at)
{
	bool positional = value->kind == VALUE_LIST
				  ? value->count == target->count
				  : value->count >= target->count && file_does(e)->unpacks_objects;
	for (uint32_t i = 0; i < target->count; i++) {
		const struct value *item = NULL;
		if (positional && value->kind == VALUE_LIST && value->taints &&
		    !e->does->returns_status_last)
			item = value_absorb(
				e->arena, value->members[i].value,
				value_with_taints(e->arena, &value_unknown, value->taints));
		else if (positional)
			item = value->members[i].value;
		else if (target->kids[i]->kind == FORM_SPREAD ||
			 (e->does->returns_status_last && (i == 0 || i + 1 < target->count)))
			item = value;
		else if (e->does->returns_status_last && is_surely_found(value, at))
			item = value_of_number(e->arena, VALUE_BOOL, true);
		else if (e->does->returns_status_last)
			/* The last result of a library's call is its error, or whether it found
			 * the key. */
			item = value_copy(e->arena,
					  &(struct value){.when_true = value->when_true,
							  .when_false = value->when_false});
		else
			item = read_index(e, value, value_of_number(e->arena, VALUE_NUMBER, i), at);
		assign(e, target->kids[i], item, at);
	}
}

void assign(struct engine *e, const struct form *target, const struct value *value,
	    const struct form *at)
{
	aliases_forget(e, target);
	switch (target->kind) {
	case FORM_NAME:
		check_named_sink(e, target->name, value, at);
		value = with_step(e, with_name(e, value, target->name), STEP_ASSIGN, at,
				  target->name);
		if (at->kind != FORM_ASSIGN || at->flags & FORM_DECLARES)
			scope_set(e, e->frame->scope, target->name, value)->constant =
				at->flags & FORM_CONSTANT;
		else
			set_variable(e, target->name, value, true);
		break;
	case FORM_FIELD:
	case FORM_INDEX:
		assign_member(e, target, value, at);
		break;
	case FORM_LIST:
		assign_items(e, target, value, at);
		break;
	case FORM_MAP:
		for (uint32_t i = 1; i < target->count; i++) {
			const struct form *entry = target->kids[i];
			bool pair = entry->kind == FORM_PAIR;
			assign(e, pair ? entry->kids[1] : entry,
			       pair ? read_index(e, value, eval(e, entry->kids[0]), entry) : value,
			       at);
		}
		break;
	case FORM_CAST:
		assign(e, form_value(target), value_as_type(e, value, form_type(target)), at);
		break;
	case FORM_SPREAD:
	case FORM_UNKNOWN:
	case FORM_MIX:
		for (uint32_t i = 0; i < target->count; i++)
			assign(e, target->kids[i], value, at);
		break;
	default:
		break;
	}
}

/* Whether a pointer or a closure may change the variable, at a time that is not seen. */
static bool may_change_unseen(struct engine *e, const struct form *form, const char *name,
			      bool in_closure)
{
	const struct form *changed = form->flags & FORM_BY_REFERENCE           ? form
				     : in_closure && form->kind == FORM_ASSIGN ? form_target(form)
									       : form_none();
	if (--e->fuel <= 0 || (changed->kind == FORM_NAME && changed->name == name))
		return true;
	for (uint32_t i = 0; changed->kind == FORM_LIST && i < changed->count; i++)
		if (changed->kids[i]->name == name)
			return true;
	form_each (kid, form)
		if (may_change_unseen(e, kid, name, in_closure || form->kind == FORM_FUNCTION))
			return true;
	return false;
}

/* In a function, `var names []string` starts empty, and `var found bool` false. */
static const struct value *assigned_value(struct engine *e, const struct form *form)
{
	const struct form *type = form_annotation(form);
	bool starts_zero = form_value(form)->kind == FORM_NONE && type->kind != FORM_NONE &&
			   e->frame->scope->kind >= SCOPE_FUNCTION && e->does->has_struct_literals;
	if (starts_zero && type->name == NAME("bool") && form_target(form)->kind == FORM_NAME &&
	    !may_change_unseen(e, form_body(e->frame->function ?: form_none()),
			       form_target(form)->name, false))
		return value_of_number(e->arena, VALUE_BOOL, false);
	const char *written = starts_zero ? current_file(e)->code + type->start : "";
	if (!text_starts_with(written, "[]string") && !text_starts_with(written, "[]any") &&
	    !text_starts_with(written, "[]interface"))
		return with_declared_items(
			e, value_as_type(e, eval(e, form_value(form)), form_type(form)), form);
	struct value *empty = value_of_kind(e->arena, VALUE_LIST);
	empty->flags = VALUE_EXACT;
	return empty;
}

const struct value *eval_assign(struct engine *e, const struct form *form)
{
	const struct form *target = with_implied_receiver(e, form->kids[0]);
	const struct value *value = known_if_error(e, form_value(form), assigned_value(e, form));
	struct scope *scope = e->frame->scope;
	/* `*pointer = value` changes what the pointer's other names see. */
	if (target->kind == FORM_NAME && !(form->flags & FORM_DECLARES) &&
	    form->start < target->start && current_file(e)->code[form->start] == '*' &&
	    (value->flags | eval_quietly(e, target)->flags) & VALUE_TAINTED) {
		store_back(e, target, with_step(e, value, STEP_ASSIGN, form, target->name));
		return value;
	}
	bool is_in_place =
		e->does->references_share_assignments
			? !(form_value(form)->flags & FORM_BY_REFERENCE) && is_reference(e, target)
			: e->does->adds_in_place && form->flags & FORM_COMPOUND &&
				  value->kind == VALUE_LIST && value->flags & VALUE_TAINTED;
	if (target->kind == FORM_NAME && is_in_place) {
		store_back(e, target, with_step(e, value, STEP_ASSIGN, form, target->name));
		return value;
	}
	if (target->kind == FORM_NAME && target->name == NAME("*")) {
		vec_push(&scope->module->starred, value);
		return value;
	}
	if (value->kind == VALUE_FUNCTION && form->kids[1]->kind == FORM_FUNCTION &&
	    value->closure->form) {
		if (!form->kids[1]->name &&
		    (target->kind == FORM_NAME || target->kind == FORM_FIELD))
			value->closure->symbol =
				*scope->symbol ? name_of(arena_format(e->arena, "%s.%s",
								      scope->symbol, target->name))
					       : target->name;
		value->closure->exported |= form->flags & FORM_PUBLIC;
	}
	/* In a typed language a variable keeps its declared type. */
	const struct slot *old = target->kind == FORM_NAME && !(form->flags & FORM_DECLARES) &&
						 e->does->variables_keep_their_type
					 ? scope_find(e, scope, target->name)
					 : NULL;
	if (old && old->value->path && path_root(old->value->path)->name != NAME("?") &&
	    !(value->flags & VALUE_TYPED) && !value->class && !(old->value->flags & VALUE_TYPED)) {
		struct value *typed = value_copy(e->arena, value);
		typed->path = old->value->path;
		value = typed;
	}
	if (target->kind == FORM_NAME && scope->kind <= SCOPE_CLASS)
		library_assign(e, path_child(NULL, target->name),
			       &(struct operand){value, form->kids[1], NULL}, form);
	flaw_set ensures = scope->kind == SCOPE_CLASS ? declared_constraints(e, scope, form) : 0;
	if (ensures) {
		struct value *field = value_copy(e->arena, value);
		field->ensures = ensures;
		value = field;
	}
	if (form_value(form)->flags & FORM_BY_REFERENCE) {
		struct value *pointer = value_copy(e->arena, value);
		pointer->by_reference = true;
		value = pointer;
	}
	if ((form->flags & (FORM_DECLARES | FORM_HOISTED)) == FORM_DECLARES)
		shadows_note(e, target);
	assign(e, target, value, form);
	struct slot *slot = target->kind == FORM_NAME ? scope_find(e, scope, target->name) : NULL;
	if (slot)
		slot->given = form_value(form);
	aliases_note(e, target, form_value(form), value);
	return value;
}

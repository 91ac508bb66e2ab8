/* Evaluates forms; literals, collections and types are here, and the rest is handed on. */
#include <ctype.h>

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/probe.h"
#include "agents/flow/sink.h"
#include "agents/flow/template.h"
#include "base/text.h"

#define MAX_DEPTH 2500
#define LOW_ARENA_BYTES (96 * MIB)
#define MAX_ARENA_BYTES (256 * MIB)

static size_t recent_place(const void *key)
{
	return (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_VALUE_BITS));
}

const struct value *value_of_path(struct engine *e, const struct path *path, struct link *unread)
{
	const struct value **recent = &e->recent_paths[recent_place(path)];
	if (*recent && (*recent)->path == path && (*recent)->unread == unread)
		return *recent;
	struct value *value = value_of_kind(e->arena, VALUE_UNKNOWN);
	*recent = value;
	value->path = path;
	value->unread = unread;
	value->flags = rules_is_carrier(e->rules, path) ? VALUE_CARRIER : 0;
	return value;
}

static bool is_plain(struct engine *e, const struct path *path)
{
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++)
		if ((*rule)->kind == RULE_PLAIN)
			return true;
	return false;
}

/* An enumeration is plain through its base. Naming a class must not run its body. */
static bool has_plain_base(struct engine *e, const struct class *class)
{
	const struct form *bases = class && class->form ? class->form->kids[0] : NULL;
	for (uint32_t i = 0; bases && i < bases->count; i++) {
		const struct path *base = eval_in(e, class->scope, bases->kids[i])->path;
		if (base && is_plain(e, base))
			return true;
	}
	return false;
}

/* A type names no value, so reading it is neither a source nor an unsafe use. */
static const struct value *eval_type(struct engine *e, const struct form *type)
{
	if (type->kind == FORM_FIELD)
		return read_member(e, eval_type(e, type->kids[0]), type->name, type, true);
	if (type->kind != FORM_NAME)
		return &value_unknown;
	const struct path *bare = path_child(NULL, type->name);
	return is_plain(e, bare) ? value_of_path(e, bare, NULL) : read_name(e, type, true);
}

const struct value *value_as_type(struct engine *e, const struct value *value,
				  const struct form *type)
{
	if (type->kind == FORM_NONE || value->kind >= VALUE_FUNCTION || type->name == NAME("var") ||
	    type->name == NAME("any") || type->name == NAME("Object"))
		return value;
	const struct value *named = eval_type(e, type);
	if (is_plain(e, named->path) || has_plain_base(e, named->class)) {
		struct value *plain = value_with_taints(
			e->arena, value,
			taints_mark(e->arena, value->taints, e->rules->data_flaws, 0, 0));
		plain->flags |= VALUE_PLAIN;
		plain->model = named->class ? named : plain->model;
		return plain;
	}
	/* A response stays one when it is passed as a `Writer`. */
	bool is_interface = e->does->implements_implicitly && named->path &&
			    named->kind != VALUE_CLASS &&
			    text_ends_with(named->path->name, "Writer");
	bool says_less = value->flags & VALUE_CARRIER &&
			 (is_interface ? value->path && text_ends_with(value->path->name, "Writer")
				       : !(named->flags & VALUE_CARRIER) &&
						 !e->does->enforces_declared_types);
	if (value->flags & VALUE_TYPED || value->class || says_less || !named->path)
		return value;
	struct value *typed = value_copy(e->arena, value);
	typed->path = named->path;
	typed->flags = (uint8_t)((typed->flags & ~VALUE_CARRIER) | (named->flags & VALUE_CARRIER));
	typed->unread = value->unread ? value->unread : named->unread;
	if (named->unread && !typed->unread->resolved && typed->unread != named->unread)
		typed->unread->hides_another = true;
	if (named->kind == VALUE_UNKNOWN && named->count && !value->count &&
	    !(value->flags & VALUE_TAINTED) && e->does->has_default_exports) {
		typed->members = named->members;
		typed->count = named->count;
		typed->weight = named->weight;
	}
	/* A named text, list or function stays what it is. */
	if (named->kind == VALUE_CLASS && !named->class->form) {
		typed->class = named->class;
	} else if (named->kind == VALUE_CLASS && value->kind != VALUE_LIST &&
		   value->kind != VALUE_TEXT) {
		typed->class = named->class;
		typed->kind = VALUE_OBJECT;
		typed->flags &= (uint8_t)~VALUE_EXACT;
		typed->truth = 0;
	}
	return typed;
}

static const struct value *eval_literal(struct engine *e, const struct form *form)
{
	const struct value **recent =
		form->kind == FORM_TEXT && !(form->flags & (FORM_LOOPS | FORM_INEXACT))
			? &e->recent_texts[recent_place(form->name)]
			: NULL;
	if (recent && *recent && (*recent)->text == form->name)
		return *recent;
	struct value *value = NULL;
	if (form->kind == FORM_TEXT || form->kind == FORM_REGEX) {
		value = value_of_text(e->arena, form->name);
		value->kind = form->kind == FORM_TEXT ? VALUE_TEXT : VALUE_REGEX;
		value->flags |= form->flags & FORM_LOOPS ? VALUE_GLOBAL : 0;
		if (form->kind == FORM_REGEX && form->flags & FORM_BY_LINE)
			value->text = arena_format(e->arena, "(?m)%s", form->name);
		if (form->kind == FORM_REGEX && current_file(e) == e->file)
			library_assign(e, path_child(NULL, NAME("<regex>")),
				       &(struct operand){.value = value}, form);
	} else {
		enum value_kind kind = form->kind == FORM_NUMBER ? VALUE_NUMBER
				       : form->kind == FORM_BOOL ? VALUE_BOOL
								 : VALUE_NULL;
		value = value_of_number(e->arena, kind, form->number);
	}
	if (e->does->zero_is_true && value->kind < VALUE_BOOL)
		value->truth = 1;
	if (recent)
		*recent = value;
	return form->flags & FORM_INEXACT ? value_loosen(e->arena, value) : value;
}

static const struct value *eval_list(struct engine *e, const struct form *form)
{
	struct value *empty = value_of_kind(e->arena, VALUE_LIST);
	empty->flags = VALUE_EXACT;
	const struct value *list = empty;
	for (uint32_t i = 0; i < form->count; i++) {
		const struct value *item = eval(e, form->kids[i]);
		if (form->kids[i]->kind != FORM_SPREAD)
			list = value_append(e->arena, list, item);
		else if (item->kind != VALUE_LIST || !(item->flags & VALUE_EXACT))
			list = value_loosen(e->arena,
					    value_append(e->arena, list,
							 form->kids[i]->kids[0]->kind == FORM_EACH
								 ? item
								 : value_element(e->arena, item)));
		else
			for (size_t j = 0; j < item->count; j++)
				list = value_append(e->arena, list, item->members[j].value);
	}
	return list;
}

/* `Pair{a, b}`, whose type is aside. It stays a list unless that is a struct of the repository. */
static const struct value *eval_struct(struct engine *e, const struct form *form)
{
	const struct value *list = eval_list(e, form), *type = eval_type(e, form->aside);
	if (type->kind != VALUE_CLASS || !type->class->form) {
		if (list->flags & VALUE_TAINTED)
			want_files(e, type->unread, value_all_taints(e->arena, list), form);
		return list;
	}
	const struct value *made = value_as_type(e, &value_unknown, form->aside);
	bool embeds = form_bases(type->class->form)->count;
	for (size_t i = 0; i < list->count; i++) {
		const char *field = embeds ? NULL : class_field_at(type->class, i);
		made = field ? value_with_member(e->arena, made, field, list->members[i].value)
			     : value_absorb(e->arena, made, list->members[i].value);
	}
	return made;
}

/* The grammar takes `decode[T](r)` for a conversion. */
static const struct value *eval_cast(struct engine *e, const struct form *form)
{
	const struct form *type = form_type(form);
	if (!e->does->has_struct_literals || type->kind == FORM_NONE ||
	    type->start != form->start ||
	    !memchr(current_file(e)->code + type->start, '[',
		    form_value(form)->start - type->start))
		return value_as_type(e, eval(e, form_value(form)), type);
	struct form *call = arena_alloc(e->arena, sizeof(*call));
	*call = *form;
	call->kind = FORM_CALL;
	return eval_call(e, call);
}

const struct value *spread_into(struct engine *e, const struct value *map,
				const struct value *other)
{
	for (size_t i = 0; other->kind != VALUE_LIST && i < other->count; i++)
		map = value_with_member(e->arena, map, other->members[i].key,
					other->members[i].value);
	/* As an index of modules does: what it lacks may be in one that is not read yet. */
	if (other->kind == VALUE_MODULE && other->unread && other->unread->count && !map->unread &&
	    !linked_module(e, other->unread, 0)) {
		struct value *open = value_copy(e->arena, map);
		open->unread = other->unread;
		map = open;
	}
	const struct taints *rest =
		other->kind == VALUE_LIST ? value_all_taints(e->arena, other) : other->taints;
	return rest ? value_with_taints(e->arena, map, taints_union(e->arena, map->taints, rest))
		    : map;
}

static const struct value *eval_map(struct engine *e, const struct form *form)
{
	struct value *empty = value_of_kind(e->arena, VALUE_OBJECT);
	empty->flags = VALUE_EXACT;
	const struct value *map = value_as_type(e, empty, form->kids[0]);
	for (uint32_t i = 1; i < form->count; i++) {
		const struct form *entry = form->kids[i];
		if (entry->kind != FORM_PAIR) {
			map = spread_into(e, map, eval(e, entry));
			continue;
		}
		const struct value *key = eval(e, entry->kids[0]), *value = eval(e, entry->kids[1]);
		const char *name = value_key(key);
		if (name) {
			library_assign(e,
				       map->path ? path_child(map->path, name) : path_unowned(name),
				       &(struct operand){value, entry->kids[1], NULL}, entry);
			check_named_key(e, name, value, entry);
			map = value_with_member(e->arena, map, name, value);
		} else {
			/* A library's constant, such as `CURLOPT_URL`, names its option. */
			if (value->taints && key->path && !key->taints)
				library_assign(e, path_unowned(key->path->name),
					       &(struct operand){value, entry->kids[1], NULL},
					       entry);
			map = value_absorb(e->arena, value_absorb(e->arena, map, value), key);
		}
	}
	return map;
}

static const struct value *eval_concat(struct engine *e, const struct form *form)
{
	auto_vec VEC(const struct value *) parts = {0};
	for (uint32_t i = 0; i < form->count; i++)
		vec_push(&parts, eval(e, form->kids[i]));
	return value_concat(e, parts.items, parts.len, form);
}

static const struct value *eval_mix(struct engine *e, const struct form *form)
{
	const struct value *mix = &value_unknown;
	for (uint32_t i = 0; i < form->count; i++)
		mix = value_absorb(e->arena, mix, eval(e, form->kids[i]));
	return mix;
}

static const struct value *eval_field(struct engine *e, const struct form *form)
{
	const struct value *owner = eval(e, form_object(form));
	return call_getter(e, owner, form) ?: read_member(e, owner, form->name, form, false);
}

static const struct value *eval_name(struct engine *e, const struct form *form)
{
	const struct form *meant = with_implied_receiver(e, form);
	return meant != form ? eval_field(e, meant)
			     : call_getter(e, NULL, form) ?: read_name(e, form, false);
}

static const struct value *eval_index(struct engine *e, const struct form *form)
{
	if (form->aside && form->aside->count && e->does->annotating_type &&
	    form_object(form)->kind >= FORM_NAME &&
	    text_equal(form_object(form)->name, e->does->annotating_type))
		return eval_annotated(e, form);
	const struct value *owner = eval(e, form->kids[0]);
	const struct form *bounds =
		form_key(form)->kind == FORM_NONE ? form_key(form)->aside : NULL;
	const struct value *slice = bounds ? read_slice(e, owner, bounds) : NULL;
	return slice ? slice : read_index(e, owner, eval(e, form->kids[1]), form);
}

/* A slice of another language than Python is a mix of one value, with its bounds aside. */
static const struct value *eval_slice(struct engine *e, const struct form *form)
{
	const struct value *whole = eval(e, form->kids[0]);
	return read_slice(e, whole, form->aside) ?: value_absorb(e->arena, &value_unknown, whole);
}

static const struct value *eval_delete(struct engine *e, const struct form *form)
{
	const struct value *value = eval_mix(e, form);
	form_each (target, form)
		delete_item(e, target);
	return value;
}

/* A named function or class that is written as an expression still calls itself by its name. */
static const struct value *eval_definition(struct engine *e, const struct form *form)
{
	struct scope *scope = e->frame->scope;
	const struct value *value =
		(form->kind == FORM_CLASS ? class_new : closure_new)(e, form, scope);
	if (form->name && !(form->flags & FORM_LAMBDA) && !scope_find(e, scope, form->name))
		scope_set(e, scope, form->name, value);
	return value;
}

/* What checks have shown is folded into a value as it is read. */
static const struct value *checked(struct engine *e, const struct value *value)
{
	e->fuel -= current(e)->facts && value->flags & VALUE_TAINTED ? value->weight : 0;
	return value_apply_facts(e->arena, value, current(e)->facts);
}

static const struct value *eval_by_kind(struct engine *e, const struct form *form)
{
	switch (form->kind) {
	case FORM_NONE:
		if (form->aside && form->aside->kind == FORM_ASSIGN && e->does->has_default_exports)
			declare_shape(e, form->aside);
		return &value_unknown;
	case FORM_BLOCK:
		return form->flags & FORM_MEMBERS && e->does->variables_keep_their_type
			       ? eval_anonymous_object(e, form)
			       : eval_control(e, form);
	case FORM_PARAMETER:
		return &value_unknown;
	case FORM_TEXT:
	case FORM_REGEX:
	case FORM_NUMBER:
	case FORM_BOOL:
	case FORM_NULL:
		return eval_literal(e, form);
	case FORM_NAME:
		return checked(e, eval_name(e, form));
	case FORM_IMPORT:
		return eval_import(e, form);
	case FORM_FIELD:
		return checked(e, eval_field(e, form));
	case FORM_INDEX:
		return checked(e, eval_index(e, form));
	case FORM_CALL:
		return checked(e, eval_call(e, form));
	case FORM_SPREAD:
	case FORM_LABEL:
		return eval(e, form->kids[0]);
	case FORM_CONCAT:
		return eval_concat(e, form);
	case FORM_BINARY:
		return eval_binary(e, form);
	case FORM_NOT:
		return value_not(e, eval_tested(e, form->kids[0]));
	case FORM_LIST:
		return form->aside && e->does->has_struct_literals ? eval_struct(e, form)
								   : eval_list(e, form);
	case FORM_MAP:
		return eval_map(e, form);
	case FORM_CAST:
		return eval_cast(e, form);
	case FORM_UNKNOWN:
		return form->count == 1 ? eval(e, form->kids[0]) : eval_mix(e, form);
	case FORM_MATCH:
		assign(e, form_target(form), eval(e, form_value(form)), form);
		return &value_unknown;
	case FORM_PAIR:
		return eval_mix(e, form);
	case FORM_MIX:
		if (form->flags & FORM_MODULE)
			return eval_namespace(e, form);
		return form->count == 1 && form->aside ? eval_slice(e, form) : eval_mix(e, form);
	case FORM_DELETE:
		return eval_delete(e, form);
	case FORM_ASSIGN:
		return is_output(form) ? eval_output(e, form) : eval_assign(e, form);
	case FORM_FUNCTION:
	case FORM_CLASS:
		return eval_definition(e, form);
	default:
		return eval_control(e, form);
	}
}

const struct value *eval(struct engine *e, const struct form *form)
{
	if (--e->fuel < 0 || e->depth >= MAX_DEPTH || e->arena->total > MAX_ARENA_BYTES) {
		e->outcome.exhausted = true;
		return &value_unknown;
	}
	if (e->arena->total > LOW_ARENA_BYTES)
		e->low_fuel = INT64_MAX;
	e->depth++;
	const struct value *value = eval_by_kind(e, form);
	e->depth--;
	if (e->is_probe && (form->kind == FORM_NAME || form->kind == FORM_FIELD))
		probe_read(e, value, form);
	return value;
}

const struct value *eval_in(struct engine *e, struct scope *scope, const struct form *form)
{
	struct frame *caller = e->frame,
		     frame = {.scope = scope, .calls = caller ? caller->calls : 0, .entry = true};
	bool live = scope->state.live;
	scope->state.live = true;
	e->frame = &frame;
	const struct value *value = eval(e, form);
	e->frame = caller;
	scope->state.live = live;
	vec_release(&frame.exit.slots);
	return value;
}

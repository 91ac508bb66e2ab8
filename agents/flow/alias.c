/* Two names for one object. A change that is stored under one is stored under the other too. */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/job/words.h"

#define MAX_ALIASES 24
#define MAX_PLACE_DEPTH 8

struct alias {
	const struct alias *next;
	const struct form *places[2];
	bool certain; /* holds on every way here */
	unsigned length;
};

/* NULL for an element whose key is not a constant. */
static const char *key_of(const struct form *place)
{
	const struct form *key = form_key(place);
	if (place->kind == FORM_FIELD || key->kind == FORM_TEXT)
		return place->kind == FORM_FIELD ? place->name : key->name;
	return key->kind == FORM_NAME ? key->name : NULL;
}

static bool is_part(const struct form *form)
{
	return form->kind == FORM_FIELD || form->kind == FORM_INDEX;
}

bool is_place(const struct form *form)
{
	for (unsigned depth = 0; depth < MAX_PLACE_DEPTH && is_part(form); depth++)
		form = form_object(form);
	return form->kind == FORM_NAME;
}

static bool same_place(const struct form *a, const struct form *b)
{
	if (!is_part(a) || !is_part(b))
		return a->kind == FORM_NAME && b->kind == FORM_NAME && a->name == b->name;
	bool numbered = form_key(a)->kind == FORM_NUMBER && form_key(b)->kind == FORM_NUMBER;
	return (numbered ? form_key(a)->number == form_key(b)->number
			 : key_of(a) && key_of(a) == key_of(b)) &&
	       same_place(form_object(a), form_object(b));
}

static bool lies_within(const struct form *place, const struct form *whole)
{
	return same_place(place, whole) ||
	       (is_part(place) && lies_within(form_object(place), whole));
}

static const struct alias *with_alias(struct engine *e, const struct alias *list,
				      struct alias alias)
{
	if (list && list->length == MAX_ALIASES)
		return list;
	struct alias *added = arena_alloc(e->arena, sizeof(*added));
	*added = alias;
	added->next = list;
	added->length = list ? list->length + 1 : 1;
	return added;
}

void aliases_forget(struct engine *e, const struct form *place)
{
	const struct alias *kept = NULL, *all = current(e)->aliases;
	bool any = false;
	for (const struct alias *at = all; at; at = at->next)
		any |= lies_within(at->places[0], place) || lies_within(at->places[1], place);
	for (const struct alias *at = all; any && at; at = at->next)
		if (!lies_within(at->places[0], place) && !lies_within(at->places[1], place))
			kept = with_alias(e, kept, *at);
	current(e)->aliases = any ? kept : all;
}

bool is_reference(struct engine *e, const struct form *place)
{
	for (const struct alias *at = current(e)->aliases; at; at = at->next)
		if (at->places[1]->flags & FORM_BY_REFERENCE &&
		    (same_place(at->places[0], place) || same_place(at->places[1], place)))
			return true;
	return false;
}

static bool is_shared(struct engine *e, const struct form *form, const struct value *value)
{
	if (value->flags & VALUE_PLAIN || value->kind >= VALUE_FUNCTION ||
	    (value->kind >= VALUE_REGEX && value->kind <= VALUE_NULL))
		return false;
	if (form->flags & FORM_BY_REFERENCE || value->by_reference)
		return true;
	if (value->kind == VALUE_TEXT && !value->path && !e->does->shift_appends)
		return false;
	return !(value->class || value->flags & VALUE_TYPED ? e->does->copies_structs
							    : e->does->copies_collections);
}

/* The form `owner[key]`. */
static const struct form *element_of(struct engine *e, const struct form *owner,
				     const struct form *key)
{
	struct form *forms = arena_alloc(e->arena, 2 * sizeof(*forms));
	forms[1] = *key;
	forms[0] = (struct form){.kind = FORM_INDEX,
				 .count = 2,
				 .line = owner->line,
				 .end_line = owner->end_line,
				 .kids = arena_alloc(e->arena, 2 * sizeof(void *))};
	forms[0].kids[0] = (struct form *)owner;
	forms[0].kids[1] = &forms[1];
	return forms;
}

static bool is_collection(struct engine *e, const struct form *name)
{
	const struct slot *slot =
		name->kind == FORM_NAME ? scope_find(e, e->frame->scope, name->name) : NULL;
	return slot && (slot->value->kind == VALUE_LIST || slot->value->kind == VALUE_OBJECT);
}

static void note_pair(struct engine *e, const struct form *target, const struct form *source,
		      const struct value *value, bool certain)
{
	if (is_place(source) && is_shared(e, source, value) && !lies_within(source, target) &&
	    !lies_within(target, source))
		current(e)->aliases =
			with_alias(e, current(e)->aliases,
				   (struct alias){.places = {target, source}, .certain = certain});
}

static const struct form *member_of(struct engine *e, const struct form *owner, const char *name)
{
	return element_of(e, owner, &(struct form){.kind = FORM_TEXT, .name = name});
}

/* The argument of the call that the callee knows by a name, if that is an object with one. */
static const struct form *argument_named(struct engine *e, const struct form *call,
					 const struct form *function, const struct form *name)
{
	uint32_t position = 1;
	form_each_item (parameter, form_parameters(function)) {
		if (parameter->flags & FORM_SELF)
			continue;
		const struct form *given = position < call->count ? call->kids[position++] : NULL;
		if (given && name->kind == FORM_NAME && form_target(parameter)->name == name->name)
			return is_collection(e, given) ? given : NULL;
	}
	return NULL;
}

/* A function may return an argument, and a constructor may keep one in a field. */
static void note_call(struct engine *e, const struct form *target, const struct form *call,
		      const struct value *made)
{
	bool is_given_object = false;
	form_each_item (argument, call)
		is_given_object |= argument->kind == FORM_NAME && is_collection(e, argument);
	if (!is_given_object || form_callee(call)->kind != FORM_NAME)
		return;
	const struct value *callee = find_variable(e, form_callee(call)->name, true);
	bool constructs = made->class && (call->flags & FORM_NEW || (callee && callee->class));
	if (constructs)
		callee = class_member(e, made->class, constructor_name(e->does), -1);
	const struct form *function = callee && callee->closure ? callee->closure->form : NULL;
	form_each_item (statement, form_body(function ?: form_none())) {
		const struct form *field = form_target(statement);
		bool keeps = constructs && field->kind == FORM_FIELD;
		const struct form *given =
			keeps || statement->kind == FORM_RETURN
				? argument_named(e, call, function, form_value(statement))
				: NULL;
		if (given)
			note_pair(e, keeps ? member_of(e, target, field->name) : target, given,
				  eval_quietly(e, given), false);
	}
}

/* As in `const {file} = job`. */
static void note_parts(struct engine *e, const struct form *pattern, const struct form *source,
		       const struct value *value)
{
	form_each_item (entry, pattern) {
		const struct value *part = form_key(entry)->kind == FORM_TEXT
						   ? value_member(value, form_key(entry)->name)
						   : NULL;
		if (part && part->kind >= VALUE_LIST && form_value(entry)->kind == FORM_NAME)
			note_pair(e, form_value(entry), member_of(e, source, form_key(entry)->name),
				  part, true);
	}
}

/* As in `a, b = b, a`. */
static bool is_among(const struct form *place, const struct form *list)
{
	form_each_item (item, list)
		if (lies_within(place, item))
			return true;
	return false;
}

bool gets_or_puts(const struct form *form)
{
	return form->kind == FORM_CALL && form->count > 1 &&
	       form_callee(form)->kind == FORM_FIELD && is_place(form_callee(form)) &&
	       words_contain("setdefault computeIfAbsent getOrPut", form_callee(form)->name);
}

void aliases_note_item(struct engine *e, const struct operand *list, const struct operand *item)
{
	if (list->form && is_place(list->form) && list->value->flags & VALUE_EXACT && item->form &&
	    item->value->kind >= VALUE_LIST)
		note_pair(e,
			  element_of(e, list->form,
				     &(struct form){.kind = FORM_NUMBER,
						    .number = list->value->count}),
			  item->form, item->value, true);
}

void aliases_note(struct engine *e, const struct form *target, const struct form *source,
		  const struct value *value)
{
	source = source->kind == FORM_ASSIGN ? form_target(source) : source;
	if (target->kind == FORM_MAP && is_place(source))
		note_parts(e, target, source, value);
	bool are_tuples = target->kind == FORM_LIST && source->kind == FORM_LIST &&
			  target->count == source->count && value->count == source->count;
	for (uint32_t i = 0; are_tuples && i < target->count; i++)
		if (value->members[i].value->kind >= VALUE_LIST && is_place(target->kids[i]) &&
		    !is_among(source->kids[i], target))
			note_pair(e, target->kids[i], source->kids[i], value->members[i].value,
				  true);
	if (!is_place(target))
		return;
	note_pair(e, target, source, value, true);
	if (gets_or_puts(source))
		note_pair(e, target,
			  element_of(e, form_object(form_callee(source)), source->kids[1]), value,
			  false);
	if (source->kind == FORM_CALL)
		note_call(e, target, source, value);
	bool chooses = source->kind == FORM_IF && is_collection(e, form_then(source)) &&
		       is_collection(e, form_else(source));
	for (uint32_t i = 1; chooses && i < source->count; i++)
		note_pair(e, target, source->kids[i], value, false);
	bool list = source->kind == FORM_LIST && value->count == source->count;
	for (uint32_t i = !list; (list || source->kind == FORM_MAP) && i < source->count; i++) {
		const struct form *key = form_key(source->kids[i]),
				  *held = list ? source->kids[i] : form_value(source->kids[i]);
		const struct value *member = list ? value->members[i].value
					     : key->kind == FORM_TEXT
						     ? value_member(value, key->name)
						     : NULL;
		if (member && member->kind >= VALUE_LIST && is_place(held))
			aliases_note(
				e,
				element_of(e, target,
					   list ? &(struct form){.kind = FORM_NUMBER, .number = i}
						: key),
				held, member);
	}
}

void aliases_store_element(struct engine *e, const struct form *each, const struct value *element)
{
	const struct form *target = form_target(each), *collection = form_collection(each);
	const struct slot *slot =
		target->kind == FORM_NAME ? scope_find(e, e->frame->scope, target->name) : NULL;
	if (!slot || slot->rebound || !slot->value->count ||
	    slot->value->members == element->members || element->flags & VALUE_TAINTED ||
	    !(slot->value->flags & VALUE_TAINTED) || !is_place(collection) ||
	    !is_shared(e, target, slot->value))
		return;
	const struct value *changed = slot->value, *list = eval_quietly(e, collection);
	const struct value *items = value_of_kind(e->arena, VALUE_LIST);
	for (size_t i = 0; i < MAX_OF(list->count, 1); i++)
		items = value_append(e->arena, items, changed);
	if (list->kind == VALUE_LIST)
		store_back(e, collection, value_join(e->arena, list, items));
}

static const struct alias *find_alias(const struct alias *list, const struct alias *wanted)
{
	while (list &&
	       (list->places[0] != wanted->places[0] || list->places[1] != wanted->places[1]))
		list = list->next;
	return list;
}

const struct alias *aliases_join(struct engine *e, const struct alias *a, const struct alias *b)
{
	const struct alias *joined = NULL;
	for (const struct alias *at = a; a != b && at; at = at->next) {
		const struct alias *other = find_alias(b, at);
		joined = with_alias(
			e, joined,
			(struct alias){.places = {at->places[0], at->places[1]},
				       .certain = at->certain && other && other->certain});
	}
	for (const struct alias *at = b; a != b && at; at = at->next)
		if (!find_alias(a, at))
			joined = with_alias(
				e, joined,
				(struct alias){.places = {at->places[0], at->places[1]}});
	return a == b ? a : joined;
}

void aliases_store(struct engine *e, const struct form *place, const struct value *value)
{
	const struct alias *all = current(e)->aliases;
	for (const struct alias *at = all; at && --e->fuel > 0; at = at->next) {
		bool first = same_place(at->places[0], place);
		if (!first && !same_place(at->places[1], place))
			continue;
		const struct form *other = at->places[first];
		/* The change must not come back. */
		aliases_forget(e, place);
		const struct value *old = eval_quietly(e, other);
		struct value *changed = value_copy(
			e->arena, at->certain ? value : value_join(e->arena, old, value));
		changed->path = old->path;
		if ((old->flags | value->flags) & VALUE_TAINTED || old->flags & VALUE_EXACT)
			store_back(e, other, changed);
	}
	current(e)->aliases = all;
}

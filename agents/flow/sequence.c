/* Keeps track of which item is where in a list that is cut or rearranged. */
#include "agents/flow/assign.h"
#include "agents/flow/eval.h"
#include "agents/flow/operation.h"

/* The position that the number stands for in the list, from 0 to its length; -1 if unknown. */
static int64_t position_in(const struct value *list, const struct value *number)
{
	if (list->kind != VALUE_LIST || number->kind != VALUE_NUMBER ||
	    !(list->flags & number->flags & VALUE_EXACT))
		return -1;
	int64_t position = number->number + (number->number < 0 ? list->count : 0);
	return position <= list->count ? position : -1;
}

/* Languages count other characters differently, and the form keeps escapes as they were written. */
static size_t countable_bytes(const char *text)
{
	size_t len = 0;
	while (text[len] && text[len] != '\\' && text[len] != TEXT_HOLE && !(text[len] & 0x80))
		len++;
	return len;
}

/* Whether it is constant text and then input, however it was reached. */
static bool starts_with_constant(const struct value *text)
{
	taints_each (taint, text->taints)
		if (!(taint->place & PLACE_TAIL))
			return false;
	return text->kind == VALUE_TEXT && text->text && text->taints;
}

struct span {
	int64_t from, to;
};

/* False unless each bound is a known number, and there is no step. */
static bool read_bounds(struct engine *e, const struct form *bounds, struct span *span)
{
	const char *code = current_file(e)->code;
	uint32_t colon = 0;
	form_each (bound, bounds) {
		if (bound->kind == FORM_NONE)
			continue;
		bool is_lower = code[bound->start - 1] == '[';
		if (!is_lower && (code[bound->start - 1] != ':' ||
				  (bound->start - 1 != colon && code[bound->start - 2] != '[')))
			return false;
		const struct value *number = eval_quietly(e, bound);
		if (number->kind != VALUE_NUMBER || !(number->flags & VALUE_EXACT))
			return false;
		*(is_lower ? &span->from : &span->to) = number->number;
		colon = is_lower ? bound->end : 0;
	}
	return bounds->count;
}

static int64_t within(int64_t position, size_t len)
{
	return position < 0 ? MAX_OF(position + (int64_t)len, 0) : MIN_OF(position, (int64_t)len);
}

const struct value *read_slice(struct engine *e, const struct value *whole,
			       const struct form *bounds)
{
	bool is_list = whole->kind == VALUE_LIST && whole->flags & VALUE_EXACT,
	     is_text = whole->kind == VALUE_TEXT && whole->flags & VALUE_EXACT &&
		       !whole->text[countable_bytes(whole->text)];
	struct span span = {0, INT64_MAX};
	if (!(is_list || is_text || starts_with_constant(whole)) || !read_bounds(e, bounds, &span))
		return NULL;
	size_t len = is_list ? whole->count : countable_bytes(whole->text);
	if (!is_list && !is_text && (span.from < 0 || span.to < 0 || span.to > (int64_t)len))
		return NULL;
	int64_t from = within(span.from, len), to = MAX_OF(from, within(span.to, len));
	if (!is_list)
		return value_of_text(e->arena,
				     name_of_bytes(whole->text + from, (size_t)(to - from)));
	struct value *empty = value_of_kind(e->arena, VALUE_LIST);
	empty->flags = VALUE_EXACT;
	const struct value *part = empty;
	for (int64_t i = from; i < to; i++)
		part = value_append(e->arena, part, whole->members[i].value);
	return part;
}

const struct value *operate_split(const struct work *w)
{
	struct arena *arena = w->e->arena;
	const struct value *given = call_operand(w->call, &w->rule->other).value;
	const char *separator = !given ? " " : given->flags & VALUE_EXACT ? given->text : NULL;
	if (!starts_with_constant(w->subject) || !separator || !*separator)
		return NULL;
	struct value *empty = value_of_kind(arena, VALUE_LIST);
	empty->flags = VALUE_EXACT;
	empty->path = w->call->path;
	const struct value *pieces = empty;
	const char *at = w->subject->text, *end = at + countable_bytes(at);
	for (const char *next; (next = strstr(at, separator)) && next < end;
	     at = next + strlen(separator))
		if (given || next > at)
			pieces = value_append(
				arena, pieces,
				value_of_text(arena, name_of_bytes(at, (size_t)(next - at))));
	/* The last piece stands for all that follow it. */
	const struct taints *rest = taints_refine(arena, w->subject->taints, w->call->path->name);
	return pieces->count
		       ? value_append(arena, pieces, value_with_taints(arena, &value_unknown, rest))
		       : NULL;
}

/* Its items, of which no place is known. */
static const struct value *shuffled(struct engine *e, const struct value *list)
{
	return value_append(e->arena, value_of_kind(e->arena, VALUE_LIST),
			    value_element(e->arena, list));
}

void forget_member(struct engine *e, const struct operand *map, const struct value *key)
{
	const char *name = value_key(key);
	if (name && (map->value->kind == VALUE_OBJECT || map->value->kind == VALUE_UNKNOWN) &&
	    (map->value->taints || value_member(map->value, name)))
		store_back(e, map->form,
			   value_with_member(e->arena, map->value, name, &value_unknown));
}

void delete_item(struct engine *e, const struct form *target)
{
	const struct value *list = target->kind == FORM_INDEX && is_place(target)
					   ? eval_quietly(e, form_object(target))
					   : &value_unknown;
	if (list->kind != VALUE_LIST && list->kind != VALUE_OBJECT && !list->taints)
		return;
	const struct value *key = eval_quietly(e, form_key(target));
	if (list->kind != VALUE_LIST) {
		forget_member(e, &(struct operand){list, form_object(target), NULL}, key);
		return;
	}
	int64_t position = position_in(list, key);
	store_back(e, form_object(target),
		   position >= 0 && position < list->count
			   ? value_without_item(e->arena, list, (size_t)position)
			   : shuffled(e, list));
}

const struct value *operate_insert(const struct work *w)
{
	const struct value *list = w->subject;
	int64_t position = w->count == 3 ? position_in(list, w->found[1].value) : -1;
	if (position < 0)
		return NULL;
	struct value *empty = value_of_kind(w->e->arena, VALUE_LIST);
	empty->flags = VALUE_EXACT;
	const struct value *result = empty;
	for (int64_t i = 0; i <= list->count; i++)
		result = value_append(w->e->arena, result,
				      i == position ? w->found[2].value
						    : list->members[i - (i > position)].value);
	return result;
}

const struct value *operate_reorder(const struct work *w)
{
	if (w->subject->kind == VALUE_LIST && w->subject->flags & VALUE_EXACT &&
	    name_has_word(w->call->path->name, "reverse")) {
		struct value *empty = value_of_kind(w->e->arena, VALUE_LIST);
		empty->flags = VALUE_EXACT;
		const struct value *reversed = empty;
		for (size_t i = w->subject->count; i > 0; i--)
			reversed = value_append(w->e->arena, reversed,
						w->subject->members[i - 1].value);
		return reversed;
	}
	return w->subject->kind == VALUE_LIST && w->subject->count > 1 ? shuffled(w->e, w->subject)
								       : NULL;
}

/* Of a list only if it holds input and was written out, since unread code may add to others. */
const struct value *operate_length(const struct work *w)
{
	const struct value *whole = w->subject;
	if (!(whole->flags & VALUE_EXACT))
		return NULL;
	if (whole->kind == VALUE_LIST && whole->flags & VALUE_TAINTED && !whole->path)
		return value_of_number(w->e->arena, VALUE_NUMBER, whole->count);
	if (whole->kind != VALUE_TEXT || !*whole->text || whole->text[countable_bytes(whole->text)])
		return NULL;
	return value_of_number(w->e->arena, VALUE_NUMBER, (int64_t)strlen(whole->text));
}

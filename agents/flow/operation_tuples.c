/* Collections whose items are tuples, so that a key or a count stays apart from its value. */
#include "agents/flow/class.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/operation.h"

static const struct value *list_of_one(struct arena *arena, const struct value *item)
{
	return value_append(arena, value_of_kind(arena, VALUE_LIST), item);
}

static const struct value *pairs_of(const struct work *w, const struct value *first)
{
	struct arena *arena = w->e->arena;
	return list_of_one(arena, value_append(arena, list_of_one(arena, first),
					       value_element(arena, w->subject)));
}

const struct value *any_key(struct engine *e, const struct value *map)
{
	if (map->kind != VALUE_OBJECT || map->class || !map->count)
		return NULL;
	return value_with_taints(e->arena, &value_unknown,
				 taints_refine(e->arena, map->taints, NAME("keys")));
}

const struct value *operate_entries(const struct work *w)
{
	const struct value *key = any_key(w->e, w->subject);
	return key ? pairs_of(w, key) : NULL;
}

const struct value *operate_enumerate(const struct work *w)
{
	return w->subject->flags & VALUE_TAINTED
		       ? pairs_of(w, value_of_kind(w->e->arena, VALUE_NUMBER))
		       : NULL;
}

const struct value *operate_zip(const struct work *w)
{
	struct arena *arena = w->e->arena;
	const struct value *tuple = value_of_kind(arena, VALUE_LIST);
	for (size_t i = 0; i < w->count; i++)
		if (!w->found[i].keyword)
			tuple = value_append(arena, tuple, value_element(arena, w->found[i].value));
	return tuple->count > 1 && tuple->flags & VALUE_TAINTED ? list_of_one(arena, tuple) : NULL;
}

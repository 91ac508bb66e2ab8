/* Sets of taints, and the facts that checks establish about them. */
#include "agents/flow/value.h"
#include "agents/job/words.h"

#define MAX_TAINTS 6
#define MAX_FACTS 48

static struct taints *taints_new(struct arena *arena, const struct taint *items, uint32_t count)
{
	if (!count)
		return NULL;
	struct taints *taints = arena_alloc(arena, sizeof(*taints) + count * sizeof(*items));
	taints->count = count;
	memcpy(taints->items, items, count * sizeof(*items));
	return taints;
}

const struct taints *taints_of(struct arena *arena, struct taint taint)
{
	return taints_new(arena, &taint, 1);
}

/* When a set is full, the most harmless taint gives way. */
static int harmlessness(const struct taint *taint)
{
	return (taint->origin == FROM_PARAMETER) * 100 +
	       (taint->safe ? __builtin_popcountll((uint64_t)taint->safe) +
				      !!(taint->safe & ALL_FRAGMENTS)
			    : 0);
}

static bool covers(const struct taint *a, const struct taint *b)
{
	return a->id == b->id && a->origin == b->origin && a->flags == b->flags &&
	       a->place == b->place && a->safe == b->safe && a->fields == b->fields;
}

static bool is_as_dangerous(const struct taint *a, const struct taint *b)
{
	return a->origin == b->origin && a->safe == b->safe && a->place == b->place;
}

/* The place in a full set that `taint` deserves, or MAX_TAINTS: that of a more harmless one, or
 * else of one that has its like there, if `taint` has none. */
static uint32_t displaced_by(const struct taint *taint, const struct taint *items)
{
	uint32_t weakest = MAX_TAINTS, twin = MAX_TAINTS;
	int most = harmlessness(taint) + 1;
	bool has_like = false;
	for (uint32_t at = 0; at < MAX_TAINTS; at++) {
		bool is_like = is_as_dangerous(&items[at], taint);
		int own = is_like ? 0 : harmlessness(&items[at]);
		has_like |= is_like;
		if (own >= most) {
			most = own;
			weakest = at;
		}
	}
	if (weakest < MAX_TAINTS || has_like || taint->origin == FROM_PARAMETER)
		return weakest;
	for (uint32_t at = 0; at < MAX_TAINTS; at++)
		for (uint32_t other = 0; other < at; other++)
			twin = is_as_dangerous(&items[at], &items[other]) ? at : twin;
	return twin;
}

/* A union that is being made. It is copied only once it differs from the first set. */
struct gathering {
	const struct taints *first, *last;
	const struct taint *items;
	uint32_t count;
	int most_harmless; /* in a full set, or -1 until it is asked */
	struct taint own[MAX_TAINTS];
};

/* A parameter enters a full set only in place of a more harmless one, and there seldom is one. */
static bool is_crowded_out(struct gathering *all, const struct taint *taint)
{
	if (all->count < MAX_TAINTS || taint->origin != FROM_PARAMETER)
		return false;
	if (all->most_harmless < 0)
		for (uint32_t at = 0; at < MAX_TAINTS; at++)
			all->most_harmless =
				MAX_OF(all->most_harmless, harmlessness(&all->items[at]));
	return harmlessness(taint) >= all->most_harmless;
}

static void gather(struct gathering *all, const struct taints *more)
{
	if (!more || more == all->first || more == all->last)
		return;
	all->last = more;
	if (!all->first) {
		all->first = more;
		all->items = more->items;
		all->count = more->count;
		return;
	}
	taints_each (taint, more) {
		if (is_crowded_out(all, taint))
			continue;
		uint32_t at = 0, count = all->count;
		while (at < count && !covers(&all->items[at], taint))
			at++;
		if (at < count)
			continue;
		at = count < MAX_TAINTS ? all->count++ : displaced_by(taint, all->items);
		if (at == MAX_TAINTS)
			continue;
		if (all->items != all->own)
			all->items = memcpy(all->own, all->items, count * sizeof(*taint));
		all->own[at] = *taint;
		all->most_harmless = -1;
	}
}

static void gather_value(struct gathering *all, const struct value *value)
{
	gather(all, value->taints);
	for (size_t i = 0; value->flags & VALUE_TAINTED && i < value->count; i++)
		gather_value(all, value->members[i].value);
}

static void gathering_start(struct gathering *all)
{
	all->first = all->last = NULL;
	all->items = NULL;
	all->count = 0;
	all->most_harmless = -1;
}

static const struct taints *gathered(struct arena *arena, const struct gathering *all)
{
	return all->items == all->own ? taints_new(arena, all->own, all->count) : all->first;
}

const struct taints *taints_union(struct arena *arena, const struct taints *a,
				  const struct taints *b)
{
	if (!a || !b || a == b)
		return a ? a : b;
	struct gathering all;
	gathering_start(&all);
	gather(&all, a);
	gather(&all, b);
	return gathered(arena, &all);
}

const struct taints *value_all_taints(struct arena *arena, const struct value *value)
{
	if (!value->count)
		return value->taints;
	struct gathering all;
	gathering_start(&all);
	gather_value(&all, value);
	return gathered(arena, &all);
}

static bool is_same(const struct taint *a, const struct taint *b)
{
	return a->trace == b->trace && covers(a, b) && a->whole == b->whole &&
	       a->whole_flaws == b->whole_flaws && a->severity == b->severity;
}

const struct taints *taints_edit(struct arena *arena, const struct taints *taints, taint_edit *edit,
				 void *context)
{
	struct taints *copy = NULL;
	taints_each (old, taints) {
		struct taint taint = *old;
		edit(&taint, context);
		if (is_same(&taint, old))
			continue;
		copy = copy ?: taints_new(arena, taints->items, taints->count);
		copy->items[old - taints->items] = taint;
	}
	return copy ?: taints;
}

static void refine(struct taint *taint, void *name)
{
	taint->id = path_child(taint->id, name);
	taint->flags &= (uint8_t)~TAINT_WHOLE;
	if (words_contain(taint->fields, name))
		taint->fields = NULL;
}

static bool is_beside(const struct taint *taint, const char *name)
{
	return taint->fields && words_contain(strchr(taint->fields, ' '), name);
}

const struct taints *taints_refine(struct arena *arena, const struct taints *taints,
				   const char *name)
{
	struct taint kept[MAX_TAINTS];
	uint32_t count = 0;
	bool any_beside = false;
	taints_each (taint, taints)
		any_beside |= is_beside(taint, name);
	for (uint32_t i = 0; any_beside && i < taints->count; i++)
		if (!is_beside(&taints->items[i], name))
			kept[count++] = taints->items[i];
	return taints_edit(arena, any_beside ? taints_new(arena, kept, count) : taints, refine,
			   (void *)name);
}

const struct taints *taints_mark(struct arena *arena, const struct taints *taints, flaw_set safe,
				 unsigned set_flags, unsigned clear_flags)
{
	struct taints *copy = taints ? taints_new(arena, taints->items, taints->count) : NULL;
	for (uint32_t i = 0; copy && i < copy->count; i++) {
		copy->items[i].safe |= safe;
		copy->items[i].flags = (uint8_t)((copy->items[i].flags | set_flags) & ~clear_flags);
	}
	return copy;
}

const struct taints *taints_from(struct arena *arena, const struct taints *taints,
				 enum origin origin)
{
	taints_each (taint, taints)
		if (taint->origin == origin)
			return taints_of(arena, *taint);
	return NULL;
}

const struct taints *taints_without(struct arena *arena, const struct taints *taints,
				    enum origin origin)
{
	struct taint items[MAX_TAINTS];
	uint32_t count = 0;
	taints_each (taint, taints)
		if (taint->origin != origin)
			items[count++] = *taint;
	return taints && count == taints->count ? taints : taints_new(arena, items, count);
}

flaw_set facts_about(const struct fact *facts, const struct path *id)
{
	flaw_set safe = 0;
	for (; facts; facts = facts->next)
		if (facts->id == id || !facts->id)
			safe |= facts->safe;
	return safe;
}

static const struct fact *newest(struct arena *arena, const struct fact *facts, unsigned count)
{
	return count ? facts_add(arena, newest(arena, facts->next, count - 1), facts->id,
				 facts->safe)
		     : NULL;
}

const struct fact *facts_add(struct arena *arena, const struct fact *facts, const struct path *id,
			     flaw_set safe)
{
	if (!(safe & ~facts_about(facts, id)))
		return facts;
	if (facts && facts->length >= MAX_FACTS)
		facts = newest(arena, facts, MAX_FACTS / 2);
	struct fact *fact = arena_alloc(arena, sizeof(*fact));
	*fact = (struct fact){facts, id, safe, facts ? facts->length + 1 : 1};
	return fact;
}

const struct fact *facts_union(struct arena *arena, const struct fact *a, const struct fact *b)
{
	if (!a || a == b)
		return b;
	for (; b; b = b->next)
		a = facts_add(arena, a, b->id, b->safe);
	return a;
}

const struct fact *facts_shared(struct arena *arena, const struct fact *a, const struct fact *b)
{
	if (a == b || !a || !b)
		return a == b ? a : NULL;
	const struct fact *shared = NULL;
	for (const struct fact *fact = a; fact; fact = fact->next)
		shared = facts_add(arena, shared, fact->id, fact->safe & facts_about(b, fact->id));
	return shared;
}

static void apply_facts(struct taint *taint, void *facts)
{
	taint->safe |= facts_about(facts, taint->id);
}

const struct value *value_apply_facts(struct arena *arena, const struct value *value,
				      const struct fact *facts)
{
	if (!facts || !(value->flags & VALUE_TAINTED))
		return value;
	if (!value->count && !value->key_taints)
		return value_edit_taints(arena, value, apply_facts, (void *)facts);
	struct gathering all;
	gathering_start(&all);
	gather_value(&all, value);
	gather(&all, value->key_taints);
	for (const struct taint *taint = all.items; taint < all.items + all.count; taint++)
		if (facts_about(facts, taint->id) & ~taint->safe)
			return value_edit_taints(arena, value, apply_facts, (void *)facts);
	return value;
}

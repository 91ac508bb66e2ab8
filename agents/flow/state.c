/* Variables, and how they merge where branches meet. */
#include <ctype.h>

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/guard.h"

#define MAX_TRACE_STEPS 60
#define MAX_TRACED_WEIGHT 12
#define SLOTS_PER_FUEL 16
#define MIN_INDEXED_SLOTS 64

struct state state_copy(struct engine *e, const struct state *state)
{
	struct state copy = *state;
	copy.slots.capacity = state->slots.len;
	copy.slots.items = xreallocarray(NULL, state->slots.len + 1, sizeof(struct slot));
	if (state->slots.len)
		memcpy(copy.slots.items, state->slots.items,
		       state->slots.len * sizeof(struct slot));
	e->fuel -= (int64_t)(state->slots.len / SLOTS_PER_FUEL);
	return copy;
}

void state_swap(struct state *a, struct state *b)
{
	struct state kept = *a;
	*a = *b;
	*b = kept;
}

static size_t count_indexed(const struct state *state)
{
	return state->index && state->index->len <= state->slots.len ? state->index->len : 0;
}

static int by_name_and_position(const void *left, const void *right)
{
	const struct slot_place *a = left, *b = right;
	if (a->name != b->name)
		return (uintptr_t)a->name < (uintptr_t)b->name ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

void state_index(struct engine *e, struct state *state)
{
	size_t len = state->slots.len;
	if (len < MIN_INDEXED_SLOTS + 2 * count_indexed(state))
		return;
	struct slot_index *index =
		arena_alloc(e->arena, sizeof(*index) + len * sizeof(struct slot_place));
	index->len = len;
	for (size_t i = 0; i < len; i++)
		index->places[i] = (struct slot_place){state->slots.items[i].name, i};
	qsort(index->places, len, sizeof(struct slot_place), by_name_and_position);
	state->index = index;
}

/* How many indexed slots sort before this name at this position. */
static size_t count_before(const struct state *state, const char *name, size_t position)
{
	const struct slot_place sought = {name, position};
	size_t low = 0, high = count_indexed(state);
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (by_name_and_position(&state->index->places[middle], &sought) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct slot *state_next(struct engine *e, const struct state *state, const char *name,
			const struct slot *previous)
{
	size_t indexed = count_indexed(state),
	       from = previous ? (size_t)(previous - state->slots.items) + 1 : 0,
	       rank = count_before(state, name, from);
	if (rank < indexed && state->index->places[rank].name == name) {
		e->fuel -= previous != NULL;
		return &state->slots.items[state->index->places[rank].position];
	}
	from = MAX_OF(from, indexed);
	size_t at = from;
	while (at < state->slots.len && state->slots.items[at].name != name)
		at++;
	e->fuel -= (int64_t)((at - from) / SLOTS_PER_FUEL / 2);
	return at < state->slots.len ? &state->slots.items[at] : NULL;
}

/* The last slot of that name. */
static struct slot *state_find(struct engine *e, const struct state *state, const char *name)
{
	size_t at = state->slots.len, indexed = count_indexed(state);
	while (at > indexed && state->slots.items[at - 1].name != name)
		at--;
	e->fuel -= (int64_t)((state->slots.len - at) / SLOTS_PER_FUEL / 4);
	if (at > indexed)
		return &state->slots.items[at - 1];
	size_t rank = count_before(state, name, SIZE_MAX);
	return rank && state->index->places[rank - 1].name == name
		       ? &state->slots.items[state->index->places[rank - 1].position]
		       : NULL;
}

void state_join(struct engine *e, struct state *into, const struct state *from)
{
	if (!from->live)
		return;
	if (!into->live) {
		vec_release(&into->slots);
		*into = state_copy(e, from);
		return;
	}
	size_t own = into->slots.len;
	for (size_t i = 0; i < from->slots.len; i++) {
		const struct slot *other = &from->slots.items[i];
		struct slot *slot = i < own && into->slots.items[i].name == other->name
					    ? &into->slots.items[i]
					    : state_find(e, into, other->name);
		if (!slot) {
			slot = vec_push(&into->slots, *other);
			slot->value = value_loosen(
				e->arena, value_apply_facts(e->arena, other->value, from->facts));
		} else if (slot->value != other->value) {
			slot->value = value_join_under(e->arena, slot->value, into->facts,
						       other->value, from->facts);
			slot->rebound |= other->rebound;
			e->fuel -= 1 + slot->value->weight;
		}
	}
	into->facts = facts_shared(e->arena, into->facts, from->facts);
	into->aliases = aliases_join(e, into->aliases, from->aliases);
}

void state_assume(struct engine *e, const struct value *condition, bool truth)
{
	struct state *state = current(e);
	state->live &= condition->truth != (truth ? -1 : 1);
	state->facts = facts_union(e->arena, state->facts,
				   truth ? condition->when_true : condition->when_false);
}

struct scope *scope_new(struct engine *e, enum scope_kind kind, struct scope *parent)
{
	struct scope *scope = arena_alloc(e->arena, sizeof(*scope));
	*scope = (struct scope){
		.kind = kind, .state.live = true, .parent = parent, .symbol = NAME("")};
	if (parent) {
		scope->module = parent->module;
		scope->class = parent->class;
		scope->symbol = parent->symbol;
		scope->state.facts = parent->state.facts;
	}
	return scope;
}

void scope_keep(struct engine *e, struct scope *scope)
{
	if (!scope->captured)
		vec_push(&e->kept, scope);
	scope->captured = true;
}

struct slot *scope_find(struct engine *e, const struct scope *scope, const char *name)
{
	return state_find(e, &scope->state, name);
}

struct slot *scope_set(struct engine *e, struct scope *scope, const char *name,
		       const struct value *value)
{
	struct slot *slot = scope_find(e, scope, name);
	if (!slot)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): indexed slots exist */
		slot = vec_push(&scope->state.slots, (struct slot){.name = name});
	slot->value = value;
	return slot;
}

const struct value *slot_seen_from_outside(struct engine *e, const struct slot *slot)
{
	bool constant = slot->constant || (isupper((unsigned char)slot->name[0]) &&
					   !strpbrk(slot->name, "abcdefghijklmnopqrstuvwxyz"));
	if (constant && slot->value->kind < VALUE_NULL)
		return slot->value;
	if (slot->value->kind != VALUE_OBJECT || !slot->value->count || slot->value->class)
		return value_loosen(e->arena, slot->value);
	/* Its members may have changed too; read_member sees that it is not exact. */
	struct value *copy = value_copy(e->arena, slot->value);
	copy->flags &= (uint8_t)~VALUE_EXACT;
	return copy;
}

struct step *step_new(struct engine *e, const struct step *previous, enum step_kind kind,
		      const struct form *at, const char *name)
{
	struct step *step = arena_alloc(e->arena, sizeof(*step));
	*step = (struct step){.file = current_file(e),
			      .at = at,
			      .symbol = e->frame->scope->symbol,
			      .name = name,
			      .kind = kind};
	step_follow(step, previous);
	return step;
}

struct stepping {
	struct engine *e;
	enum step_kind kind;
	const struct form *at;
	const char *name;
};

static void add_step(struct taint *taint, void *context)
{
	const struct stepping *next = context;
	const struct step *last = taint->trace;
	bool same_line = last->at->line == next->at->line && last->file == current_file(next->e);
	bool worth = !same_line || (next->kind == STEP_BUILD && last->kind != STEP_BUILD) ||
		     next->kind == STEP_CALL;
	if (worth && last->length < MAX_TRACE_STEPS)
		taint->trace = step_new(next->e, last, next->kind, next->at, next->name);
}

const struct value *with_step(struct engine *e, const struct value *value, enum step_kind kind,
			      const struct form *at, const char *name)
{
	/* Copying a large object for a line of evidence costs too much. */
	if (value->weight > MAX_TRACED_WEIGHT)
		return value;
	return value_edit_taints(e->arena, value, add_step, &(struct stepping){e, kind, at, name});
}

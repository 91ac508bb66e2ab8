/* Variables at one point of a function, and the scopes that hold them. */
#pragma once
#include "agents/flow/flow.h"

struct engine;

struct slot {
	const char *name;
	const struct value *value;
	const struct form *given; /* what was last assigned to it, or NULL */
	bool constant;
	bool rebound; /* a parameter that no longer holds its argument */
};

/* A state's first slots, by name and then by position. Slots are never removed or renamed, so its
 * copies share this. */
struct slot_index {
	size_t len;
	struct slot_place {
		const char *name;
		size_t position;
	} places[];
};

/* The variables at one point of a function. A zeroed state cannot be reached. */
struct state {
	VEC(struct slot) slots;
	const struct slot_index *index; /* or NULL */
	const struct fact *facts;
	const struct alias *aliases;
	bool live;
};

enum scope_kind {
	SCOPE_MODULE,
	SCOPE_CLASS,
	SCOPE_FUNCTION,
	SCOPE_LAMBDA
};

struct scope {
	enum scope_kind kind;
	struct state state;
	struct scope *parent;
	struct module *module;
	struct class *class;     /* the enclosing one */
	const struct form *form; /* the enclosing function, or NULL */
	const char *symbol;
	bool captured;
	/* The slots that held a router's hook when there were `slots_searched`. */
	const struct hook_link *hooks;
	size_t slots_searched;
};

#define auto_state __attribute__((cleanup(vec_release)))
struct state state_copy(struct engine *e, const struct state *state);
/* Leaves `from` as it was. */
void state_join(struct engine *e, struct state *into, const struct state *from);
/* Makes look-ups quick, if it has many slots that are not indexed yet. */
void state_index(struct engine *e, struct state *state);
/* The first slot of that name after `previous`, which may be NULL. */
struct slot *state_next(struct engine *e, const struct state *state, const char *name,
			const struct slot *previous);
void state_swap(struct state *a, struct state *b);
void state_assume(struct engine *e, const struct value *condition, bool truth);
struct scope *scope_new(struct engine *e, enum scope_kind kind, struct scope *parent);
void scope_keep(struct engine *e, struct scope *scope);
struct slot *scope_find(struct engine *e, const struct scope *scope, const char *name);
struct slot *scope_set(struct engine *e, struct scope *scope, const char *name,
		       const struct value *value);
/* The value of a slot as seen from another function, which may run at any time. */
const struct value *slot_seen_from_outside(struct engine *e, const struct slot *slot);
const struct value *with_step(struct engine *e, const struct value *value, enum step_kind kind,
			      const struct form *at, const char *name);
struct step *step_new(struct engine *e, const struct step *previous, enum step_kind kind,
		      const struct form *at, const char *name);

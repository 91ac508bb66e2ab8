/* What decides whether a request may go on: decorators, middleware and filters, known by their
 * names or by what they do, and the tests in a function's own body. */
#pragma once
#include "agents/web/vocabulary.h"

enum guard_kind {
	GUARD_UNKNOWN, /* runs first, and has not been read: see guard_learn */
	GUARD_NONE,    /* runs first, and turns nobody away */
	GUARD_SIGN_IN,
	GUARD_ROLE, /* asks for more than being signed in: a role, a permission, ownership */
	GUARD_CSRF,
	GUARD_OPEN,        /* says that the route is public on purpose */
	GUARD_CSRF_EXEMPT, /* turns the framework's check off */
};

struct guard {
	enum guard_kind kind;
	const char *name;     /* interned */
	const char *identity; /* interned; the same for the same guard on both sides */
	struct source *source;
	const struct form *at;
	bool is_inline; /* in the function's body */
	bool is_shared; /* declared for a class, a router or a group */
	bool is_idle;   /* wraps the function only after the route has taken it */
};
typedef VEC(struct guard) guards;

static inline bool guard_limits_access(const struct guard *guard)
{
	return !guard->is_idle && (guard->kind == GUARD_SIGN_IN || guard->kind == GUARD_ROLE);
}

/* Appends what an expression in the place of a decorator or of middleware names. */
void guards_add_declared(guards *out, struct source *source, const struct form *form,
			 bool is_shared);
/* Appends the checks that a function's body, or a file's top level, makes. */
void guards_add_inline(guards *out, struct source *source, const struct form *body);
/* Settles an unknown guard's kind from its definition, which may cost a scan of the tree. */
void guard_learn(struct guard *guard);

/* Whether a test compares two values, one of which has such a word in its name. */
bool compares_secret(const struct source *source, const struct form *form, const char *words);

struct definition {
	struct source *source;
	const struct form *form; /* NULL when there is none, or too many */
};
/* A function or class by its name alone: in the file, else in one of the few that define it. */
struct definition find_definition_named(struct source *from, const char *name);

/* How a handler reads and writes the records of a database. */
#pragma once
#include "agents/web/routes.h"

struct lookup {
	const struct form *at;
	const char *model; /* interned, in lower case and singular */
	bool is_by_id;
	bool takes_input; /* a part of the request, or one of the handler's parameters */
	bool is_scoped;   /* to the current user, or to an owner or a parent record */
};
typedef VEC(struct lookup) lookups;

void route_lookups(const struct route *route, lookups *out);

/* Whether an expression of the handler is, or holds, an input with one of the words in its name. */
bool route_reads_input(const struct route *route, const struct form *form, const char *words);

/* A call that sets a record's fields from all that a request holds. */
struct mass_write {
	const struct form *at, *input;
	const char *model; /* as written, or NULL */
	const char *field; /* the privileged one that it names, if it sets only some */
	bool is_bound;     /* `input` is a parameter that the framework fills */
};
typedef VEC(struct mass_write) mass_writes;

void route_mass_writes(const struct route *route, mass_writes *out);

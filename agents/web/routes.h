/* A file's routes, and all that runs before each. */
#pragma once
#include "agents/web/guards.h"

enum route_kind {
	ROUTE_DECLARED, /* by a decorator or a call, mostly with a path */
	ROUTE_HANDLER,  /* a controller's action, or a function that takes a request */
	ROUTE_MOUNT,    /* a controller, a use of middleware or a file: what routes share */
	ROUTE_HELPER,   /* any other function with a name; it may make a check for its callers */
};

struct route {
	enum route_kind kind;
	struct source *source;
	const struct form *at;
	const struct form *function; /* the handler if it is in this file, else NULL */
	/* These are interned, and "" when not known. */
	const char *method; /* in capitals */
	const char *path;   /* as written, after those of its groups */
	const char *name;   /* the handler's */
	const char *owner;  /* its class or its router */
	bool changes_state; /* by its method, or else by its name */
	bool is_complete;
	guards guards;
};

struct routes {
	VEC(struct route) all;
};

/* Reads this file alone. The result points into its form: see index_trim. Accepts NULL. */
struct routes routes_read(struct source *source);
void routes_release(struct routes *routes);
#define auto_routes __attribute__((cleanup(routes_release)))

static inline bool route_is_served(const struct route *route)
{
	return route->kind <= ROUTE_HANDLER;
}

/* Learns its unknown guards, and adds the checks of a handler that another file defines. */
void route_complete(struct route *route);
/* A copy whose source and function are its handler's, wherever that is. It borrows the guards. */
struct route route_handler(const struct route *route);
/* Its first guard of a kind that is in effect, or NULL. */
const struct guard *route_guard(const struct route *route, enum guard_kind kind);
/* Whether it is one that must be public: sign-in, health, a webhook. */
bool route_is_public(const struct route *route);
/* ... or a page that often is, such as "about". */
bool route_may_be_public(const struct route *route);
/* Such as "POST /posts", or else its name. Interned. */
const char *route_title(const struct route *route);

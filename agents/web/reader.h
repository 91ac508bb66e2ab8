/* What the readers of routes share. Private to web/. */
#pragma once
#include "agents/job/words.h"
#include "agents/web/routes.h"

#define READING_METHODS "GET HEAD OPTIONS"
#define MAX_SHARED_GUARDS 200

/* A guard that applies to the routes that follow it. */
struct shared {
	struct guard guard;
	const char *router, *prefix;      /* or NULL for any */
	const struct form *only, *except; /* lists of actions, or NULL */
	bool skips;
};

struct reader {
	struct source *source;
	struct routes *routes;
	VEC(struct shared) shared;
	struct map functions, called; /* by name */
	const struct form *class;
	const char *prefix; /* of the paths in the groups that are open, or NULL */
	bool in_controller;
};

static inline const char *name_or_empty(const char *name)
{
	return name ? name : NAME("");
}

/* routes.c. A call may also be a decorator. Each gives NULL for none, but call_router gives "". */
/* The value of a named argument, by any of the keys, which spaces separate. */
const struct form *call_option(const struct form *call, const char *keys);
const char *call_path(const struct form *call);
/* Of several, one that changes state. */
const char *call_method(const struct form *form);
/* `admin` for `admin.route("/").get`. */
const char *call_router(const struct form *call);
/* "GET" for `getMapping`. */
const char *method_named_by(const char *name);

/* The guards that the form names apply to later routes, as far as the model says. */
void reader_share(struct reader *reader, const struct form *form, struct shared model);
/* Takes the route's guards. */
void reader_add_route(struct reader *reader, struct route route, const char *router);
void reader_read(struct reader *reader, const struct form *form);

/* routes_by_call.c */
/* False if it registers nothing. */
bool reader_read_call(struct reader *reader, const struct form *call);
void reader_read_router(struct reader *reader, const struct form *assignment);

/* routes_by_block.c: false if the call is neither a route nor a block around some. */
bool reader_read_block(struct reader *reader, const struct form *call);

/* routes_by_class.c */
void reader_read_function(struct reader *reader, const struct form *function, const char *name,
			  bool is_private);
/* What a function shares with its routes ends with it, so it is recorded as a mount. */
void reader_read_scope(struct reader *reader, const struct form *form, const char *name);
void reader_read_class(struct reader *reader, const struct form *class);
void reader_read_hooks(struct reader *reader, const struct form *block);

/* The checks of one changed file's routes. Private to this folder. */
#pragma once
#include "agents/web/records.h"

#define RULE_AUTHORIZATION "security/missing-authorization"
#define RULE_CSRF "security/missing-csrf-check"
#define CWE_USER_CONTROLLED_KEY 639
#define MAX_NEIGHBOURS_SHOWN 4
#define MAX_NEW_ROUTES 1000

struct comparison {
	struct index *index;
	struct routes head, base;
	struct route **before; /* for each route of the head: itself in the base, or NULL */
	bool *reported;        /* likewise */
};

static inline size_t position_of(const struct comparison *file, const struct route *route)
{
	return (size_t)(route - file->head.all.items);
}

/* What the change does in all its files, which may account for what one of them lacks. */
struct elsewhere {
	unsigned gained; /* a bit for each kind of guard that is added where many routes may pass */
	bool gains_demand;    /* see demands.h */
	struct map unguarded; /* the titles of the routes that had no guard in the base */
};

/* A finding at the route, to be given to access_send. */
struct finding access_finding(const char *rule, const struct route *route, const char *subject);
void access_send(struct comparison *file, const struct route *route, struct finding *finding);
/* "`name`", or words for a test that has none. Interned. */
const char *guard_title(const struct guard *guard);
/* The guard of the route that is the same one, or NULL. Accepts a NULL route. */
const struct guard *same_guard(const struct route *route, const struct guard *guard);
bool route_limits_access(const struct route *route);
bool route_holds_private_data(const struct route *route);
/* Whether the code reads the session, or has a name with one of the terms. */
bool asks_who_calls(struct source *source, const struct form *form, unsigned terms);
/* The same for a handler, to which a user that it is given and never uses says nothing. */
bool handler_asks_who_calls(const struct route *handler, unsigned terms);
/* The field of a model's body that says whose a record is, or NULL. */
const struct form *owner_field(const struct form *form);
/* Whether such records are mostly there for others to see. */
bool model_is_shown(const char *model);
/* The class of a model, by its name with or without a capital or a sigil. */
struct definition find_model(struct source *from, const char *model);

/* Whether the handler calls a function of the project that makes a check as good as `wanted`, and
 * that `before` did not call. `before` may be NULL. */
bool calls_new_check(const struct route *route, const struct route *before,
		     const struct guard *wanted);

/* Of two handlers that are both in their files. The second says that a test may have moved into a
 * callee. */
bool calls_as_often(const struct route *route, const struct route *before, const char *name);
bool hands_user_to_new_call(const struct route *route, const struct route *before);

void note_gained_guards(struct comparison *file, struct elsewhere *elsewhere);
void check_removed_guards(struct comparison *file, const struct elsewhere *elsewhere);
void note_gained_demands(struct comparison *file, struct elsewhere *elsewhere);
void check_weakened_guards(struct comparison *file, const struct elsewhere *elsewhere);
void check_neighbours(struct comparison *file, const struct elsewhere *elsewhere);
void check_privileged_routes(struct comparison *file, const struct elsewhere *elsewhere);
void check_claimed_rights(struct comparison *file);
void check_unprotected_forms(struct comparison *file);
void check_generic_views(struct comparison *file);
void check_mounts(struct comparison *file);
void check_changes_on_get(struct comparison *file);
void check_local_urls(struct comparison *file);
void check_owners(struct comparison *file);
void check_claimed_users(struct comparison *file);
void check_sign_in(struct comparison *file);
void check_mass_assignment(struct comparison *file);

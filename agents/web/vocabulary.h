/* What names mean to web frameworks, from the lists in agents/web/frameworks/. */
#pragma once
#include "agents/code/index.h"

/* Each is a key of those files, and holds a list. Case and underscores do not count, `*` stands for
 * any text, and `a.b` matches a name with the one before it.
 *
 *   route_decorators, route_calls   what declares a route
 *   wrapping_decorators             those that never run a guard above them
 *   controllers, not_actions        classes whose methods are handlers; the methods that are not
 *   request_parameters              a handler's first parameter
 *   middleware_calls, filters, filter_skips, hooks, guard_lists
 *                                   what makes something run before a handler
 *   sign_in_guards, role_guards, csrf_guards, not_guards
 *                                   guards, and names that only look like them
 *   attached_guards                 guards that a call adds to a route or a group; with no
 *                                   argument, one asks only for a user
 *   open_marks, csrf_exemptions     what turns a guard off
 *   checks, denials, exits          in a body: a test of access, a refusal, the request's end
 *   current_user, owners, lookups   who is asking, whose a record is, and what fetches one
 *   whole_requests, mass_writes, account_models, privileged_fields
 *                                   the parts of a mass assignment; a write with a dot, such as
 *                                   `users.add`, also counts for a parameter whose type is a model
 *   public_routes, open_pages, private_routes, changing_routes
 *                                   words of a route's path or name
 */
/* clang-format off */
#define TERMS(X)                                                                                  \
	X(ROUTE_DECORATORS) X(ROUTE_CALLS) X(MIDDLEWARE_CALLS) X(CONTROLLERS) X(NOT_ACTIONS)      \
	X(REQUEST_PARAMETERS) X(FILTERS) X(FILTER_SKIPS) X(HOOKS) X(GUARD_LISTS) X(OPEN_MARKS)    \
	X(SIGN_IN_GUARDS) X(ROLE_GUARDS) X(CSRF_GUARDS) X(CSRF_EXEMPTIONS) X(NOT_GUARDS)          \
	X(CHECKS) X(DENIALS) X(EXITS) X(CURRENT_USER) X(OWNERS) X(PUBLIC_ROUTES)                  \
	X(PRIVATE_ROUTES) X(CHANGING_ROUTES) X(LOOKUPS) X(MASS_WRITES) X(WHOLE_REQUESTS)          \
	X(ACCOUNT_MODELS) X(PRIVILEGED_FIELDS) X(WRAPPING_DECORATORS) X(OPEN_PAGES)                 \
	X(ATTACHED_GUARDS)

#define X(name) TERM_POSITION_##name,
enum { TERMS(X) TERM_COUNT };
#undef X
#define X(name) TERM_##name = 1U << TERM_POSITION_##name,
enum term { TERMS(X) };
#undef X
/* clang-format on */

/* The lists for the file's language that hold the name. Case and punctuation do not count, but for
 * the dots of a path. 0 for NULL. */
unsigned terms_of(struct source *source, const char *name);
/* The same for any word of a route's path, or of a name in camelCase or snake_case, and for any two
 * words in a row. */
unsigned terms_of_words(struct source *source, const char *text);

/* The name that an expression ends in: `c` for `a.b().c(d)`. NULL when it has none. */
const char *final_name(const struct form *form);
/* The terms of that name, alone or with the name before it. */
unsigned terms_of_form(struct source *source, const struct form *form);
/* The first name, field or text in the form, outside functions, with one of the terms; or NULL. */
const struct form *find_term(struct source *source, const struct form *form, unsigned terms);

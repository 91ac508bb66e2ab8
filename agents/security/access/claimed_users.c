/* A route for any signed-in user that acts for whichever user the request names. */
#include "agents/security/access/checks.h"

#define USER_IDS "user-id userid"
/* What one user may see of another, or do to them. */
#define SOCIAL_WORDS                                                                         \
	"profile profiles avatar avatars image photo posts comments feed follow unfollow "   \
	"followers following friend friends block unblock mute invite share report mention " \
	"reviews articles activity member members assign assignee team teams group groups chat"

struct claim {
	const struct route *handler;
	const char *names; /* of the inputs that name a user */
	const struct form *use;
};

static bool find_claim(const struct form *form, void *context)
{
	struct claim *claim = context;
	const char *name = form->kind == FORM_CALL ? final_name(form) : NULL;
	if (claim->use || !name ||
	    !name_has_word(name, "get find filter where query update delete remove load fetch list "
				 "set-password change-password execute"))
		return !claim->use;
	form_each_item (argument, form)
		if (argument->kind != FORM_TEXT && argument->kind != FORM_FUNCTION &&
		    route_reads_input(claim->handler, argument, claim->names))
			claim->use = form;
	return !claim->use;
}

/* The call that is given the id, if nothing in the handler asks who calls. */
static const struct form *claimed_user(const struct route *handler)
{
	struct claim claim = {.handler = handler, .names = USER_IDS};
	if (handler->function && handler->changes_state &&
	    name_has_word(*handler->path ? handler->path : handler->name, "password") &&
	    !route_reads_input(handler, form_body(handler->function),
			       "old-password current-password"))
		claim.names = USER_IDS " username";
	if (handler->function)
		form_walk(form_body(handler->function), find_claim, &claim);
	return claim.use &&
			       !find_term(handler->source, form_parameters(handler->function),
					  TERM_CHECKS) &&
			       !handler_asks_who_calls(handler, TERM_CURRENT_USER | TERM_CHECKS)
		       ? claim.use
		       : NULL;
}

/* NULL if the route's controller has none. */
static const char *base_of(const struct comparison *file, const struct route *route)
{
	vec_each (mount, &file->head.all)
		if (mount->kind == ROUTE_MOUNT && mount->name == route->owner &&
		    form_bases(mount->at)->count)
			return final_name(form_bases(mount->at)->kids[0]);
	return NULL;
}

/* What a base class asks of every request, as against the checks that it only offers. */
static enum guard_kind inherited_guard(struct source *from, const char *base)
{
	auto_routes struct routes inherited =
		routes_read(base ? find_definition_named(from, base).source : NULL);
	vec_each (mount, &inherited.all) {
		if (mount->kind != ROUTE_MOUNT || mount->name != base)
			continue;
		route_complete(mount);
		return route_guard(mount, GUARD_ROLE)      ? GUARD_ROLE
		       : route_guard(mount, GUARD_SIGN_IN) ? GUARD_SIGN_IN
							   : GUARD_NONE;
	}
	return GUARD_NONE;
}

/* A route that hands the request to another of its file leaves the question to that one. */
static bool calls_route(const struct comparison *file, const struct form *call)
{
	vec_each (route, &file->head.all)
		if (route_is_served(route) && route->name == final_name(call) &&
		    form_callee(call)->kind == FORM_NAME)
			return true;
	return false;
}

static bool is_for_any_user(const struct comparison *file, struct route *route)
{
	const char *base = base_of(file, route);
	enum guard_kind inherited = inherited_guard(route->source, base);
	route_complete(route);
	vec_each (guard, &route->guards)
		if ((guard->kind == GUARD_ROLE || guard->kind == GUARD_OPEN) &&
		    !(inherited == GUARD_SIGN_IN && guard->name == base))
			return false;
	return inherited == GUARD_SIGN_IN ||
	       (inherited != GUARD_ROLE && route_guard(route, GUARD_SIGN_IN));
}

static bool may_be_about_others(const struct route *route)
{
	const char *names[] = {route->path, route->name, route->owner, source_stem(route->source)};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (name_has_word(names[i], SOCIAL_WORDS) ||
		    terms_of_words(route->source, names[i]) & TERM_ROLE_GUARDS)
			return true;
	return route_may_be_public(route) ||
	       terms_of_words(route->source, route->source->path) & TERM_ROLE_GUARDS;
}

void check_claimed_users(struct comparison *file)
{
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		if (!route_is_served(route) || file->reported[position_of(file, route)] ||
		    (before && (!route->function || claimed_user(before))) ||
		    (!route->function && !name_has_word(route->path, USER_IDS)) ||
		    may_be_about_others(route))
			continue;
		struct route handler = route_handler(route);
		const struct form *use = claimed_user(&handler);
		if (!use || calls_route(file, use) || !is_for_any_user(file, route))
			continue;
		struct finding finding = access_finding(RULE_AUTHORIZATION, route, "user id");
		finding.cwe = CWE_USER_CONTROLLED_KEY;
		finding.severity = SEVERITY_MEDIUM;
		finding.message = xformat(
			"`%s` acts for whichever user the request names, and never asks who "
			"calls. A user can reach another's data by changing the id.",
			route_title(route));
		free(finding.fix);
		finding.fix =
			xstrdup("Take the user from the session, or compare the id with theirs.");
		finding_add_evidence(&finding, handler.source->path, use->line,
				     "The request's id is used here");
		access_send(file, route, &finding);
	}
}

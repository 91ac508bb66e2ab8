/* Guards that a change takes away, puts where they never run, or turns off. */
#include "agents/security/access/checks.h"
#include "agents/security/access/demands.h"

void note_gained_guards(struct comparison *file, struct elsewhere *elsewhere)
{
	vec_each (route, &file->base.all)
		if (route_is_served(route) && !route_limits_access(route))
			map_put(&elsewhere->unguarded, route_title(route), elsewhere);
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		/* A handler's check may have moved to its route, or the other way. */
		bool is_middleware = terms_of(route->source, route->name) &
				     (TERM_SIGN_IN_GUARDS | TERM_ROLE_GUARDS | TERM_CSRF_GUARDS);
		if (route_is_served(route) && !before && !is_middleware)
			continue;
		vec_each (guard, &route->guards) {
			if (guard->is_idle || same_guard(before, guard))
				continue;
			if (before)
				guard_learn(guard);
			bool replaces = false;
			for (size_t i = 0; before && i < before->guards.len; i++)
				replaces |= guard_limits_access(&before->guards.items[i]) &&
					    !same_guard(route, &before->guards.items[i]);
			elsewhere->gained |= replaces ? 0 : 1U << guard->kind;
		}
	}
}

static bool stands_in_for(enum guard_kind kind, const struct guard *lost)
{
	return kind == lost->kind || (kind == GUARD_ROLE && lost->kind == GUARD_SIGN_IN) ||
	       (kind == GUARD_SIGN_IN && lost->kind == GUARD_ROLE && lost->is_inline);
}

static bool may_have_moved(const struct elsewhere *elsewhere, const struct guard *lost)
{
	for (enum guard_kind kind = GUARD_SIGN_IN; kind <= GUARD_CSRF; kind++)
		if (elsewhere->gained >> kind & 1 && stands_in_for(kind, lost))
			return true;
	return false;
}

struct calls {
	struct map names;
};

static bool note_call(const struct form *form, void *context)
{
	struct calls *calls = context;
	if ((form->kind == FORM_CALL || form->kind == FORM_NAME) && final_name(form) &&
	    (form->kind == FORM_CALL ||
	     (strchr(form->name, '_') && !map_get(&calls->names, form->name))))
		map_put(&calls->names, final_name(form), (void *)form);
	return true;
}

bool calls_new_check(const struct route *route, const struct route *before,
		     const struct guard *wanted)
{
	struct calls now = {0}, then = {0};
	bool found = false;
	if (route->function)
		form_walk(form_body(route->function), note_call, &now);
	if (before && before->function)
		form_walk(form_body(before->function), note_call, &then);
	map_each (call, &now.names) {
		struct guard guard = {.name = name_of(call->key), .source = route->source};
		if (found || map_get(&then.names, call->key))
			continue;
		guard_learn(&guard);
		found = stands_in_for(guard.kind, wanted);
	}
	map_release(&now.names);
	map_release(&then.names);
	return found;
}

struct call_count {
	const char *name;
	size_t count;
};

static bool count_call(const struct form *form, void *context)
{
	struct call_count *calls = context;
	calls->count += form->kind == FORM_CALL && final_name(form) == calls->name;
	return true;
}

bool calls_as_often(const struct route *route, const struct route *before, const char *name)
{
	struct call_count now = {name, 0}, then = now;
	form_walk(route->function, count_call, &now);
	form_walk(before->function, count_call, &then);
	return now.count >= then.count;
}

/* The user, or something of the user's such as `request.user.notes`. */
static bool takes_user(struct source *source, const struct form *call)
{
	form_each_item (argument, call && call->kind == FORM_CALL ? call : form_none())
		if (terms_of_form(source, argument) & TERM_CURRENT_USER ||
		    (argument->kind == FORM_FIELD &&
		     terms_of_form(source, form_object(argument)) & TERM_CURRENT_USER))
			return true;
	return false;
}

bool hands_user_to_new_call(const struct route *route, const struct route *before)
{
	struct calls now = {0}, then = {0};
	bool found = false;
	form_walk(form_body(route->function), note_call, &now);
	form_walk(form_body(before->function), note_call, &then);
	map_each (entry, &now.names)
		found |= takes_user(route->source, entry->value) &&
			 !takes_user(before->source, map_get(&then.names, entry->key));
	map_release(&now.names);
	map_release(&then.names);
	return found;
}

/* Whether the call that the test made is still made, as when its result now goes to a variable. */
static bool is_still_asked(const struct route *route, const struct route *before,
			   const struct guard *lost)
{
	const struct form *call = lost->at;
	while (call->kind == FORM_NOT || call->kind == FORM_BINARY)
		call = call->kids[0];
	if (!lost->is_inline || call->kind != FORM_CALL || !route->function || !before->function)
		return false;
	return final_name(form_callee(call)) &&
	       (!lost->name || name_has_word(lost->name, "check ensure assert")) &&
	       calls_as_often(route, before, final_name(call));
}

static size_t count_scoped(const struct route *route)
{
	auto_vec lookups found = {0};
	size_t count = 0;
	route_lookups(route, &found);
	vec_each (lookup, &found)
		count += lookup->is_scoped;
	return count;
}

static bool is_replaced(struct route *route, const struct route *before, const struct guard *lost)
{
	vec_each (guard, &route->guards) {
		guard_learn(guard);
		if (guard->is_idle || !stands_in_for(guard->kind, lost))
			continue;
		/* Any guard that is left needs a user, so a second test for one was spare. */
		if (!same_guard(before, guard) || lost->kind == GUARD_CSRF ||
		    (lost->kind == GUARD_SIGN_IN && (lost->name || !guard->is_inline)))
			return true;
	}
	/* A test that loses one of its alternatives turns more away. */
	const struct form *test = lost->at->kind == FORM_NOT ? form_value(lost->at) : lost->at;
	if (lost->is_inline && test->kind == (test == lost->at ? FORM_AND : FORM_OR) &&
	    route_count_tests(route) >= MAX_OF(route_count_tests(before), 1))
		return true;
	if (lost->is_inline && lost->kind == GUARD_ROLE && route->function && before->function &&
	    hands_user_to_new_call(route, before))
		return true;
	return is_still_asked(route, before, lost) || calls_new_check(route, before, lost) ||
	       (lost->is_inline && count_scoped(route) > count_scoped(before));
}

static void show_keepers(struct finding *finding, const struct comparison *file,
			 const struct route *route, const struct guard *lost)
{
	vec_each (other, &file->head.all) {
		const struct guard *kept = other == route ? NULL : same_guard(other, lost);
		if (!kept || !route_is_served(other) ||
		    finding->evidence.len == MAX_NEIGHBOURS_SHOWN)
			continue;
		auto_free char *note = xformat("`%s` still has it", route_title(other));
		finding_add_evidence(finding, other->source->path, kept->at->line, note);
	}
}

static void report_removed(struct comparison *file, const struct route *route,
			   const struct guard *lost)
{
	bool is_csrf = lost->kind == GUARD_CSRF;
	struct finding finding = access_finding(is_csrf ? RULE_CSRF : RULE_AUTHORIZATION, route,
						lost->name ? lost->name : "test");
	finding.message = xformat(
		"This change takes %s (line %u before it) from `%s`%s, and nothing takes its "
		"place. %s",
		guard_title(lost), lost->at->line, route_title(route),
		lost->is_shared && route_is_served(route) ? " and the routes beside it" : "",
		is_csrf ? "Another site can now make a user's browser send the request."
			: "Those whom it turned away now get through.");
	if (lost->is_inline)
		finding.severity = SEVERITY_MEDIUM;
	show_keepers(&finding, file, route, lost);
	access_send(file, route, &finding);
}

static void check_lost(struct comparison *file, struct route *route, struct route *before,
		       const struct elsewhere *elsewhere, struct map *told)
{
	vec_each (lost, &before->guards) {
		if (lost->is_idle || same_guard(route, lost))
			continue;
		guard_learn(lost);
		bool is_csrf = lost->kind == GUARD_CSRF;
		/* Outside a handler, an early return on who the user is may be any logic. */
		if (!(is_csrf || guard_limits_access(lost)) ||
		    (route->kind == ROUTE_HELPER && !lost->name && lost->kind == GUARD_SIGN_IN &&
		     !compares_secret(lost->source, lost->at,
				      "token api-key secret password signature")) ||
		    may_have_moved(elsewhere, lost) ||
		    (lost->kind == GUARD_SIGN_IN && route_is_public(route)) ||
		    (!is_csrf && file->reported[position_of(file, route)]) ||
		    map_find(told, (const void *)&lost->at, sizeof(void *)) ||
		    is_replaced(route, before, lost))
			continue;
		map_insert(told, (const void *)&lost->at, sizeof(void *));
		report_removed(file, route, lost);
	}
}

/* What turns a guard off, or never lets it run; NULL for any other. */
static char *describe_undoing(const struct route *route, const struct route *before,
			      const struct guard *guard)
{
	if (guard->is_idle)
		return xformat(
			"%s stands above the route's decorator, so `%s` is registered without "
			"it and it never runs.",
			guard_title(guard), route_title(route));
	/* A new route that takes a token has no use for the check; one that takes a session has. */
	const struct guard *sign_in = route_guard(route, GUARD_SIGN_IN);
	bool uses_session = guard->kind == GUARD_CSRF_EXEMPT &&
			    (sign_in && sign_in->name && !sign_in->is_inline
				     ? name_has_word(sign_in->name, "login")
				     : route->function && !guard->is_shared &&
					       form_decorators(route->function)->count == 1 &&
					       find_term(route->source, form_body(route->function),
							 TERM_CURRENT_USER));
	if ((!before && !uses_session) || route_is_public(route))
		return NULL;
	if (guard->kind == GUARD_CSRF_EXEMPT)
		return xformat("%s turns the check for forged requests off for `%s`. Another site "
			       "can now make a user's browser send the request.",
			       guard_title(guard), route_title(route));
	if (guard->kind == GUARD_OPEN && route_is_served(route))
		return xformat("This change opens `%s` to everyone, by %s.", route_title(route),
			       guard->at->kind == FORM_TEXT ? "skipping its guard"
							    : guard_title(guard));
	return NULL;
}

static void check_undone(struct comparison *file, const struct route *route,
			 const struct route *before, struct map *told)
{
	vec_each (guard, &route->guards) {
		bool is_old = false;
		for (size_t i = 0; before && i < before->guards.len; i++)
			is_old |= before->guards.items[i].identity == guard->identity &&
				  before->guards.items[i].kind == guard->kind &&
				  before->guards.items[i].is_idle == guard->is_idle;
		if (is_old ||
		    (guard->kind == GUARD_OPEN && file->reported[position_of(file, route)]) ||
		    (guard->is_idle && same_guard(route, guard)) ||
		    map_find(told, (const void *)&guard->at, sizeof(void *)))
			continue;
		char *message = describe_undoing(route, before, guard);
		if (!message)
			continue;
		map_insert(told, (const void *)&guard->at, sizeof(void *));
		struct finding finding = access_finding(
			guard->kind == GUARD_CSRF_EXEMPT ? RULE_CSRF : RULE_AUTHORIZATION, route,
			guard->name);
		finding.message = message;
		/* Marking a route as public is plain to see, and mostly meant. */
		if (guard->kind == GUARD_OPEN)
			finding.severity = route->changes_state ? SEVERITY_MEDIUM : SEVERITY_LOW;
		if (guard->is_idle) {
			free(finding.fix);
			finding.fix = xstrdup("Move the guard below the route's decorator.");
		}
		finding_add_evidence(&finding, guard->source->path, guard->at->line, "It is here");
		access_send(file, route, &finding);
	}
}

static bool has_idle_guard(const struct route *route)
{
	vec_each (guard, &route->guards)
		if (guard->is_idle)
			return true;
	return false;
}

#define LAST_TURN (ROUTE_HELPER + 1)

/* A route says more than the function or the class that it is part of, and those say more than one
 * of their mounts. */
static int turn_of(const struct route *route)
{
	return (int)route->kind +
	       (route->kind == ROUTE_HELPER || (route->kind == ROUTE_MOUNT && *route->path));
}

void check_removed_guards(struct comparison *file, const struct elsewhere *elsewhere)
{
	auto_map struct map told = {0};

	for (int turn = 0; turn <= LAST_TURN; turn++)
		vec_each (route, &file->head.all) {
			struct route *before = file->before[position_of(file, route)];
			if (turn_of(route) != turn)
				continue;
			if (before && !has_idle_guard(route))
				check_lost(file, route, before, elsewhere, &told);
			check_undone(file, route, before, &told);
		}
}

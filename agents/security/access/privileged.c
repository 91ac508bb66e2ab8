/* A new route whose own name or work shows that it needs a guard, in a file where routes bring
 * their own. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define ADMIN_WORDS "admin"
#define CHANGES \
	"delete destroy remove update delete-one find-by-id-and-delete find-by-id-and-update"

/* A route beside it that shows how this router is guarded: one with a guard of its own, or else the
 * sign-in of an application that is made in this file. NULL if a guard may be anywhere else. */
static const struct route *witness_for(const struct comparison *file, const struct route *route)
{
	const struct route *found = NULL;
	bool is_whole = words_contain("app application", route->owner);
	vec_each (other, &file->head.all) {
		if (other == route || other->kind != route->kind || other->owner != route->owner)
			continue;
		vec_each (guard, &other->guards)
			if (guard_limits_access(guard) && !guard->is_shared &&
			    !route_is_public(other) &&
			    (!guard->is_inline || is_whole || !*route->owner))
				return other;
		if (is_whole && route->function &&
		    name_has_word(other->path, "login signin sign-in"))
			found = other;
	}
	return found;
}

/* Also one that is not known to turn anybody away. */
static bool may_be_guarded(const struct route *route)
{
	vec_each (guard, &route->guards)
		if (guard->kind == GUARD_OPEN || guard->kind == GUARD_ROLE ||
		    name_has_word(guard->name, "check only guard verify can allow allowed"))
			return true;
	return false;
}

static bool note_session(const struct form *form, void *found)
{
	/* `db.session` is a database's. */
	*(bool *)found |=
		(form->kind == FORM_NAME && name_has_word(form->name, "token")) ||
		(form->kind == FORM_FIELD &&
		 (words_contain("cookies COOKIES headers Header Cookie", form->name) ||
		  (name_has_word(final_name(form_object(form)), "req request") &&
		   form->name == NAME("session")) ||
		  (form->name == NAME("get") && final_name(form_object(form)) == NAME("session"))));
	return true;
}

static bool may_know_caller(const struct route *handler)
{
	bool reads = false;
	form_walk(form_body(handler->function), note_session, &reads);
	return reads || handler_asks_who_calls(handler, TERM_CURRENT_USER | TERM_CHECKS);
}

struct work {
	const struct route *handler;
	const struct form *grants;
	bool changes, destroys;
};

static bool note_work(const struct form *form, void *context)
{
	struct work *work = context;
	const struct form *target = form->kind == FORM_ASSIGN ? form_target(form) : form_none(),
			  *receiver = form_object(form_callee(form));
	if (target->kind == FORM_FIELD &&
	    words_contain("role is_admin isAdmin is_staff is_superuser", target->name) &&
	    terms_of_form(work->handler->source, form_object(target)) & TERM_ACCOUNT_MODELS)
		work->grants = form;
	if (form->kind == FORM_CALL && final_name(form) == NAME("add") &&
	    final_name(receiver) == NAME("groups") &&
	    terms_of_form(work->handler->source, form_object(receiver)) & TERM_ACCOUNT_MODELS)
		work->grants = form;
	work->destroys |= form->kind == FORM_TEXT
				  ? wildcard_matches("drop table *", form->name)
				  : form->kind == FORM_CALL && final_name(form) == NAME("drop_all");
	work->changes |= form->kind == FORM_CALL
				 ? name_has_word(final_name(form), CHANGES)
				 : form->kind == FORM_TEXT &&
					   (wildcard_matches("*delete from *", form->name) ||
					    wildcard_matches("*update * set *", form->name));
	return true;
}

/* What it does that is not for strangers, or NULL. */
static const char *private_work(const struct route *handler, const struct work *work)
{
	auto_vec lookups found = {0};
	route_lookups(handler, &found);
	vec_each (lookup, &found) {
		auto_free char *plural = xformat("%ss", lookup->model);
		unsigned terms = terms_of(handler->source, plural);
		bool is_account =
			words_contain("user account customer employee patient", lookup->model);
		if (lookup->is_by_id && lookup->takes_input && work->changes)
			return "changes any record by its id";
		if (lookup->is_by_id && lookup->takes_input && terms & TERM_PRIVATE_ROUTES &&
		    (!is_account || lookup->model != NAME("user") ||
		     name_has_word(handler->path, "api")))
			return "gives out private records by their ids";
		if (is_account && !lookup->is_by_id && !handler->changes_state &&
		    text_ends_with(handler->path == NAME("/") ? source_stem(handler->source)
				   : *handler->path           ? handler->path
							      : handler->name,
				   plural))
			return "lists the accounts";
	}
	return NULL;
}

static void report(struct comparison *file, const struct route *route, const struct route *witness,
		   const char *work)
{
	bool is_signed_in = route_limits_access(route);
	struct finding finding = access_finding(RULE_AUTHORIZATION, route, "privileged");
	finding.severity = SEVERITY_MEDIUM;
	finding.message =
		xformat("`%s` %s, and %s.", route_title(route), work,
			is_signed_in ? "any user who has signed in can call it"
				     : "has no guard. Anyone who can reach it can call it");
	auto_free char *note = xformat(route_limits_access(witness) ? "`%s` has a guard of its own"
								    : "Users sign in at `%s`",
				       route_title(witness));
	finding_add_evidence(&finding, witness->source->path, witness->at->line, note);
	access_send(file, route, &finding);
}

static void check_route(struct comparison *file, struct route *route)
{
	bool is_for_admins = name_has_word(*route->path ? route->path : route->name, ADMIN_WORDS);
	if (!route->function && !is_for_admins)
		return;
	route_complete(route);
	struct route handler = route_handler(route);
	const struct route *witness = may_be_guarded(route) ? NULL : witness_for(file, route);
	if (!witness || !handler.function || may_know_caller(&handler))
		return;
	/* Middleware with a path only passes the request on. */
	form_each_item (parameter, form_parameters(handler.function))
		if (final_name(form_target(parameter)) == NAME("next") &&
		    !route_limits_access(route))
			return;
	struct work work = {.handler = &handler};
	form_walk(form_body(handler.function), note_work, &work);
	const char *why = is_for_admins                ? "is for administrators"
			  : work.destroys              ? "drops tables"
			  : work.grants                ? "gives an account its rights"
			  : route_limits_access(route) ? NULL
						       : private_work(&handler, &work);
	if (why &&
	    !calls_new_check(route, NULL,
			     &(struct guard){.kind = route_limits_access(route) ? GUARD_ROLE
										: GUARD_SIGN_IN}))
		report(file, route, witness, why);
}

void check_privileged_routes(struct comparison *file, const struct elsewhere *elsewhere)
{
	size_t checked = 0;
	vec_each (route, &file->head.all) {
		size_t position = position_of(file, route);
		/* A controller's guards are mostly its base class's. */
		if (route_is_served(route) && (route->kind == ROUTE_DECLARED || !*route->owner) &&
		    !file->before[position] && !file->reported[position] &&
		    !route_may_be_public(route) &&
		    !name_has_word(route->path, "login logout setup install") &&
		    !map_get(&elsewhere->unguarded, route_title(route)) &&
		    checked++ < MAX_NEW_ROUTES)
			check_route(file, route);
	}
}

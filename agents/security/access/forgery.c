/* A route that newly changes a record on GET, which no check for forged requests covers. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define ACCEPT_ONLY_POST "Accept only POST, and send the token with the form."
/* A page with such a name may only show a form. */
#define SHOWING_WORDS "new create add edit form confirm"

struct effects {
	const struct form *deletes, *saves;
	bool redirects, asks_method;
};

static bool note_effect(const struct form *form, void *context)
{
	struct effects *effects = context;
	const char *name = final_name(form);
	if (!name)
		return true;
	effects->asks_method |=
		name_has_word(name, "method form submit token csrf nonce state signature") ||
		name == NAME("POST");
	if (form->kind != FORM_CALL)
		return true;
	effects->redirects |= name_has_word(name, "redirect");
	if (words_contain("delete destroy deleteOne findByIdAndDelete", name))
		effects->deletes = form;
	if (words_contain("save commit", name))
		effects->saves = form;
	return true;
}

/* A route that names no method takes GET; a lone decorator leaves no other to refuse it. */
static bool takes_get(const struct route *route)
{
	return route->kind == ROUTE_DECLARED
		       ? route->method == NAME("GET") ||
				 (!*route->method && final_name(route->at) == NAME("route"))
		       : !*route->owner && form_decorators(route->function)->count == 1;
}

/* The call by which the route changes a record on GET, or NULL. Accepts NULL. */
static const struct form *change_on_get(const struct route *route)
{
	const struct guard *sign_in = route ? route_guard(route, GUARD_SIGN_IN) : NULL;
	/* Only a session's cookie is sent by another site's link. */
	if (!sign_in || !route_is_served(route) || !route->function ||
	    !name_has_word(sign_in->name, "login logged") || !takes_get(route) ||
	    route_is_public(route) || route_guard(route, GUARD_CSRF))
		return NULL;
	struct effects effects = {0};
	form_walk(form_body(route->function), note_effect, &effects);
	return effects.asks_method || !effects.redirects ? NULL : effects.deletes ?: effects.saves;
}

static bool insists_on_post(const struct route *route)
{
	vec_each (guard, &route->guards)
		if (name_has_word(guard->name, "require-post"))
			return true;
	return *route->method && route->method != NAME("GET");
}

/* Only its name tells that the route changes something, now that its method does not. */
static void check_method(struct comparison *file, const struct route *route)
{
	const struct route *before = file->before[position_of(file, route)];
	if (!before || !route_is_served(route) || !insists_on_post(before) ||
	    insists_on_post(route) || !route->changes_state || route->path != before->path ||
	    route_is_public(route) || route_guard(route, GUARD_CSRF) ||
	    name_has_word(route->name, SHOWING_WORDS) || name_has_word(route->path, SHOWING_WORDS))
		return;
	struct effects effects = {0};
	if (route->function)
		form_walk(form_body(route->function), note_effect, &effects);
	if (effects.asks_method)
		return;
	struct finding finding = access_finding(RULE_CSRF, route, "GET");
	finding.message =
		xformat("`%s` now answers GET, which no check for forged requests covers. "
			"A link on another site can call it for a signed-in user.",
			route_title(route));
	free(finding.fix);
	finding.fix = xstrdup(ACCEPT_ONLY_POST);
	access_send(file, route, &finding);
}

void check_changes_on_get(struct comparison *file)
{
	vec_each (route, &file->head.all) {
		const struct form *change = change_on_get(route);
		if (!change)
			check_method(file, route);
		if (!change || change_on_get(file->before[position_of(file, route)]))
			continue;
		struct finding finding = access_finding(RULE_CSRF, route, "GET");
		finding.message =
			xformat("`%s` changes a record on GET, which no check for forged requests "
				"covers. A link on another site can do it for a signed-in user.",
				route_title(route));
		free(finding.fix);
		finding.fix = xstrdup(ACCEPT_ONLY_POST);
		finding_add_evidence(&finding, route->source->path, change->line,
				     "The record is changed here");
		access_send(file, route, &finding);
	}
}

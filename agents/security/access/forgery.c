/* A route that newly changes a record on GET, which no check for forged requests covers. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define ACCEPT_ONLY_POST "Accept only POST, and send the token with the form."
/* A page with such a name may only show a form. */
#define SHOWING_WORDS "new create add edit form confirm"
#define CHANGING_WORDS                                                                      \
	"delete destroy remove save update restore reset revoke release publish unpublish " \
	"approve enable disable toggle cancel ban promote transfer clear"
#define POST_TESTS "isPost is_post post? isMethod isPostRequest"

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
		name_has_word(name, "method form files submit token csrf nonce state signature") ||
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

/* Takes the message. */
static struct finding finding_on_get(const struct route *route, char *message)
{
	struct finding finding = access_finding(RULE_CSRF, route, "GET");
	finding.message = message;
	free(finding.fix);
	finding.fix = xstrdup(ACCEPT_ONLY_POST);
	return finding;
}

static void report_get(struct comparison *file, const struct route *route)
{
	struct finding finding = finding_on_get(
		route, xformat("`%s` now answers GET, which no check for forged requests covers. "
			       "A link on another site can call it for a signed-in user.",
			       route_title(route)));
	access_send(file, route, &finding);
}

struct methods {
	const struct form *test;   /* of whether the request is a POST */
	const struct form *change; /* a call that changes something */
	bool asks;
};

static bool note_method(const struct form *form, void *context)
{
	struct methods *methods = context;
	const char *name = final_name(form);
	bool compares =
		form->kind == FORM_BINARY && name_has_word(final_name(form_left(form)), "method") &&
		name_has_word(final_name(form_object(form_left(form))), "request req r server");
	/* Any mention of the method after the change may be its test in another shape. */
	methods->asks |= name_has_word(name, "method post submit submitted");
	if (compares || (form->kind != FORM_TEXT && name && words_contain(POST_TESTS, name)))
		methods->test = form;
	if (form->kind == FORM_CALL && name_has_word(name, CHANGING_WORDS))
		methods->change = form;
	return true;
}

/* The handler told POST from GET itself. */
static void check_method_test(struct comparison *file, const struct route *route,
			      const struct route *before)
{
	struct methods then = {0}, now = {0};
	if (!route->function || !before->function || insists_on_post(route) ||
	    route_is_public(route) || route_guard(route, GUARD_CSRF) ||
	    !change_removes(source_change(route->source), before->function->line,
			    before->function->end_line))
		return;
	form_walk(before->function, note_method, &then);
	if (then.test)
		form_walk(route->function, note_method, &now);
	if (!now.asks && now.change && then.change &&
	    final_name(now.change) == final_name(then.change))
		report_get(file, route);
}

/* Only its name tells that the route changes something, now that its method does not. */
static void check_method(struct comparison *file, const struct route *route)
{
	const struct route *before = file->before[position_of(file, route)];
	if (before && !insists_on_post(before))
		check_method_test(file, route, before);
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
	report_get(file, route);
}

/* The bare calls of a file of routes that name a path and no handler, as `post "release"` does. */
static bool note_path(const struct form *form, void *context)
{
	const char *name = form->kind == FORM_CALL && form_callee(form)->kind == FORM_NAME &&
					   form->count > 1 && form->kids[1]->kind == FORM_TEXT
				   ? final_name(form)
				   : NULL;
	if (!name || !words_contain("get post put patch delete", name))
		return true;
	auto_free char *key = xformat("%c%s", name == NAME("get") ? '<' : '>', form->kids[1]->name);
	struct map_entry *entry = map_insert(context, key, strlen(key));
	entry->value = entry->value ?: (void *)form;
	return true;
}

static void check_listed_paths(struct comparison *file)
{
	struct source *head =
		file->head.all.len && file->base.all.len ? file->head.all.items[0].source : NULL;
	if (!head || !name_has_word(head->path, "routes"))
		return;
	auto_map struct map now = {0}, then = {0};
	form_walk(head->form, note_path, &now);
	form_walk(file->base.all.items[0].source->form, note_path, &then);
	map_each (entry, &now) {
		const char *path = entry->key + 1;
		auto_free char *posted = xformat(">%s", path);
		const struct form *call = entry->value;
		if (*entry->key != '<' || map_get(&then, entry->key) || !map_get(&then, posted) ||
		    map_get(&now, posted) || !name_has_word(path, CHANGING_WORDS) ||
		    name_has_word(path, SHOWING_WORDS) ||
		    call->kids[call->count - 1]->kind == FORM_FUNCTION)
			continue;
		report_get(file, &(struct route){.source = head,
						 .at = call,
						 .method = "",
						 .path = name_of(path),
						 .name = "",
						 .owner = ""});
	}
}

void check_changes_on_get(struct comparison *file)
{
	check_listed_paths(file);
	vec_each (route, &file->head.all) {
		const struct form *change = change_on_get(route);
		if (!change)
			check_method(file, route);
		if (!change || change_on_get(file->before[position_of(file, route)]))
			continue;
		struct finding finding = finding_on_get(
			route,
			xformat("`%s` changes a record on GET, which no check for forged requests "
				"covers. A link on another site can do it for a signed-in user.",
				route_title(route)));
		finding_add_evidence(&finding, route->source->path, change->line,
				     "The record is changed here");
		access_send(file, route, &finding);
	}
}

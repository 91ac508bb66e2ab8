/* A route that lets the request say what its sender may do. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define CWE_UNTRUSTED_DECISION 807
#define RIGHTS "admin isadmin role is-staff is-superuser"
#define PROXY_HEADERS "x-forwarded-for x-real-ip"
#define CLAIMS "admin administrator true True 1 yes"
#define ADDRESSES "127.0.0.1 localhost ::1"

struct search {
	const struct route *route;
	const struct form *test;
	bool refuses;
};

static bool is_claim(const struct route *route, const struct form *input, const struct form *value)
{
	if (value->kind != FORM_TEXT)
		return false;
	return words_contain(CLAIMS, value->name)
		       ? route_reads_input(route, input, RIGHTS)
		       : words_contain(ADDRESSES, value->name) &&
				 route_reads_input(route, input, PROXY_HEADERS);
}

static bool note_test(const struct form *form, void *context)
{
	struct search *search = context;
	const struct form *test = form->kind == FORM_IF ? form_condition(form) : form_none();
	test = test->kind == FORM_NOT ? form_value(test) : test;
	if (!search->test && test->kind == FORM_BINARY && test->name == NAME("==") &&
	    is_claim(search->route, form_left(test), form_right(test)))
		search->test = test;
	search->refuses |=
		form->kind == FORM_NUMBER ? form->number == 401 || form->number == 403
		: form->kind == FORM_TEXT
			? wildcard_matches("*not *admin*", form->name) ||
				  name_has_word(form->name, "denied forbidden unauthorized "
							    "not-authorized admins-only admin-only")
			: terms_of_form(search->route->source, form) & TERM_DENIALS;
	return true;
}

/* The test by which it turns others away, if nothing else in it asks who calls. Accepts NULL. */
static const struct form *claimed_right(const struct route *route)
{
	struct search search = {.route = route};
	if (!route || !route_is_served(route) || !route->function)
		return NULL;
	form_walk(form_body(route->function), note_test, &search);
	vec_each (guard, &route->guards)
		if (guard->kind == GUARD_ROLE && !guard->is_inline)
			return NULL;
	return search.test && search.refuses &&
			       !asks_who_calls(route->source, form_body(route->function),
					       TERM_CURRENT_USER)
		       ? search.test
		       : NULL;
}

void check_claimed_rights(struct comparison *file)
{
	vec_each (route, &file->head.all) {
		const struct form *test = claimed_right(route);
		if (!test || claimed_right(file->before[position_of(file, route)]))
			continue;
		struct finding finding = access_finding(RULE_AUTHORIZATION, route, "claim");
		finding.line = finding.end_line = test->line;
		finding.cwe = CWE_UNTRUSTED_DECISION;
		finding.message =
			xformat("`%s` decides who may go on by a value of the request, which its "
				"sender can set to anything.",
				route_title(route));
		free(finding.fix);
		finding.fix = xstrdup("Decide by the signed-in user, as the server knows them.");
		access_send(file, route, &finding);
	}
}

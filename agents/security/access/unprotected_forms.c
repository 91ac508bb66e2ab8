/* A new form that a session's cookie alone lets through, in a project with no check for forged
 * requests. */
#include "agents/code/absence.h"
#include "agents/security/access/checks.h"

#define PROTECTIONS "csrf xsrf samesite flask_wtf seasurf crossoriginprotection"

/* The worst first. */
static const char *const stakes[] = {"transfer withdraw", "password", "email",
				     "delete profile settings"};

struct reading {
	bool has_form, has_session, has_old_password;
};

static bool note_reading(const struct form *form, void *context)
{
	struct reading *reading = context;
	const char *owner = final_name(form_object(form));
	reading->has_form |=
		form->kind == FORM_FIELD && form->name == NAME("form") && owner == NAME("request");
	reading->has_session |= form->kind == FORM_INDEX && owner == NAME("session");
	reading->has_old_password |= form->kind == FORM_TEXT &&
				     name_has_word(form->name, "old-password current-password");
	return true;
}

static bool can_be_forged(const struct route *route)
{
	struct reading reading = {0};
	const struct guard *sign_in = route_guard(route, GUARD_SIGN_IN);
	form_walk(form_body(route->function), note_reading, &reading);
	return reading.has_form && !reading.has_old_password &&
	       (reading.has_session || (sign_in && name_has_word(sign_in->name, "login logged")));
}

void check_unprotected_forms(struct comparison *file)
{
	for (size_t i = 0; i < COUNT_OF(stakes); i++)
		vec_each (route, &file->head.all) {
			if (route->kind != ROUTE_DECLARED || route->method != NAME("POST") ||
			    !route->function || file->before[position_of(file, route)] ||
			    !name_has_word(route->path, stakes[i]) || route_is_public(route) ||
			    !can_be_forged(route))
				continue;
			if (project_may_name(route->source->view,
					     source_code_language(route->source)->family,
					     PROTECTIONS))
				return;
			struct finding finding = access_finding(RULE_CSRF, route, "form");
			finding.message = xformat("`%s` takes a form from whoever has the "
						  "session's cookie, and nothing in the "
						  "project checks for forged requests. A page on "
						  "another site can send it for a signed-in user.",
						  route_title(route));
			free(finding.fix);
			finding.fix = xstrdup(
				"Check a token on each form, or set the cookie's `SameSite`.");
			access_send(file, route, &finding);
			return;
		}
}

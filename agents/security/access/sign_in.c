/* A sign-in that tells a stranger which accounts exist, and a sign-up that lets one choose a role.
 */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define SIGN_IN_WORDS "login log-in signin sign-in token authenticate"
#define RECOVERY_WORDS "forgot forgotpassword reset recover"
#define SIGN_UP_WORDS "register registration signup sign-up"
#define LOGGERS "log logger logging slog console audit"
#define ACCOUNT_WORDS "user username account email"
#define UNKNOWN_WORDS "not-found not-exist doesn-t-exist no-such no-user no-account unknown not-registered"
#define ABSENT_WORDS UNKNOWN_WORDS " invalid incorrect"
#define WRONG_WORDS "wrong incorrect invalid not-correct"
#define RANK_WORDS "admin is-admin is-staff is-superuser"

struct refusals {
	const struct form *no_account, *wrong_password;
	const struct form *other; /* a refusal that does not say what was wrong */
	bool takes_token;
};

static bool note_refusal(const struct form *form, void *context)
{
	struct refusals *found = context;
	const struct form *callee = form_callee(form);
	if (form->kind == FORM_CALL && (name_has_word(final_name(form_object(callee)), LOGGERS) ||
					name_has_word(final_name(callee), LOGGERS " print")))
		return false;
	found->takes_token |= form->kind != FORM_CALL && name_has_word(final_name(form), "new-password confirm-password");
	if (form->kind != FORM_TEXT || !strchr(form->name, ' '))
		return true;
	bool of_account = name_has_word(form->name, ACCOUNT_WORDS),
	     of_password = name_has_word(form->name, "password");
	if (of_account && !of_password && name_has_word(form->name, ABSENT_WORDS) &&
	    !name_has_word(form->name, "format address token code"))
		found->no_account = form;
	if (of_password && !name_has_word(form->name, "or credentials combination") &&
	    !strchr(form->name, '/') && name_has_word(form->name, WRONG_WORDS))
		found->wrong_password = form;
	else if (name_has_word(form->name, WRONG_WORDS) && (of_password || name_has_word(form->name, "credentials")))
		found->other = form;
	return true;
}

/* Accepts NULL. */
static bool serves(const struct route *route, const char *words)
{
	return route && route_is_served(route) && route->function &&
	       (name_has_word(route->path, words) || name_has_word(route->name, words));
}

static struct refusals refusals_of(const struct route *route)
{
	struct refusals found = {0};
	bool recovers = serves(route, RECOVERY_WORDS) && !route_limits_access(route) &&
			(name_has_word(route->path, "forgot password") || name_has_word(route->name, "forgot password"));
	if (recovers || serves(route, SIGN_IN_WORDS))
		form_walk(form_body(route->function), note_refusal, &found);
	bool is_plain = found.no_account && name_has_word(found.no_account->name, UNKNOWN_WORDS);
	found.wrong_password = found.wrong_password ?: is_plain ? found.other : NULL;
	/* Who comes with a token to set a new password has shown that the account is theirs. */
	bool tells = recovers ? is_plain && !found.takes_token : found.no_account && found.wrong_password;
	return tells ? found : (struct refusals){0};
}

static void check_refusals(struct comparison *file, const struct route *route,
			   const struct route *before)
{
	struct refusals found = refusals_of(route);
	if (!found.no_account || refusals_of(before).no_account)
		return;
	struct finding finding = access_finding("security/account-enumeration", route, "refusal");
	finding.line = finding.end_line = found.no_account->line;
	finding.message = xformat("`%s` %s, so anyone can find out which accounts exist.",
				  route_title(route), found.wrong_password ? "answers an unknown account and a wrong password differently" : "says when an account is unknown");
	if (found.wrong_password)
		finding_add_evidence(&finding, route->source->path, found.wrong_password->line,
			     "A wrong password gets this answer");
	access_send(file, route, &finding);
}

struct rank_search {
	const struct route *route;
	const struct form *field;
};

static bool note_chosen_rank(const struct form *form, void *context)
{
	struct rank_search *search = context;
	const struct form *field = form->kind == FORM_PAIR ? form_key(form) : form_target(form);
	const char *name = final_name(field);
	bool is_set =
		form->kind == FORM_PAIR || (form->kind == FORM_ASSIGN && field->kind == FORM_FIELD);
	if (is_set && name && !search->field && name_has_word(name, RANK_WORDS) &&
	    terms_of(search->route->source, name) & TERM_PRIVILEGED_FIELDS &&
	    route_reads_input(search->route, form_value(form), RANK_WORDS))
		search->field = field;
	return true;
}

static const struct form *chosen_rank(const struct route *route)
{
	struct rank_search search = {.route = route};
	if (serves(route, SIGN_UP_WORDS) && !route_limits_access(route))
		form_walk(form_body(route->function), note_chosen_rank, &search);
	return search.field;
}

static void check_rank(struct comparison *file, const struct route *route,
		       const struct route *before)
{
	const struct form *field = chosen_rank(route);
	if (!field || chosen_rank(before))
		return;
	struct finding finding =
		access_finding("security/mass-assignment", route, final_name(field));
	finding.line = finding.end_line = field->line;
	finding.message = xformat("`%s` takes `%s` from the request, so whoever signs up can "
				  "choose it.",
				  route_title(route), final_name(field));
	access_send(file, route, &finding);
}

void check_sign_in(struct comparison *file)
{
	vec_each (route, &file->head.all) {
		check_refusals(file, route, file->before[position_of(file, route)]);
		check_rank(file, route, file->before[position_of(file, route)]);
	}
}

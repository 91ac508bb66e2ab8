/* A sign-in that tells a stranger which accounts exist, a sign-up that lets one choose a role, and
 * a reset of a password that asks for no proof. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define SIGN_IN_WORDS "login log-in signin sign-in token authenticate"
#define RECOVERY_WORDS "forgot forgotpassword reset recover"
#define SIGN_UP_WORDS "register registration signup sign-up"
#define LOGGERS "log logger logging slog console audit"
#define ACCOUNT_WORDS "user username account email"
#define UNKNOWN_WORDS \
	"not-found not-exist doesn-t-exist no-such no-user no-account unknown not-registered"
#define ABSENT_WORDS UNKNOWN_WORDS " invalid incorrect"
#define WRONG_WORDS "bad wrong incorrect invalid not-correct"
#define RANK_WORDS "admin is-admin is-staff is-superuser role"
#define CWE_WEAK_RECOVERY 640

struct refusals {
	const struct form *no_account, *wrong_password;
	const struct form *other; /* a refusal that does not say what was wrong */
	bool is_plain;            /* `no_account` cannot be meant for a wrong password too */
	bool takes_token;
};

static bool note_refusal(const struct form *form, void *context)
{
	struct refusals *found = context;
	const struct form *callee = form_callee(form);
	if (form->kind == FORM_CALL && (name_has_word(final_name(form_object(callee)), LOGGERS) ||
					name_has_word(final_name(callee), LOGGERS " print")))
		return false;
	found->takes_token |= form->kind != FORM_CALL &&
			      name_has_word(final_name(form), "new-password confirm-password");
	/* A message may name the account by a variable. */
	auto_buf struct buf words = BUF_INIT(KIB);
	for (uint32_t i = 0; form->kind == FORM_CONCAT && i < form->count; i++)
		buf_printf(&words, "%s ", final_name(form->kids[i]) ?: "");
	const char *text = form->kind == FORM_TEXT ? form->name : buf_text(&words);
	if (!strchr(text, ' '))
		return true;
	bool of_account = name_has_word(text, ACCOUNT_WORDS),
	     of_password = name_has_word(text, "password");
	if (of_account && !of_password && name_has_word(text, ABSENT_WORDS) &&
	    !name_has_word(text, "format address token code")) {
		found->no_account = form;
		found->is_plain = name_has_word(text, UNKNOWN_WORDS);
	}
	if (of_password && !name_has_word(text, "or credentials combination") &&
	    !strchr(text, '/') && name_has_word(text, WRONG_WORDS))
		found->wrong_password = form;
	else if (name_has_word(text, WRONG_WORDS) &&
		 (of_password || name_has_word(text, "credentials")))
		found->other = form;
	return true;
}

/* Accepts NULL. */
static bool serves(const struct route *route, const char *words)
{
	return route && route_is_served(route) && route->function &&
	       (name_has_word(route->path, words) || name_has_word(route->name, words));
}

/* Also Rails's action, and a function that checks a password for a route. */
static bool signs_in(const struct route *route)
{
	return serves(route, SIGN_IN_WORDS) ||
	       (route && route->function &&
		(route->kind == ROUTE_HELPER
			 ? words_contain("authenticate authenticate_user authenticateUser",
					 route->name)
			 : route->name == NAME("create") &&
				   name_has_word(route->owner, "sessions")));
}

static struct refusals refusals_of(const struct route *route)
{
	struct refusals found = {0};
	bool recovers = serves(route, RECOVERY_WORDS) && !route_limits_access(route) &&
			(name_has_word(route->path, "forgot password") ||
			 name_has_word(route->name, "forgot password"));
	if (recovers || signs_in(route))
		form_walk(form_body(route->function), note_refusal, &found);

	found.wrong_password = found.wrong_password ?: found.is_plain ? found.other : NULL;
	/* Who comes with a token to set a new password has shown that the account is theirs. */
	bool tells = recovers ? found.is_plain && !found.takes_token
			      : found.no_account && found.wrong_password;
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
	finding.message = xformat(
		"`%s` %s, so anyone can find out which accounts exist.", route_title(route),
		found.wrong_password ? "answers an unknown account and a wrong password differently"
				     : "says when an account is unknown");
	if (found.wrong_password)
		finding_add_evidence(&finding, route->source->path, found.wrong_password->line,
				     "A wrong password gets this answer");
	access_send(file, route, &finding);
}

struct rank_search {
	const struct route *route;
	const struct form *field;
	bool tests_role;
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
	search->tests_role |= form->kind == FORM_IF &&
			      route_reads_input(search->route, form_condition(form), "role");
	return true;
}

static const struct form *chosen_rank(const struct route *route)
{
	struct rank_search search = {.route = route};
	if (serves(route, SIGN_UP_WORDS) && !route_limits_access(route))
		form_walk(form_body(route->function), note_chosen_rank, &search);
	/* One may choose among roles, as a buyer's and a seller's. */
	return search.tests_role && name_has_word(final_name(search.field), "role") ? NULL
										    : search.field;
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

struct reset {
	const struct form *sets;
	bool asks_proof;
};

static bool note_reset(const struct form *form, void *context)
{
	struct reset *reset = context;
	const struct form *target = form->kind == FORM_ASSIGN ? form_target(form) : form_none();
	if ((target->kind == FORM_FIELD && name_has_word(target->name, "password")) ||
	    (form->kind == FORM_CALL &&
	     name_has_word(final_name(form), "set-password update-password")) ||
	    (form->kind == FORM_TEXT && wildcard_matches("update * set *password*", form->name)))
		reset->sets = form;
	if (form->kind == FORM_NAME || form->kind == FORM_FIELD ||
	    (form->kind == FORM_TEXT && !strchr(form->name, ' ')))
		reset->asks_proof |= name_has_word(
			form->name, "token code otp pin key answer old current signature verify "
				    "check compare authenticate random secrets send");
	return true;
}

/* Where it sets the password of the account that the request names, with no proof. Accepts NULL. */
static const struct form *unproven_reset(const struct route *route)
{
	struct reset reset = {0};
	if (!serves(route, RECOVERY_WORDS) || route_limits_access(route))
		return NULL;
	form_walk(route->function, note_reset, &reset);
	const struct form *body = form_body(route->function);
	return reset.sets && !reset.asks_proof &&
			       route_reads_input(route, body, "email username") &&
			       route_reads_input(route, body, "password") &&
			       !asks_who_calls(route->source, body, TERM_CURRENT_USER | TERM_CHECKS)
		       ? reset.sets
		       : NULL;
}

static void check_reset(struct comparison *file, struct route *route, const struct route *before)
{
	const struct form *sets = unproven_reset(route);
	if (sets)
		route_complete(route);
	if (!sets || route_limits_access(route) || unproven_reset(before) ||
	    file->reported[position_of(file, route)])
		return;
	struct finding finding = access_finding(RULE_AUTHORIZATION, route, "reset");
	finding.cwe = CWE_WEAK_RECOVERY;
	finding.message = xformat("`%s` sets the password of whichever account the request names, "
				  "and asks for no token and no old password.",
				  route_title(route));
	free(finding.fix);
	finding.fix = xstrdup("Send a random token to the account's address, and ask for it here.");
	finding_add_evidence(&finding, route->source->path, sets->line, "The password is set here");
	access_send(file, route, &finding);
}

void check_sign_in(struct comparison *file)
{
	vec_each (route, &file->head.all) {
		check_refusals(file, route, file->before[position_of(file, route)]);
		check_reset(file, route, file->before[position_of(file, route)]);
		check_rank(file, route, file->before[position_of(file, route)]);
	}
}

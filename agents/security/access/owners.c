/* A record that is fetched by a request's id, with no test of whose it is. */
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/words.h"
#include "agents/security/access/checks.h"
#include "agents/web/tables.h"

#define MAX_USES_COMPARED 200
#define OWNER_FIELDS                                                                        \
	"owner owner_id ownerId OwnerID user user_id userId UserID recipient recipient_id " \
	"receiver_id uploaded_by tenant_id patient_id customer_id"
/* What its owner shows to others. */
#define SHOWN_MODELS                                                                         \
	"post article comment review product profile photo image video event page question " \
	"answer topic thread listing item book recipe story course"

struct use {
	const struct route *route;
	struct route handler;
	struct lookup lookup;
	bool is_tested, is_new, is_first;
};
typedef VEC(struct use) uses;

static bool tests_owner(const struct route *route)
{
	vec_each (guard, &route->guards)
		if (guard->kind == GUARD_ROLE && guard->is_inline)
			return true;
	return false;
}

/* Whether the base had such a lookup of the model. */
static bool had_lookup(const struct route *before, const char *model, bool is_scoped)
{
	auto_vec lookups found = {0};
	if (before)
		route_lookups(before, &found);
	vec_each (lookup, &found)
		if (lookup->model == model && lookup->is_scoped == is_scoped && lookup->is_by_id)
			return true;
	return false;
}

static struct finding owner_finding(const struct use *use, const char *why)
{
	struct finding finding = access_finding(RULE_AUTHORIZATION, use->route, use->lookup.model);
	finding.cwe = CWE_USER_CONTROLLED_KEY;
	finding.severity = SEVERITY_MEDIUM;
	finding.message =
		xformat("`%s` fetches a record of `%s` by its id and does not test whose it "
			"is, %s. A user can reach another's record by changing the id.",
			route_title(use->route), use->lookup.model, why);
	free(finding.fix);
	finding.fix =
		xstrdup("Look the record up among the current user's, or compare its owner with "
			"the current user.");
	finding_add_evidence(&finding, use->handler.source->path, use->lookup.at->line,
			     "The record is fetched here");
	return finding;
}

bool model_is_shown(const char *model)
{
	return name_has_word(model, SHOWN_MODELS);
}

static bool is_of_private_model(const struct use *use)
{
	auto_free char *plural = xformat("%ss", use->lookup.model);
	unsigned terms = terms_of(use->route->source, plural);
	return terms & TERM_PRIVATE_ROUTES && !(terms & TERM_ACCOUNT_MODELS);
}

const struct form *owner_field(const struct form *form)
{
	bool is_named = form->kind == FORM_NAME || form->kind == FORM_TEXT;
	if (is_named && words_contain(OWNER_FIELDS, form->name))
		return form;
	/* A reference to a user under any name, but for who wrote or touched the record. */
	const struct form *key = form->kind == FORM_ASSIGN ? form_value(form) : form_none();
	if (key->kind == FORM_CALL && key->count > 1 &&
	    words_contain("ForeignKey OneToOneField", final_name(key) ?: "") &&
	    words_contain("User auth.User AUTH_USER_MODEL user.id users.id",
			  final_name(key->kids[1]) ?: "") &&
	    !name_has_word(final_name(form_target(form)),
			   "by author creator editor assignee assigned reviewer manager"))
		return form_target(form);
	form_each (child, form) {
		const struct form *found = child->kind == FORM_FUNCTION ? NULL : owner_field(child);
		if (found)
			return found;
	}
	return NULL;
}

/* Where the user is sent afterwards, or what is logged, decides nothing. */
bool asks_who_calls(struct source *source, const struct form *form, unsigned terms)
{
	if (form->kind == FORM_CALL && wildcard_matches("redirect*", final_name(form) ?: ""))
		return false;
	if (form->kind == FORM_CALL &&
	    words_contain("log logger logging LOG",
			  final_name(form_object(form_callee(form))) ?: ""))
		return false;
	/* Nor does a user that is only handed to a page. */
	if (form->kind == FORM_CALL &&
	    words_contain("render_template render TemplateResponse", final_name(form) ?: "")) {
		form_each_item (argument, form)
			if (!(argument->kind == FORM_PAIR &&
			      form_value(argument)->kind == FORM_NAME) &&
			    asks_who_calls(source, argument, terms))
				return true;
		return false;
	}
	form_each (child, form)
		if (asks_who_calls(source, child, terms))
			return true;
	return terms_of_form(source, form) & terms ||
	       (form->kind == FORM_INDEX && final_name(form_object(form)) == NAME("session"));
}

struct name_search {
	const char *name;
	bool found;
};

static bool note_name(const struct form *form, void *context)
{
	struct name_search *search = context;
	search->found |= form->kind == FORM_NAME && form->name == search->name;
	return !search->found;
}

bool handler_asks_who_calls(const struct route *handler, unsigned terms)
{
	const struct form *function = handler->function;
	form_each_item (parameter, form_parameters(function)) {
		struct name_search use = {.name = final_name(form_target(parameter))};
		if (!asks_who_calls(handler->source, parameter, terms))
			continue;
		form_walk(form_body(function), note_name, &use);
		if (use.found || !use.name ||
		    asks_who_calls(handler->source, parameter, TERM_CHECKS))
			return true;
	}
	return asks_who_calls(handler->source, form_body(function), terms) ||
	       asks_who_calls(handler->source, form_decorators(function),
			      terms & ~TERM_CURRENT_USER);
}

/* The body of the model's class, or else an imported file of its name, which has its schema. */
static struct definition declared_fields(struct source *from, const char *name)
{
	struct definition model = find_model(from, name);
	if (model.form && model.form->kind == FORM_CLASS)
		return (struct definition){model.source, form_body(model.form)};
	vec_each (import, source_imports(from)) {
		struct source *target =
			strcasestr(import->module, name) ? import_target(from, import) : NULL;
		if (target && name_has_word(target->path, "model models"))
			return (struct definition){target, source_form(target)};
	}
	return (struct definition){0};
}

static bool note_write(const struct form *form, void *writes)
{
	*(bool *)writes |=
		form->kind == FORM_CALL
			? words_contain("save commit delete destroy update findByIdAndUpdate "
					"findByIdAndDelete Save Updates Delete",
					final_name(form) ?: "")
			: form->kind == FORM_TEXT &&
				  (wildcard_matches("update * set *", form->name) ||
				   wildcard_matches("delete from *", form->name));
	return true;
}

/* Each account is its own user's, so changing one by its id takes a test. */
static bool changes_account(const struct use *use)
{
	bool writes = false;
	if (use->lookup.model == NAME("user"))
		form_walk(form_body(use->handler.function), note_write, &writes);
	return writes && route_guard(use->route, GUARD_SIGN_IN) &&
	       !route_guard(use->route, GUARD_SIGN_IN)->is_shared;
}

/* A page that asks for a user by itself, of a record that is not made to be shown. */
static bool has_own_sign_in(const struct use *use)
{
	const struct guard *sign_in = route_guard(use->route, GUARD_SIGN_IN);
	return sign_in && !sign_in->is_shared && !model_is_shown(use->lookup.model);
}

/* With no route to compare it with, the model's own field says that each record is someone's. */
static void check_by_model(struct comparison *file, const struct use *use)
{
	const struct route *route = use->route;
	struct source *source = route->source;
	/* A controller's sign-in guard is mostly its base class's. */
	bool has_user = route_guard(route, GUARD_SIGN_IN) ||
			(route->kind == ROUTE_HANDLER && strstr(source->code, "current_user"));
	bool is_account = changes_account(use);
	if (!has_user ||
	    !(route->changes_state || is_account || is_of_private_model(use) ||
	      has_own_sign_in(use)) ||
	    !use->is_first ||
	    (terms_of_words(source, source->path) | terms_of_words(source, route->path)) &
		    TERM_ROLE_GUARDS ||
	    handler_asks_who_calls(&use->handler, TERM_CURRENT_USER | TERM_CHECKS |
							  (is_account ? 0 : TERM_OWNERS)))
		return;
	struct definition model = declared_fields(use->handler.source, use->lookup.model);
	const struct form *field = model.form ? owner_field(model.form) : NULL;
	struct table_column owner = {model.source, field ? field->line : 0, field != NULL};
	if (!model.form && !is_account && has_own_sign_in(use))
		owner = table_column(source, use->lookup.model, OWNER_FIELDS);
	if ((!owner.is_there && !is_account) ||
	    calls_new_check(route, NULL, &(struct guard){.kind = GUARD_ROLE}))
		return;
	struct finding finding = owner_finding(use, is_account ? "although it changes the account"
							       : "although each has an owner");
	if (!is_account)
		finding_add_evidence(&finding, owner.source->path, owner.line,
				     "The owner is declared here");
	access_send(file, route, &finding);
}

static bool is_sibling(const struct use *use, const struct use *other)
{
	bool is_private = is_of_private_model(use);
	/* What only its owner may change, such as a post, others may often read. */
	return other->route != use->route && route_is_served(other->route) &&
	       (other->route->changes_state == use->route->changes_state ||
		((use->route->changes_state || is_private) && other->is_tested));
}

static void compare_siblings(struct comparison *file, const struct use *use, const uses *all)
{
	size_t tested = 0, untested = 0;
	struct finding finding = owner_finding(use, "although the routes beside it do");
	for (size_t i = 0; i < MIN_OF(all->len, MAX_USES_COMPARED); i++) {
		const struct use *other = &all->items[i];
		if (!is_sibling(use, other) ||
		    (!other->is_tested && route_guard(other->route, GUARD_ROLE)))
			continue;
		/* A handler's test is of the record that it fetches first. */
		tested += other->lookup.is_scoped || (other->is_tested && other->is_first);
		untested += !other->is_tested && !(other->is_new && other->lookup.is_by_id);
		auto_free char *note = xformat("`%s` tests the owner", route_title(other->route));
		if (other->is_tested && finding.evidence.len <= MAX_NEIGHBOURS_SHOWN)
			finding_add_evidence(&finding, other->handler.source->path,
					     other->lookup.at->line, note);
	}
	if (tested > 2 * untested &&
	    !calls_new_check(use->route, NULL, &(struct guard){.kind = GUARD_ROLE})) {
		access_send(file, use->route, &finding);
		return;
	}
	finding_release(&finding);
	if (!untested || changes_account(use))
		check_by_model(file, use);
}

static void check_use(struct comparison *file, const struct use *use, const uses *all)
{
	size_t position = position_of(file, use->route);
	const struct route *before = file->before[position];
	if (use->is_tested || !use->is_new || !use->lookup.is_by_id || file->reported[position])
		return;
	vec_each (guard, &use->route->guards)
		if (guard->kind == GUARD_UNKNOWN)
			guard_learn(guard);
	if (had_lookup(before, use->lookup.model, true) &&
	    !had_lookup(use->route, use->lookup.model, true)) {
		struct finding finding = owner_finding(use, "although it did before this change");
		access_send(file, use->route, &finding);
	} else if (route_is_served(use->route) && use->lookup.takes_input &&
		   !route_guard(use->route, GUARD_ROLE) && !route_may_be_public(use->route) &&
		   !had_lookup(use->route, use->lookup.model, true)) {
		compare_siblings(file, use, all);
	}
}

void check_owners(struct comparison *file)
{
	auto_map struct map by_model = {0};
	vec_each (route, &file->head.all) {
		auto_vec lookups found = {0};
		/* Reading another file is worth it for a new route that takes an id. */
		bool is_worth_reading = !file->before[position_of(file, route)] &&
					name_has_word(route->path, "id pk uuid") &&
					route_guard(route, GUARD_SIGN_IN) &&
					!route_guard(route, GUARD_ROLE);
		struct route handler = is_worth_reading ? route_handler(route) : *route;
		/* A handler that brings its own guard is judged in its own file. */
		if (is_worth_reading && handler.source != route->source &&
		    route_guard(route, GUARD_SIGN_IN)->source == handler.source)
			continue;
		if (handler.function != route->function)
			route_complete(route);
		route_lookups(&handler, &found);
		vec_each (lookup, &found) {
			struct map_entry *entry =
				map_insert(&by_model, lookup->model, strlen(lookup->model));
			uses *all = entry->value = entry->value ?: xcalloc(1, sizeof(*all));
			vec_push(all,
				 (struct use){route, handler, *lookup,
					      lookup->is_scoped || tests_owner(route),
					      !had_lookup(file->before[position_of(file, route)],
							  lookup->model, false),
					      lookup == found.items});
		}
	}
	map_each (entry, &by_model) {
		auto_free uses *all = entry->value;
		vec_each (use, all)
			check_use(file, use, all);
		vec_release(all);
	}
}

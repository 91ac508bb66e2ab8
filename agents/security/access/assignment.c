/* A record whose fields are all set from a request. */
#include "agents/security/access/checks.h"

/* The field that makes the model worth attacking, or NULL. */
static const struct form *privileged_field(struct source *from, const char *model,
					   struct source **where)
{
	struct definition definition = find_model(from, model);
	*where = definition.source;
	return definition.form ? find_term(definition.source, form_body(definition.form),
					   TERM_PRIVILEGED_FIELDS)
			       : NULL;
}

/* Its guard may be a base class's, so a word anywhere in the file counts. */
static bool is_for_administrators(const struct route *route)
{
	struct source *source = route->source;
	return terms_of_words(source, source->path) & TERM_ROLE_GUARDS ||
	       strcasestr(source->code, "authoriz") || strstr(source->code, "admin?") ||
	       strstr(source->code, "_admin\n") || strstr(source->code, "Admin") ||
	       strstr(source->code, "require_");
}

/* The same among the fields that a framework fills. An annotation may forbid that. */
static const struct form *bindable_field(struct source *from, const char *model,
					 struct source **where)
{
	struct definition definition = find_model(from, model);
	*where = definition.source;
	form_each_item (member, definition.form ? form_body(definition.form) : form_none())
		if (member->kind == FORM_ASSIGN && !(member->aside && member->aside->count) &&
		    terms_of_form(definition.source, form_target(member)) & TERM_PRIVILEGED_FIELDS)
			return form_target(member);
	return NULL;
}

static void report(struct comparison *file, const struct route *route,
		   const struct mass_write *write)
{
	struct source *where = NULL;
	const char *model = write->model ? write->model : "a record";
	const struct form *field = write->is_bound ? bindable_field(route->source, model, &where)
				   : write->model  ? privileged_field(route->source, model, &where)
						   : NULL;
	if (write->is_bound && (!field || route_guard(route, GUARD_ROLE)))
		return;
	struct finding finding = access_finding("security/mass-assignment", route, model);
	finding.line = finding.end_line = write->at->line;
	if (write->field) {
		finding.message = xformat("`%s` is among the fields of `%s` that a request may "
					  "set, and nothing here limits that to administrators.",
					  write->field, model);
		access_send(file, route, &finding);
		return;
	}
	if (!field && !(terms_of(route->source, write->model) & TERM_ACCOUNT_MODELS))
		finding.severity = SEVERITY_LOW;
	finding.message =
		xformat("All that the request holds is written to %s%s%s, so its sender can "
			"set any field, such as `%s`.",
			write->model ? "`" : "", model, write->model ? "`" : "",
			field ? final_name(field) : "id");
	if (field)
		finding_add_evidence(&finding, where->path, field->line,
				     "The field is declared here");
	access_send(file, route, &finding);
}

/* A form or a serializer whose `Meta` takes every field of an account, all but some, or its rights.
 */
struct open_form {
	struct source *source;
	const struct form *fields;
};

/* As a form for signing up does. */
static bool lists_password(const struct form *fields)
{
	form_each_item (field, fields)
		if (final_name(field) == NAME("password"))
			return true;
	return false;
}

static bool find_open_form(const struct form *form, void *context)
{
	struct open_form *search = context;
	if (form->kind != FORM_CLASS)
		return form->kind != FORM_FUNCTION;
	if (form->name != NAME("Meta"))
		return !name_has_word(form->name, "admin filter resource");
	const struct form *fields = NULL;
	bool is_account = false, is_limited = false;
	form_each_item (member, form_body(form)) {
		const char *name = final_name(form_target(member));
		const struct form *value = form_value(member);
		is_account |=
			name == NAME("model") &&
			words_contain("User CustomUser get_user_model", final_name(value) ?: "");
		is_limited |= name == NAME("read_only_fields") ||
			      (name == NAME("exclude") &&
			       find_term(search->source, value, TERM_PRIVILEGED_FIELDS));
		if (name == NAME("fields") &&
		    find_term(search->source, value, TERM_PRIVILEGED_FIELDS) &&
		    lists_password(value))
			fields = member;
		if (name == NAME("exclude") ||
		    (name == NAME("fields") && final_name(value) == NAME("__all__")))
			fields = member;
	}
	if (is_account && !is_limited && !search->fields)
		search->fields = fields;
	return false;
}

static struct open_form open_form_in(const struct routes *routes)
{
	struct open_form search = {.source = routes->all.len ? routes->all.items[0].source : NULL};
	if (search.source && strstr(search.source->code, "Meta") &&
	    !name_has_word(search.source->path, "admin"))
		form_walk(search.source->form, find_open_form, &search);
	return search;
}

static void check_open_form(struct comparison *file)
{
	struct open_form found = open_form_in(&file->head);
	if (!found.fields || open_form_in(&file->base).fields)
		return;
	struct route place = {.source = found.source,
			      .at = found.fields,
			      .path = "",
			      .name = "Meta",
			      .owner = ""};
	struct finding finding = access_finding("security/mass-assignment", &place, "fields");
	finding.message = xstrdup("These fields of an account include its rights, so a request can "
				  "set one such as `is_staff`.");
	access_send(file, &place, &finding);
}

void check_mass_assignment(struct comparison *file)
{
	check_open_form(file);
	auto_map struct map told = {0};
	size_t old = 0, now = 0;
	auto_vec mass_writes writes = {0};
	vec_each (route, &file->base.all)
		route_mass_writes(route, &writes);
	old = writes.len;
	vec_each (route, &file->head.all)
		route_mass_writes(route, &writes);
	now = writes.len - old;
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		writes.len = 0;
		if (before)
			route_mass_writes(before, &writes);
		size_t known = writes.len;
		route_mass_writes(route, &writes);
		for (size_t i = 2 * known; now > old && i < writes.len; i++) {
			struct map_entry *entry = map_insert(
				&told, (const void *)&writes.items[i].at, sizeof(void *));
			if (!entry->value &&
			    !(writes.items[i].field && is_for_administrators(route)))
				report(file, route, &writes.items[i]);
			entry->value = file;
		}
	}
}

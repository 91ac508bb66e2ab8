#include "agents/web/records.h"

#include <ctype.h>

#include "agents/code/mentions.h"
#include "agents/job/words.h"

#define MAX_ALIASES 2
#define ID_WORDS "id pk uuid uid aid cid mid nid oid pid rid tid"
#define NO_MODELS                                                                             \
	"db session this self objects query req request params args form body store storage " \
	"prisma database models c ctx h r s conn cursor cur json headers cookies object cache"

struct search {
	const struct route *route;
	struct map values;   /* what each variable was last given */
	struct map types;    /* ... and was declared as */
	const char *decoded; /* the variable that a request has filled */
	lookups *lookups;
	mass_writes *writes;
};

/* One spelling for `Post`, `posts`, `postRepository` and `GetPostByID`; NULL if nothing is left. */
static const char *model_in(const char *name)
{
	static const char *const prefixes[] = {"get", "find", "load", "fetch", "delete", "remove"};
	static const char *const suffixes[] = {"repository", "repo",  "service", "dao",
					       "mapper",     "model", "s"};
	auto_free char *copy = xstrdup(name + strspn(name, "$@"));
	char *word = copy;
	for (char *at = word; *at; at++)
		if (at > word && (text_starts_with(at, "By") || text_starts_with(at, "Of") ||
				  text_starts_with(at, "_by")))
			*at = '\0';
		else
			*at = (char)tolower((unsigned char)*at);
	if (words_contain(NO_MODELS, word))
		return NULL;
	for (size_t i = 0; i < COUNT_OF(prefixes) && word == copy; i++)
		word += text_starts_with(word, prefixes[i]) ? strlen(prefixes[i]) : 0;
	word += strspn(word, "_");
	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (text_ends_with(word, suffixes[i]) && strlen(word) > strlen(suffixes[i]))
			word[strlen(word) - strlen(suffixes[i])] = '\0';
	return *word && !words_contain(
				"expanded one all first or_404 orfail unique object_or_404 many",
				word)
		       ? name_of(word)
		       : NULL;
}

static const char *table_in(const char *sql)
{
	const char *from = strcasestr(sql, "from ") ? strcasestr(sql, "from ") + strlen("from ")
			   : strncasecmp(sql, "update ", strlen("update ")) == 0
				   ? sql + strlen("update ")
				   : NULL;
	return from ? model_in(name_of_bytes(from, strcspn(from, " \n;,"))) : NULL;
}

static bool names_class(const struct form *form)
{
	return (form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
	       isupper((unsigned char)*form->name) && !name_has_word(form->name, ID_WORDS);
}

static const char *model_of(struct source *source, const struct form *call)
{
	const char *model = NULL;
	for (const struct form *link = call; !model && link->kind != FORM_NONE;
	     link = link->kind == FORM_CALL ? form_callee(link) : form_object(link)) {
		const struct form *first =
			link->kind == FORM_CALL && link->count > 1 ? link->kids[1] : NULL;
		if (first && first->kind == FORM_TEXT)
			model = table_in(first->name);
		else if (first &&
			 ((first->kind == FORM_NAME &&
			   (names_class(first) || first->flags & FORM_BY_REFERENCE)) ||
			  (names_class(first) && final_name(form_object(first)) == NAME("models"))))
			model = model_in(first->name);
		else if (first && first->kind == FORM_CALL &&
			 (final_name(link) == NAME("get_object_or_404") ||
			  (words_contain("exec execute scalar scalars", final_name(link) ?: "") &&
			   terms_of_form(source, first) & TERM_LOOKUPS)))
			model = model_of(source, first);
		else if (link->kind == FORM_NAME || link->kind == FORM_FIELD)
			model = !(terms_of(source, link->name) & TERM_LOOKUPS) ||
						wildcard_matches("*by*id", link->name)
					? model_in(link->name)
					: NULL;
	}
	return model;
}

static bool holds_id(struct source *source, const struct form *form)
{
	const char *name = form->kind == FORM_CALL ? NULL : final_name(form);
	if (find_term(source, form, TERM_CURRENT_USER) == form)
		return false;
	if (name && !strchr(name, ' ') && name_has_word(name, ID_WORDS))
		return !find_term(source, form, TERM_CURRENT_USER);
	form_each (child, form)
		if (child != form_key(form) && child->kind != FORM_FUNCTION &&
		    holds_id(source, child))
			return true;
	return false;
}

static bool is_scoped(const struct search *search, const struct form *form)
{
	struct source *source = search->route->source;
	const struct form *value =
		form->kind == FORM_NAME ? map_get(&search->values, form->name) : NULL;
	if (terms_of_form(source, form) & (TERM_CURRENT_USER | TERM_OWNERS) ||
	    (value && find_term(source, value, TERM_CURRENT_USER)))
		return true;
	form_each (child, form)
		if (child->kind != FORM_FUNCTION && is_scoped(search, child))
			return true;
	return false;
}

static bool takes_input(const struct search *search, const struct form *form, bool follows_names)
{
	const char *name = final_name(form);
	if (name && form->kind != FORM_TEXT &&
	    name_has_word(name, "params param args form body query kwargs post vars"))
		return true;
	form_each_item (parameter, form_parameters(search->route->function))
		if (form->kind == FORM_NAME && final_name(form_target(parameter)) == name &&
		    !words_contain("req request $request ctx self", name) &&
		    !(parameter->flags & FORM_SELF))
			return true;
	const struct form *value =
		form->kind == FORM_NAME && follows_names ? map_get(&search->values, name) : NULL;
	if (value && value->end < form->start &&
	    !(terms_of_form(search->route->source, value) & TERM_LOOKUPS &&
	      model_of(search->route->source, value)))
		return takes_input(search, value, false);
	form_each (child, form)
		if (child->kind != FORM_FUNCTION && takes_input(search, child, follows_names))
			return true;
	return false;
}

static void note_value(struct search *search, const struct form *form)
{
	if (form->kind == FORM_ASSIGN && form_target(form)->kind == FORM_NAME)
		map_put(&search->values, form_target(form)->name, (void *)form_value(form));
}

/* `get_invoice(db, invoice_id)`. */
static const char *model_of_helper(const struct form *call)
{
	const char *name = call->kind == FORM_CALL ? final_name(call) : NULL;
	const char *model =
		name && (text_starts_with(name, "get") || text_starts_with(name, "delete"))
			? model_in(name)
			: NULL;
	if (!model)
		return NULL;
	form_each_item (argument, call) {
		const struct form *id =
			argument->kind == FORM_PAIR ? form_value(argument) : argument;
		const char *own = id->kind == FORM_NAME ? id->name : "";
		size_t len = strlen(own) > strlen("_id") ? strlen(own) - strlen("Id") : 0;
		if (len && words_contain("id Id ID", own + len) &&
		    strncasecmp(own, model, len - (own[len - 1] == '_')) == 0)
			return model;
	}
	return NULL;
}

/* The table of a call such as a project's own `query_db("SELECT ...", [id])`, or NULL. */
static const char *table_of_call(const struct search *search, const struct form *call)
{
	const struct form *sql =
		call->kind == FORM_CALL && call->count > 1 ? call->kids[1] : form_none();
	sql = sql->kind == FORM_NAME ? map_get(&search->values, sql->name) ?: sql : sql;
	while (sql->kind == FORM_CONCAT && sql->count)
		sql = sql->kids[sql->count > 1 && sql->kids[0]->kind == FORM_TEXT &&
				!*sql->kids[0]->name];
	const char *text = sql->kind == FORM_TEXT ? sql->name + strspn(sql->name, " \t\r\n") : "";
	if (!wildcard_matches("select * from *", text) &&
	    !wildcard_matches("delete from *", text) && !wildcard_matches("update * set *", text))
		return NULL;
	return table_in(text);
}

static bool find_lookup(const struct form *form, void *context)
{
	struct search *search = context;
	struct source *source = search->route->source;
	note_value(search, form);
	const char *model =
		table_of_call(search, form)
			?: form->kind == FORM_CALL && terms_of_form(source, form) & TERM_LOOKUPS
			   ? model_of(source, form)
			   : model_of_helper(form);
	if (!model)
		return true;
	struct lookup lookup = {.at = form, .model = model, .is_scoped = is_scoped(search, form)};
	for (const struct form *link = form; link->kind == FORM_CALL;
	     link = form_object(form_callee(link)))
		form_each_item (argument, link) {
			bool has_id = argument->kind != FORM_TEXT && holds_id(source, argument);
			lookup.is_by_id |= has_id;
			lookup.is_scoped |= argument->kind == FORM_NAME &&
					    words_contain("user $user", argument->name);
			lookup.takes_input |= has_id && takes_input(search, argument, true);
		}
	vec_push(search->lookups, lookup);
	return false;
}

void route_lookups(const struct route *route, lookups *out)
{
	struct search search = {.route = route, .lookups = out};
	if (route->function)
		form_walk(form_body(route->function), find_lookup, &search);
	map_release(&search.values);
}

struct input_search {
	const char *name;
	const struct form *value;
};

static bool find_value(const struct form *form, void *context)
{
	struct input_search *search = context;
	const struct form *target = form->kind == FORM_ASSIGN ? form_target(form) : form_none();
	bool is_given = target->kind == FORM_NAME && target->name == search->name;
	for (uint32_t i = 1; target->kind == FORM_MAP && i < target->count; i++)
		is_given |= final_name(form_value(target->kids[i])) == search->name;
	search->value = is_given ? form_value(form) : search->value;
	return true;
}

/* Whether it is the request's path, query or body, or a part of one. */
static bool is_input(const struct route *route, const struct form *form, unsigned depth)
{
	const char *name = final_name(form);
	if (name && form->kind != FORM_TEXT && form->kind != FORM_CALL &&
	    words_contain("params args form body query json POST GET query_params $_GET $_POST "
			  "headers META Header",
			  name))
		return true;
	if (form->kind == FORM_CALL)
		return name && (words_contain("get_json Param PathValue FormValue input Query "
					      "GetHeader get_argument",
					      name) ||
				(words_contain("get Get", name) &&
				 is_input(route, form_object(form_callee(form)), depth)));
	if (form->kind != FORM_NAME)
		return form_object(form)->kind != FORM_NONE &&
		       is_input(route, form_object(form), depth);
	struct input_search search = {.name = name};
	form_walk(form_body(route->function), find_value, &search);
	if (search.value)
		return depth < MAX_ALIASES && is_input(route, search.value, depth + 1);
	form_each_item (parameter, form_parameters(route->function))
		if (final_name(form_target(parameter)) == name &&
		    (name_has_word(final_name(form_default(parameter)), "header query form") ||
		     (depth == 0 && form_default(parameter)->kind == FORM_NONE &&
		      name_has_word(final_name(form_type(parameter)),
				    "create signup register registration in payload body") &&
		      strstr(route->source->code, "fastapi"))))
			return true;
	/* A parameter that the path names. */
	return !depth && route->kind == ROUTE_DECLARED && text_has_word(route->path, name);
}

bool route_reads_input(const struct route *route, const struct form *form, const char *words)
{
	const struct form *key = form->kind == FORM_INDEX                     ? form_key(form)
				 : form->kind == FORM_CALL && form->count > 1 ? form->kids[1]
									      : form_none();
	const char *name = key->kind == FORM_TEXT                                ? key->name
			   : form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name
										 : NULL;
	if (name_has_word(name, words) && is_input(route, form, 0))
		return true;
	form_each (child, form)
		if (child->kind != FORM_FUNCTION &&
		    (form->kind != FORM_PAIR || child != form_key(form)) &&
		    route_reads_input(route, child, words))
			return true;
	return false;
}

static const struct form *whole_request(const struct search *search, const struct form *form,
					bool follows_names)
{
	const struct form *value = form->kind == FORM_NAME && follows_names
					   ? map_get(&search->values, form->name)
					   : NULL;
	if (value)
		return whole_request(search, value, false) ? form : NULL;
	if (form->kind == FORM_SPREAD || (form->kind == FORM_PAIR && final_name(form_key(form)) &&
					  words_contain("data $set", final_name(form_key(form)))))
		return whole_request(search, form_value(form), follows_names);
	if (form->kind == FORM_CALL && form->count == 2 &&
	    words_contain("loads dict", final_name(form) ?: ""))
		return whole_request(search, form->kids[1], follows_names);
	if (form->kind == FORM_OR)
		return whole_request(search, form_left(form), follows_names);
	if (form->kind == FORM_MAP)
		form_each_item (entry, form)
			if (whole_request(search, entry, follows_names))
				return whole_request(search, entry, follows_names);
	return form->kind != FORM_TEXT && (form->kind != FORM_CALL || form->count == 1) &&
			       terms_of_form(search->route->source, form) & TERM_WHOLE_REQUESTS
		       ? form
		       : NULL;
}

/* The class, or the variable, whose fields a call sets. */
static const char *written_name(const struct form *call)
{
	const struct form *link = form_callee(call);
	if (final_name(call) == NAME("assign") && call->count > 2)
		return final_name(call->kids[1]);
	for (link = link->kind == FORM_NAME ? link : form_object(link); final_name(link);
	     link = link->kind == FORM_CALL ? form_callee(link) : form_object(link))
		if (link->kind != FORM_CALL && model_in(link->name ? link->name : "") &&
		    !words_contain("filter filter_by where", final_name(link)))
			return final_name(link);
	return NULL;
}

static bool find_setattr(const struct form *form, void *context)
{
	const struct form **found = context;
	if (form->kind == FORM_CALL && final_name(form) == NAME("setattr") && form->count > 1)
		*found = form;
	/* A test in the loop chooses the fields, unless it only asks whether there is one. */
	return form->kind != FORM_IF || final_name(form_condition(form)) == NAME("hasattr");
}

/* Rails's `params.require(:user).permit!`, and `permit(:admin)`. */
static void note_permit(struct search *search, const struct form *call)
{
	struct source *source = search->route->source;
	const struct form *required = form_object(form_callee(call));
	struct mass_write write = {.at = call, .input = call};
	if (required->kind == FORM_CALL && required->count > 1)
		write.model = final_name(required->kids[1]);
	form_each_item (field, call)
		if (field->kind == FORM_TEXT &&
		    terms_of(source, field->name) & TERM_PRIVILEGED_FIELDS &&
		    terms_of(source, write.model) & TERM_ACCOUNT_MODELS)
			write.field = field->name;
	if (write.field || final_name(call) == NAME("permit!"))
		vec_push(search->writes, write);
}

/* Only with its owner, as in `users.add`, does a name say that no other code sees the record. */
static bool writes_directly(struct source *source, const struct form *call)
{
	const char *owner = final_name(form_object(form_callee(call)));
	auto_free char *path = owner ? xformat("%s.%s", owner, final_name(call)) : NULL;
	return terms_of(source, path) & TERM_MASS_WRITES;
}

/* A parameter that is declared as the model itself, and stored as it came. An annotation with
 * arguments may list the fields to fill. */
static void note_bound_model(struct search *search, const struct form *call,
			     const struct form *argument)
{
	const struct route *route = search->route;
	form_each_item (parameter, form_parameters(route->function)) {
		const char *model = final_name(form_type(parameter));
		if (!model || argument->kind != FORM_NAME ||
		    final_name(form_target(parameter)) != argument->name)
			continue;
		form_each_item (annotation, form_decorators(parameter))
			if (annotation->count > 1 ||
			    (annotation->aside && annotation->aside->count))
				return;
		if (route_is_served(route) && writes_directly(route->source, call) &&
		    !find_term(route->source, form_body(route->function), TERM_PRIVILEGED_FIELDS))
			vec_push(search->writes, (struct mass_write){.at = call,
								     .input = argument,
								     .model = model,
								     .is_bound = true});
	}
}

/* The class of the parameter in `body.dict()`, or NULL. */
static const char *dumped_schema(const struct route *route, const struct form *dump)
{
	if (dump->kind != FORM_CALL || !route_is_served(route) ||
	    !words_contain("dict model_dump", final_name(dump) ?: "") ||
	    (dump->count > 1 && !name_has_word(final_name(form_key(dump->kids[1])), "unset none")))
		return NULL;
	form_each_item (parameter, form_parameters(route->function))
		if (final_name(form_target(parameter)) ==
		    final_name(form_object(form_callee(dump))))
			return final_name(form_type(parameter));
	return NULL;
}

/* It counts if the schema has a field such as `role`, which the handler does not speak of. */
static void note_dumped_schema(struct search *search, const struct form *write, const char *record,
			       const struct form *dump)
{
	const struct route *route = search->route;
	const char *schema = dumped_schema(route, dump);
	if (schema && terms_of(route->source, record) & TERM_ACCOUNT_MODELS &&
	    !find_term(route->source, form_body(route->function), TERM_PRIVILEGED_FIELDS))
		vec_push(search->writes,
			 (struct mass_write){
				 .at = write, .input = dump, .model = schema, .is_bound = true});
}

/* `if key in ("id", "user"): continue`, which lets a field such as `role` through. */
static bool skips_only_some(const struct search *search, const struct form *body)
{
	const struct form *test = form_condition(body->kids[0]);
	return body->count == 2 && test->kind == FORM_BINARY && test->name == NAME("in") &&
	       form_right(test)->kind == FORM_LIST &&
	       !find_term(search->route->source, test, TERM_PRIVILEGED_FIELDS);
}

static void note_copying_loop(struct search *search, const struct form *loop)
{
	const struct form *write = NULL, *data = form_collection(loop);
	if (data->kind == FORM_CALL && words_contain("items keys", final_name(data) ?: ""))
		data = form_object(form_callee(data));
	form_walk(form_body(loop), find_setattr, (void *)&write);
	if (!write || (form_body(loop)->count > 1 && !skips_only_some(search, form_body(loop))))
		return;
	const struct form *input = whole_request(search, data, true),
			  *given = data->kind == FORM_NAME ? map_get(&search->values, data->name)
							   : NULL;
	if (input)
		vec_push(
			search->writes,
			(struct mass_write){write, input, final_name(write->kids[1]), NULL, false});
	else
		note_dumped_schema(search, write, final_name(write->kids[1]), given ?: data);
}

/* `var user User`, which a request fills and which is then stored as it is. */
static void note_decoded_model(struct search *search, const struct form *call)
{
	const struct route *route = search->route;
	const struct form *target = call->count == 2 ? call->kids[1] : form_none();
	const char *type = target->kind == FORM_NAME ? map_get(&search->types, target->name) : NULL;
	if (!type)
		return;
	if (name_has_word(final_name(call), "bind decode body-parser"))
		search->decoded = target->name;
	else if (search->decoded == target->name &&
		 words_contain("Create Save Updates", final_name(call) ?: "") &&
		 !find_term(route->source, form_body(route->function), TERM_PRIVILEGED_FIELDS))
		vec_push(search->writes,
			 (struct mass_write){
				 .at = call, .input = target, .model = type, .is_bound = true});
}

static bool find_mass_write(const struct form *form, void *context)
{
	struct search *search = context;
	note_value(search, form);
	if (form->kind == FORM_EACH)
		note_copying_loop(search, form);
	if (form->kind == FORM_ASSIGN && form_target(form)->kind == FORM_NAME &&
	    final_name(form_type(form)))
		map_put(&search->types, form_target(form)->name,
			(void *)final_name(form_type(form)));
	if (form->kind != FORM_CALL)
		return true;
	note_decoded_model(search, form);
	if (final_name(form) == NAME("permit!") || final_name(form) == NAME("permit")) {
		note_permit(search, form);
		return false;
	}
	bool writes = terms_of_form(search->route->source, form) & TERM_MASS_WRITES;
	form_each_item (argument, form) {
		bool constructs = names_class(form_callee(form)) &&
				  (form->flags & FORM_NEW || argument->kind == FORM_SPREAD);
		const struct form *input =
			writes || constructs ? whole_request(search, argument, true) : NULL;
		if (input)
			vec_push(search->writes,
				 (struct mass_write){form, input,
						     constructs ? final_name(form)
								: written_name(form),
						     NULL, false});
		else if (constructs && argument->kind == FORM_SPREAD)
			note_dumped_schema(search, form, final_name(form), form_value(argument));
		else if (writes)
			note_bound_model(search, form, argument);
	}
	return true;
}

void route_mass_writes(const struct route *route, mass_writes *out)
{
	struct search search = {.route = route, .writes = out};
	if (route->function)
		form_walk(form_body(route->function), find_mass_write, &search);
	map_release(&search.types);
	map_release(&search.values);
}
